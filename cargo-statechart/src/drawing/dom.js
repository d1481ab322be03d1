// Making and changing elements. Text goes in only as text, never as markup.

/** In characters. */
const MOST_KEPT_END = 10;

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves a text that is right alone, so that a selection in it lasts.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  const { firstChild, textContent } = target;
  if (textContent === text) return;
  // That is quicker to lay out than a new node.
  if (firstChild instanceof Text && text !== "") firstChild.data = text;
  else target.textContent = text;
}

/**
 * A name that is too long for `target` is cut in its middle, since names tend to differ at their ends.
 * @param {HTMLElement} target
 * @param {string} name
 * @param {number} room How many characters surely fit.
 */
export function setName(target, name, room = 14) {
  if (target.textContent === name) return;
  const characters = [...name];
  const cut = -Math.min(MOST_KEPT_END, Math.floor(characters.length / 3));
  target.title = name;
  if (characters.length <= room) return setText(target, name);
  if (!target.firstElementChild) target.replaceChildren(element("span", "cut-in-middle", element("span", ""), element("span", "")));
  const [start, end] = target.children[0].children;
  setText(start, characters.slice(0, cut).join(""));
  setText(end, characters.slice(cut).join(""));
}
