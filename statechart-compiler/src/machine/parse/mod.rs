//! Tokens to [`syntax`](super::syntax). Knows nothing of what names mean.

mod attributes;
mod boundary;
mod cursor;
mod header;
mod rule;
mod target;

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::{Attribute, Error, Pat, Result, Token, Visibility};

use super::limits;
use super::syntax::{Block, Header, History, Item, Machine, Parameter, Rust, State, StateKind};
use crate::errors::Errors;
use attributes::Place;
use boundary::{is_keyword, rest_of_item, skip_to_next_item, surely_begins_item};
use cursor::Cursor;
pub(crate) use target::goto_target;

pub(crate) const BLOCKS: [&str; 6] = ["enter", "execute", "exit", "pause", "resume", "run"];
const STATES: [&str; 6] = ["state", "parallel", "final", "history", "deep", "initial"];
const RULES: [&str; 7] = ["on", "when", "after", "every", "always", "done", "defer"];
const HOOKS: [&str; 2] = ["on_transition", "on_fault"];

/// Every word that begins an item.
pub(crate) fn keywords() -> impl Iterator<Item = &'static str> {
    [
        &BLOCKS[..],
        &STATES,
        &RULES,
        &HOOKS,
        &header::DECLARATIONS,
        &["let"],
    ]
    .into_iter()
    .flatten()
    .copied()
}

/// `None` if there is not even a machine's name to go on.
pub(crate) fn machine(tokens: TokenStream, errors: &mut Errors) -> Option<Machine> {
    let mut cursor = Cursor::new(tokens, Span::call_site());
    let (header, attributes) = header::signature(&mut cursor, errors)?;
    let name = header.name.clone();
    let mut parser = Parser {
        errors,
        header,
        declared: Vec::new(),
        skipped: BTreeSet::new(),
    };
    let items = match cursor.eat_group(Delimiter::Brace) {
        Some(body) => parser.items(&body, 0),
        None => {
            if parser.errors.is_empty() {
                let error = cursor.missing("expected the machine's body: `{ state Name; }`");
                parser.errors.push(error);
            }
            Vec::new()
        }
    };
    if !cursor.is_empty() {
        parser
            .errors
            .push(cursor.error("one `state_machine!` holds one machine; give this its own"));
    }
    let root = State {
        attributes,
        kind: StateKind::State,
        name,
        parameters: Vec::new(),
        items,
    };
    Some(Machine {
        header: parser.header,
        root,
        skipped: parser.skipped,
    })
}

struct Parser<'a> {
    errors: &'a mut Errors,
    header: Header,
    /// The keywords of the declarations so far.
    declared: Vec<Ident>,
    skipped: BTreeSet<String>,
}

