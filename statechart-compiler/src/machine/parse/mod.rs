//! Tokens to [`syntax`](super::syntax). Knows nothing of what names mean.

mod attributes;
mod boundary;
mod configured;
mod cursor;
mod declaration;
mod expression;
pub mod extents;
mod inner;
mod items;
mod parameters;
mod rule;
mod signature;
mod target;
mod time;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::{Attribute, Error, Result, Visibility};

use super::conditional::{Configuration, Part};
use super::syntax::{Braces, Definition, Events, Item, Machine, Rust, State, StateKind};
use crate::errors::Errors;
use crate::sorted::SortedSet;
use boundary::skip_to_next_item;
pub(crate) use configured::{Parsed, configured};
use cursor::Cursor;
use declaration::{DECLARATIONS, Declaration, Declared};
use extents::Kind;
pub(crate) use target::{WORDS as TARGET_WORDS, goto_target, tested_state};

pub(crate) const BLOCKS: [&str; 6] = ["enter", "execute", "exit", "pause", "resume", "run"];
const STATES: [&str; 6] = ["state", "parallel", "final", "history", "deep", "initial"];
const RULES: [&str; 7] = ["on", "when", "after", "every", "always", "done", "defer"];
const HOOKS: [&str; 2] = ["on_transition", "on_fault"];

/// The words that begin an item wherever they stand. `boundary` knows those that depend on their
/// neighbours.
pub(crate) fn keywords() -> impl Iterator<Item = &'static str> {
    [
        &BLOCKS[..],
        &STATES,
        &RULES,
        &HOOKS,
        &DECLARATIONS,
        &["let"],
    ]
    .into_iter()
    .flatten()
    .copied()
}

/// Every word that can begin an item in `braces`.
pub(crate) fn keywords_in(braces: Braces) -> Vec<&'static str> {
    let anywhere = keywords().filter(|word| !DECLARATIONS.contains(word) && !HOOKS.contains(word));
    let contextual = ["on_error", "on_load", "on_changed"];
    match braces {
        Braces::Machine => keywords().chain(contextual).chain(["clock"]).collect(),
        Braces::State => anywhere.chain(contextual).chain(["machine"]).collect(),
        Braces::InnerMachine => vec!["new", "update", "events", "view"],
    }
}

/// `None` if there is not even a name to go on, or if a `cfg` leaves out the whole.
fn definition(
    tokens: TokenStream,
    configuration: &mut Configuration,
    errors: &mut Errors,
) -> Option<Definition> {
    let mut cursor = Cursor::new(tokens, Span::call_site());
    Parser::new(configuration, errors).definition(&mut cursor)
}

struct Parser<'a> {
    configuration: &'a mut Configuration,
    errors: &'a mut Errors,
    declarations: Vec<Declaration>,
    skipped: SortedSet<String>,
    other_words: Vec<(Ident, Braces)>,
    /// Whether it reads a `goto!`, which is found too late to ask rustc about a `cfg`.
    is_in_block: bool,
}

/// An item, before its `cfg` has had its say.
enum Read {
    Item(Item),
    Declaration(Declaration),
}

impl<'a> Parser<'a> {
    fn new(configuration: &'a mut Configuration, errors: &'a mut Errors) -> Self {
        Self {
            configuration,
            errors,
            declarations: Vec::new(),
            skipped: SortedSet::new(),
            other_words: Vec::new(),
            is_in_block: false,
        }
    }

    fn definition(&mut self, cursor: &mut Cursor) -> Option<Definition> {
        let signature = self.signature(cursor)?;
        let mut header = signature.header;
        let items = cursor.group(Delimiter::Brace, Kind::Items, |body| self.items(body, 0));
        if items.is_none() && self.errors.is_empty() {
            let message = if signature.is_trait {
                "expected the trait's body: `{ update(..); }`"
            } else {
                "expected the machine's body: `{ state Name; }`"
            };
            self.errors.push(cursor.missing(message));
        }
        let items = items.unwrap_or_default();
        if !cursor.is_empty() {
            let error = cursor.error("one `state_machine!` holds one machine; give this its own");
            self.errors.push(error);
        }
        if signature.is_trait {
            self.refuse_parts_of_machines(&items);
        }
        for declaration in self.declarations.drain(..) {
            header.declare(declaration.value);
        }
        if signature.is_off {
            return None;
        } else if signature.is_trait {
            return Some(Definition::Trait(Box::new(header)));
        }
        let root = State {
            attributes: signature.attributes,
            kind: StateKind::State,
            name: header.name.clone(),
            parameters: Vec::new(),
            items,
        };
        Some(Definition::Machine(Box::new(Machine {
            header,
            root,
            skipped: std::mem::take(&mut self.skipped),
            other_words: std::mem::take(&mut self.other_words),
        })))
    }

