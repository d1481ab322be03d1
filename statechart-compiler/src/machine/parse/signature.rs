//! What stands before the body of a machine or a trait.

use proc_macro2::{Delimiter, Ident};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Generics, Path, Result};

use super::attributes::{self, Place};
use super::cursor::Cursor;
use super::extents::Kind;
use super::{Parser, visibility};
use crate::machine::syntax::{Attributes, Header};

pub(super) struct Signature {
    /// The header, which does not have the declarations yet.
    pub header: Header,
    /// The attributes of the root state.
    pub attributes: Attributes,
    pub is_trait: bool,
    /// Whether a `cfg` leaves out the whole definition.
    pub is_off: bool,
}

impl Parser<'_> {
    /// `None` if there is not even a name to go on.
    pub(super) fn signature(&mut self, cursor: &mut Cursor) -> Option<Signature> {
        let written = self.attributes(cursor);
        let visibility = self.errors.ok(visibility(cursor))?;
        let start = cursor.span();
        let mut asyncness = cursor.eat_word("async").then_some(start);
        let is_trait = cursor.eat_word("trait");
        if !is_trait && !cursor.eat_word("machine") {
            let error = cursor.error("expected `machine Name(context) { .. }`");
            self.errors.push(error);
            return None;
        }
        if let Some(span) = asyncness.take_if(|_| is_trait) {
            let message =
                "an async machine implements no trait, so no trait is `async`; remove this";
            self.errors.at(span, message);
        }
        let name = cursor.new_name(if is_trait { "the trait" } else { "the machine" });
        let name = self.errors.ok(name)?;
        let mut generics = self.errors.ok(generics(cursor)).unwrap_or_default();
        let context = self.method_parameters(cursor).unwrap_or_default();
        let implements = cursor.eat_punct(':').then(|| implemented(cursor, is_trait));
        let implements = implements.and_then(|path| self.errors.ok(path));
        let bounds = cursor.part(Kind::WhereClause, |cursor| {
            cursor.until(|cursor| cursor.is_group(0, Delimiter::Brace))
        });
        generics.where_clause = self.errors.ok(cursor.parse(where_clause, bounds)).flatten();

        let mut header = Header {
            attributes: Vec::new(),
            state_attributes: Vec::new(),
            snapshot: None,
            can_send: None,
            carry_time: None,
            visibility,
            asyncness,
            name,
            generics,
            context,
            implements,
            new: None,
            update: Vec::new(),
            clock: None,
            events: None,
            error: None,
            views: Vec::new(),
            stack: None,
            queue: None,
        };
        let attributes = self.sort_header_attributes(written.attributes, &mut header, is_trait);
        Some(Signature {
            header,
            attributes,
            is_trait,
            is_off: written.off.is_some(),
        })
    }

    /// Puts each attribute in `header`, or among those of the root state, which it returns.
    fn sort_header_attributes(
        &mut self,
        written: Vec<Attribute>,
        header: &mut Header,
        is_trait: bool,
    ) -> Attributes {
        let mut root = Vec::new();
        for attribute in written {
            let word = attribute.path().get_ident().map(Ident::to_string);
            let mut flag = || {
                let path = self.errors.ok(attribute.meta.require_path_only());
                path.map(Spanned::span)
            };
            match word.as_deref() {
                Some("can_send") => header.can_send = flag(),
                Some(word @ ("states" | "snapshot" | "carry_time" | "label" | "derive"))
                    if is_trait =>
                {
                    let message = format!(
                        "`{word}` is for a machine, not a trait; move it to each machine that needs it"
                    );
                    self.errors.over(&attribute, message);
                }
                Some("snapshot") => header.snapshot = flag(),
                Some("carry_time") => header.carry_time = flag(),
                Some("states") => {
                    let list = self.errors.ok(attributes::list(&attribute));
                    header.state_attributes.extend(list.unwrap_or_default());
                }
                Some("label") => root.push(attribute),
                Some("serde") if !is_trait => root.push(attribute),
                _ if attributes::is_lint(&attribute) && !is_trait => root.push(attribute),
                _ => header.attributes.push(attribute),
            }
        }
        attributes::sort(root, Place::Machine, self.errors)
    }
}

/// The trait after the `:`.
fn implemented(cursor: &mut Cursor, is_trait: bool) -> Result<Path> {
    let colon = cursor.missing("expected the name of a trait of machines after this");
    let tokens = cursor.part(Kind::Type, |cursor| {
        cursor.until(|cursor| cursor.is_group(0, Delimiter::Brace) || cursor.is_word(0, "where"))
    });
    if is_trait {
        let message = "a trait of machines has no supertrait but `Machine`; remove this";
        return Err(Error::new(colon.span(), message));
    }
    if tokens.is_empty() {
        return Err(colon);
    }
    let path = |input: ParseStream| {
        let path = input.parse()?;
        if !input.is_empty() {
            let message = "a machine names one trait, made by `state_machine!`; implement any other with `impl`";
            return Err(input.error(message));
        }
        Ok(path)
    };
    cursor.parse(path, tokens)
}

fn where_clause(input: ParseStream) -> Result<Option<syn::WhereClause>> {
    let clause = input.parse()?;
    if !input.is_empty() {
        return Err(input.error("expected `(context)`, a `where` clause or the machine's body"));
    }
    Ok(clause)
}

pub(super) fn generics(cursor: &mut Cursor) -> Result<Generics> {
    let tokens = cursor.part(Kind::Generics, |cursor| {
        cursor.until_outside_angles(|cursor| !cursor.is_punct(0, '<'))
    });
    cursor.parse(Generics::parse, tokens)
}