impl Parser<'_> {
    fn skip(&mut self, tokens: TokenStream) {
        for tree in tokens {
            match tree {
                TokenTree::Ident(word) => drop(self.skipped.insert(word.to_string())),
                TokenTree::Group(group) => self.skip(group.stream()),
                _ => {}
            }
        }
    }

    fn items(&mut self, body: &Group, depth: usize) -> Vec<Item> {
        let mut cursor = Cursor::inside(body);
        let mut items = Vec::new();
        while !cursor.is_empty() {
            let start = cursor.position();
            match self.item(&mut cursor, depth) {
                Ok(item) => items.extend(item),
                Err(error) => {
                    self.errors.push(error);
                    if cursor.position() == start {
                        cursor.advance();
                    }
                    skip_to_next_item(&mut cursor);
                    self.skip(cursor.since(start));
                }
            }
        }
        items
    }

    fn item(&mut self, cursor: &mut Cursor, depth: usize) -> Result<Option<Item>> {
        if cursor.eat_punct(';') {
            return Ok(None);
        }
        let attributes = attributes::read(cursor, self.errors);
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
        Ok(Some(match word.as_str() {
            "state" => self.state(cursor, attributes, StateKind::State, depth)?,
            "parallel" => self.state(cursor, attributes, StateKind::Parallel, depth)?,
            "final" => self.state(cursor, attributes, StateKind::Final, depth)?,
            "history" | "deep" => self.history(cursor, attributes, word == "deep")?,
            "initial" => {
                attributes::sort(attributes, Place::Declaration, self.errors);
                let target = target::destination(cursor)?;
                self.end(cursor);
                Item::Initial { keyword, target }
            }
            "let" => self.datum(cursor, attributes, visibility)?,
            word if RULES.contains(&word) => Item::Rule(self.rule(cursor, attributes, keyword)),
            word if header::DECLARATIONS.contains(&word) => {
                self.declaration(cursor, attributes, keyword, depth)?;
                return Ok(None);
            }
            _ => self.block(cursor, attributes, keyword)?,
        }))
    }

    /// The `;` of an item that is whole without it.
    fn end(&mut self, cursor: &mut Cursor) {
        if !cursor.eat_punct(';') {
            self.errors.push(cursor.missing("expected `;` after this"));
            skip_to_next_item(cursor);
        }
    }

    fn state(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        kind: StateKind,
        depth: usize,
    ) -> Result<Item> {
        let attributes = attributes::sort(attributes, Place::State, self.errors);
        let name = declared_name(cursor, "a state")?;
        if depth == limits::DEPTH {
            let message = format!(
                "states nest at most {} deep; flatten this part",
                limits::DEPTH
            );
            return Err(Error::new(name.span(), message));
        }
        let parameters = cursor.eat_group(Delimiter::Parenthesis);
        let parameters =
            parameters.map_or_else(Vec::new, |list| header::parameters(&list, self.errors));
        let items = match cursor.eat_group(Delimiter::Brace) {
            Some(body) => self.items(&body, depth + 1),
            None => {
                self.end(cursor);
                Vec::new()
            }
        };
        Ok(Item::State(State {
            attributes,
            kind,
            name,
            parameters,
            items,
        }))
    }

    fn history(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        deep: bool,
    ) -> Result<Item> {
        let attributes = attributes::sort(attributes, Place::History, self.errors);
        if deep && !cursor.eat_word("history") {
            return Err(cursor.missing("expected `deep history Name;`"));
        }
        let name = declared_name(cursor, "a history")?;
        let default = cursor.eat_arrow().then(|| target::destination(cursor));
        let default = default.and_then(|default| self.errors.ok(default));
        self.end(cursor);
        Ok(Item::History(History {
            attributes,
            name,
            deep,
            default,
        }))
    }

    fn datum(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        visibility: Visibility,
    ) -> Result<Item> {
        if cursor.eat_word("mut") {
            self.errors
                .push(cursor.missing("a state's data is always mutable; remove `mut`"));
        }
        let name = cursor.new_name("the data")?;
        let has_type = cursor.eat_punct(':');
        let rest = rest_of_item(cursor);
        let typed_value = |input: ParseStream| {
            let ty = header::written_type(input)?;
            let message = "a `let` needs its first value: `let name: Type = value;`";
            let equals: Token![=] = input
                .parse()
                .map_err(|_| Error::new(name.span(), message))?;
            if input.is_empty() {
                return Err(Error::new(equals.span, message));
            }
            Ok((
                ty,
                Rust {
                    tokens: input.parse()?,
                    span: equals.span,
                },
            ))
        };
        let parsed = if has_type {
            cursor.parse(typed_value, rest)
        } else {
            let message =
                format!("data is stored, so its type must be written: `let {name}: Type = ..;`");
            Err(Error::new(name.span(), message))
        };
        let is_whole = parsed.is_ok();
        // The name is declared all the same, so that its uses are no further errors.
        let (ty, value) = parsed.unwrap_or_else(|error| {
            let value = Rust {
                tokens: error.to_compile_error(),
                span: name.span(),
            };
            (header::broken_type(error, self.errors), value)
        });
        if is_whole {
            self.end(cursor);
        }
        let attributes = attributes::of_datum(attributes, self.errors);
        Ok(Item::Let {
            datum: Box::new(Parameter {
                attributes,
                visibility,
                name,
                ty,
            }),
            value,
        })
    }

    fn block(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        name: Ident,
    ) -> Result<Item> {
        let word = name.to_string();
        let mut bindings = Vec::new();
        if HOOKS.contains(&word.as_str()) {
            let (count, form) = if word == "on_fault" {
                (1, "(fault)")
            } else {
                (2, "(from, to)")
            };
            let expected = || Error::new(name.span(), format!("expected `{word}{form} {{ .. }}`"));
            let list = cursor
                .eat_group(Delimiter::Parenthesis)
                .ok_or_else(expected)?;
            let patterns =
                |input: ParseStream| input.parse_terminated(Pat::parse_single, Token![,]);
            bindings.extend(
                cursor
                    .parse(patterns, list.stream())
                    .map_err(|_| expected())?,
            );
            if bindings.len() != count {
                return Err(expected());
            }
        }
        let Some(body) = cursor.eat_group(Delimiter::Brace) else {
            let message = if is_keyword(&word) {
                format!("expected a block: `{word} {{ .. }}`")
            } else {
                let otherwise = "Rust statements go in a block such as `enter { .. }`";
                let remedy = super::suggest::remedy(&word, keywords(), otherwise);
                format!("`{word}` does not begin a state, a rule or a block; {remedy}")
            };
            return Err(Error::new(name.span(), message));
        };
        let attributes = attributes::sort(attributes, Place::Rule, self.errors);
        Ok(Item::Block(Block {
            attributes,
            name,
            bindings,
            body: Rust::inside(&body),
        }))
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

/// The name of a state or history, which a target must be able to say.
fn declared_name(cursor: &mut Cursor, of: &str) -> Result<Ident> {
    if surely_begins_item(cursor) && cursor.word(1).is_some_and(|next| !is_keyword(&next)) {
        return Err(cursor.missing(format!("expected the name of {of} after this")));
    }
    let name = cursor.new_name(of)?;
    if target::WORDS
        .iter()
        .chain(&["ALL"])
        .any(|word| name == word)
    {
        return Err(Error::new(
            name.span(),
            format!("`{name}` is reserved; choose another name"),
        ));
    }
    Ok(name)
}

fn visibility(cursor: &mut Cursor) -> Result<Visibility> {
    let start = cursor.position();
    if cursor.eat_word("pub") {
        cursor.eat_group(Delimiter::Parenthesis);
    } else if cursor.eat_group(Delimiter::None).is_none() {
        return Ok(Visibility::Inherited);
    }
    cursor.parse(|input: ParseStream| input.parse(), cursor.since(start))
}
