// Making and changing elements. Text goes in only as text, never as markup.

/** In characters. Each place for a name has room for a short one. */
const SHORT_NAME = 8;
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
  if (target.textContent !== text) target.textContent = text;
}

/**
 * A name that is too long for `target` is cut in its middle, since names tend to differ at their ends.
 * @param {HTMLElement} target
 * @param {string} name
 */
export function setName(target, name) {
  if (target.textContent === name) return;
  const characters = [...name];
  const cut = -Math.min(MOST_KEPT_END, Math.floor(characters.length / 3));
  const parts = () => [characters.slice(0, cut), characters.slice(cut)].map((part) => element("span", "", part.join("")));
  if (characters.length <= SHORT_NAME) target.textContent = name;
  else target.replaceChildren(element("span", "cut-in-middle", ...parts()));
  target.title = name;
}
