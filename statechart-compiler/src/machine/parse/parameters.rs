//! Lists of `name: Type`.

use proc_macro2::Delimiter;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Error, Result, Type, Visibility};

use super::cursor::Cursor;
use super::extents::Kind;
use super::{Parser, visibility};
use crate::errors::Errors;
use crate::machine::conditional::Part;
use crate::machine::syntax::Parameter;

impl Parser<'_> {
    /// The parameters of a state, if parentheses come next. A mistake costs only the parameter that
    /// it is in.
    pub(super) fn parameters(&mut self, cursor: &mut Cursor) -> Option<Vec<Parameter>> {
        cursor.group(Delimiter::Parenthesis, Kind::List, |list| {
            let mut parameters = Vec::new();
            while !list.is_empty() {
                parameters.extend(list.part(Kind::Parameter, |list| self.parameter(list)));
                list.eat_punct(',');
            }
            parameters
        })
    }

    pub(super) fn method_parameters(&mut self, cursor: &mut Cursor) -> Option<Vec<Parameter>> {
        let parameters = self.parameters(cursor)?;
        for parameter in &parameters {
            let attributes = &parameter.attributes;
            let visibility = &parameter.visibility;
            if !attributes.is_empty() || !matches!(visibility, Visibility::Inherited) {
                let message = "only a state's data takes attributes or `pub`; write `name: Type`";
                self.errors
                    .over(quote!(#(#attributes)* #visibility), message);
            }
        }
        Some(parameters)
    }

    fn parameter(&mut self, cursor: &mut Cursor) -> Option<Parameter> {
        let written = self.attributes(cursor);
        let head = visibility(cursor).and_then(|visibility| {
            if cursor.eat_word("mut") {
                let error = cursor.missing("a parameter needs no `mut`; remove it");
                self.errors.push(error);
            }
            let name = cursor.new_name("a parameter, as in `name: Type`")?;
            Ok((visibility, name))
        });
        let has_type = cursor.eat_punct(':');
        let ty = cursor.part(Kind::Type, |cursor| cursor.until(ends_parameter));
        let (visibility, name) = self.errors.ok(head)?;
        let ty = if has_type {
            cursor.parse(written_type, ty)
        } else {
            let message = format!("expected a type: `{name}: Type`");
            Err(Error::new(name.span(), message))
        };
        let ty = ty.unwrap_or_else(|error| broken_type(error, self.errors));
        if let Some(condition) = written.off {
            self.configuration
                .note_removed(Part::Datum, &name, &condition);
            return None;
        }
        Some(Parameter {
            attributes: written.attributes,
            visibility,
            name,
            ty,
        })
    }
}

/// The commas within a type's angle brackets are not followed by `name:`.
fn ends_parameter(cursor: &Cursor) -> bool {
    let is_name = cursor.is_punct(2, ':') && !cursor.is_punct(3, ':');
    let has_prefix =
        cursor.is_punct(1, '#') || cursor.is_word(1, "pub") || cursor.is_word(1, "mut");
    let has_visibility = cursor.is_group(1, Delimiter::None) && cursor.word(2).is_some();
    cursor.is_punct(0, ',') && (is_name || has_prefix || has_visibility || cursor.peek(1).is_none())
}

/// syn would list the sixteen tokens that can begin a type.
pub(super) fn written_type(input: ParseStream) -> Result<Type> {
    input.parse().map_err(|error| {
        if error.to_string().contains("expected one of") {
            Error::new(error.span(), "expected a type here")
        } else {
            error
        }
    })
}

/// A type that rustc takes as already reported, so that its uses are no further errors. rustc shows
/// the two equal errors once.
pub(super) fn broken_type(error: Error, errors: &mut Errors) -> Type {
    errors.push(error);
    // In the place of a type, rustc would take the error as `()`.
    let length = errors.echo();
    Type::Verbatim(quote!([(); #length]))
}