    /// Reports what a trait cannot hold.
    fn refuse_parts_of_machines(&mut self, items: &[Item]) {
        let message = "a trait holds only `new`, `update`, `clock`, `events: Type`, `error` and `view`; \
                       move this to each machine that needs it";
        for item in items {
            let word = match item {
                Item::State(state) => &state.name,
                Item::History(history) => &history.name,
                Item::Initial { keyword, .. } => keyword,
                Item::Let { datum, .. } => &datum.name,
                Item::Block(block) | Item::Async(block) => &block.name,
                Item::Rule(rule) => &rule.keyword,
                Item::Inner(inner) => &inner.keyword,
            };
            self.errors.at(word.span(), message);
        }
        self.declarations.retain(|Declaration { keyword, value }| {
            let message = match value {
                Declared::Stack(_) | Declared::Queue(_) => message,
                Declared::Events(Events::Declared { .. }) => {
                    "the machines of a trait share one type of events; declare the enum outside, \
                     and write `events: Type;`"
                }
                _ => return true,
            };
            self.errors.at(keyword.span(), message);
            false
        });
    }

    fn items(&mut self, cursor: &mut Cursor, depth: usize) -> Vec<Item> {
        let mut items = Vec::new();
        while !cursor.is_empty() {
            if cursor.eat_punct(';') {
                continue;
            }
            let start = cursor.position();
            let written = self.attributes(cursor);
            match self.item(cursor, written.attributes, depth) {
                Ok(read) => {
                    cursor.note(read.kind(), start);
                    match (read, written.off) {
                        (Read::Item(item), None) => items.push(item),
                        (Read::Declaration(declaration), None) => {
                            self.add_declaration(declaration, depth)
                        }
                        (Read::Item(item), Some(condition)) => self.remove_item(&item, &condition),
                        (Read::Declaration(declaration), Some(condition)) => {
                            self.remove_declaration(&declaration, &condition)
                        }
                    }
                }
                Err(error) => self.recover(cursor, start, error),
            }
        }
        items
    }

    fn item(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        depth: usize,
    ) -> Result<Read> {
        let visibility = visibility(cursor)?;
        let Some(keyword) = cursor.eat_ident() else {
            return Err(cursor.error("expected a state, a rule, a block or a `let`"));
        };
        let word = keyword.to_string();
        if word != "let" && !matches!(visibility, Visibility::Inherited) {
            let message =
                "only data can be `pub`; the rest has the machine's visibility, so remove it";
            self.errors.over(&visibility, message);
        }
        // A view may be named `clock`, `machine`, `on_error` or `on_changed`.
        let is_block = cursor.is_group(0, Delimiter::Brace);
        Ok(Read::Item(match word.as_str() {
            "state" => self.state(cursor, attributes, StateKind::State, depth)?,
            "parallel" => self.state(cursor, attributes, StateKind::Parallel, depth)?,
            "final" => self.state(cursor, attributes, StateKind::Final, depth)?,
            "history" | "deep" => self.history(cursor, attributes, word == "deep")?,
            "initial" => {
                attributes::sort(attributes, attributes::Place::Declaration, self.errors);
                let target = cursor.part(Kind::Target, |cursor| self.destination(cursor))?;
                self.end(cursor);
                Item::Initial { keyword, target }
            }
            "let" => self.datum(cursor, attributes, visibility)?,
            "async" => Item::Async(self.block(cursor, attributes, keyword)?),
            "machine" if !is_block => {
                Item::Inner(Box::new(self.inner_machine(cursor, attributes, keyword)?))
            }
            word if RULES.contains(&word)
                || word == "await"
                || matches!(word, "on_error" | "on_changed") && !is_block =>
            {
                Item::Rule(Box::new(self.rule(cursor, attributes, keyword)))
            }
            word if DECLARATIONS.contains(&word) || word == "clock" && !is_block => {
                return self
                    .declaration(cursor, attributes, keyword)
                    .map(Read::Declaration);
            }
            _ => {
                let braces = if depth == 0 {
                    Braces::Machine
                } else {
                    Braces::State
                };
                self.other_words.push((keyword.clone(), braces));
                Item::Block(self.block(cursor, attributes, keyword)?)
            }
        }))
    }

    /// Notes the names in an item that `condition` leaves out.
    fn remove_item(&mut self, item: &Item, condition: &str) {
        let (part, name) = match item {
            Item::State(state) => {
                state
                    .items
                    .iter()
                    .for_each(|item| self.remove_item(item, condition));
                (Part::State, &state.name)
            }
            Item::History(history) => (Part::State, &history.name),
            Item::Let { datum, .. } => (Part::Datum, &datum.name),
            _ => return,
        };
        self.configuration.note_removed(part, name, condition);
    }

    fn remove_declaration(&mut self, declaration: &Declaration, condition: &str) {
        let (part, name) = match &declaration.value {
            Declared::View(view) => (Part::View, &view.name),
            Declared::Update(parameters) => {
                for parameter in parameters {
                    self.configuration
                        .note_removed(Part::Datum, &parameter.name, condition);
                }
                (Part::Declaration, &declaration.keyword)
            }
            _ => (Part::Declaration, &declaration.keyword),
        };
        self.configuration.note_removed(part, name, condition);
    }

    /// Reports `error` in the item that began at `start`, and goes on to the next.
    fn recover(&mut self, cursor: &mut Cursor, start: usize, error: Error) {
        self.errors.push(error);
        if cursor.position() == start {
            cursor.advance();
        }
        skip_to_next_item(cursor);
        self.skip(cursor.since(start));
    }

    fn skip(&mut self, tokens: TokenStream) {
        for tree in tokens {
            match tree {
                TokenTree::Ident(word) => drop(self.skipped.insert(word.to_string())),
                TokenTree::Group(group) => self.skip(group.stream()),
                _ => {}
            }
        }
    }

    /// The `;` of an item that is whole without it.
    fn end(&mut self, cursor: &mut Cursor) {
        if !cursor.eat_punct(';') {
            self.errors.push(cursor.missing("expected `;` after this"));
            skip_to_next_item(cursor);
        }
    }
}

impl Read {
    fn kind(&self) -> Kind {
        match self {
            Self::Item(Item::State(_)) => Kind::State,
            Self::Item(Item::History(_)) => Kind::History,
            Self::Item(Item::Initial { .. }) => Kind::Initial,
            Self::Item(Item::Let { .. }) => Kind::Let,
            Self::Item(Item::Block(_) | Item::Async(_)) => Kind::Block,
            Self::Item(Item::Rule(_)) => Kind::Rule,
            Self::Item(Item::Inner(_)) => Kind::InnerMachine,
            Self::Declaration(_) => Kind::Declaration,
        }
    }
}

impl Rust {
    fn inside(group: &Group) -> Self {
        Self {
            tokens: group.stream(),
            span: group.span(),
        }
    }
}

/// The block that comes next, if one does.
fn statements(cursor: &mut Cursor) -> Option<Rust> {
    let block = cursor.part(Kind::Statements, |cursor| {
        cursor.eat_group(Delimiter::Brace)
    });
    block.as_ref().map(Rust::inside)
}

fn visibility(cursor: &mut Cursor) -> Result<Visibility> {
    let start = cursor.position();
    if cursor.eat_word("pub") {
        cursor.eat_group(Delimiter::Parenthesis);
    } else if cursor.eat_group(Delimiter::None).is_none() {
        return Ok(Visibility::Inherited);
    }
    cursor.note(Kind::Visibility, start);
    cursor.parse(|input: ParseStream| input.parse(), cursor.since(start))
}
