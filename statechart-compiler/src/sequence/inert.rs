//! The code by which rustc checks that a value is inert. The runtime's `sequence/inert.rs` has the
//! types that it names, and says how they work.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{hidden, label, located};

/// How many parts of a type are sorted: enough for pairs three deep.
const MAX_PARTS: usize = 15;

/// A hidden local that stands for the type of one of the user's values.
pub(super) struct Tag {
    pub name: Ident,
    /// The `#[cfg]`s on the statement that holds the value.
    pub conditions: TokenStream,
    pub check: Option<Check>,
}

/// The demand that a tag's type be inert.
#[derive(Default)]
pub(super) struct Check {
    /// The methods of the tag that excuse some types from it.
    pub filters: Vec<&'static str>,
    /// The user's code, if only an `else` waits after it. From the edition 2024 on, an `if let`
    /// has dropped its temporaries by then.
    pub before_else: Option<Span>,
}

/// The tag of the value at `span`, which is where rustc reports it.
pub(super) fn tag_name(purpose: &str, number: usize, span: Span) -> Ident {
    let span = Span::mixed_site().located_at(span);
    Ident::new(&format!("__{purpose}_{number}"), span)
}

/// What the runtime's `Temporary` is called in a body.
pub(super) fn temporary_type() -> Ident {
    hidden("__Temporary")
}

/// A statement whose `code` has its types checked. It never runs, and neither moves nor borrows.
pub(super) fn unreached(code: &TokenStream) -> TokenStream {
    if code.is_empty() {
        return TokenStream::new();
    }
    let label = label("unreached");
    quote! {
        #[allow(unreachable_patterns, unused_variables)]
        let () = #label: { break #label; #code };
    }
}

/// The expression `body` with its `tags`. They are checked last, where rustc has inferred the most,
/// after the `ties` that stand nowhere in it.
pub(super) fn with_checks(
    body: TokenStream,
    mut ties: TokenStream,
    tags: &[Tag],
    support: &TokenStream,
) -> TokenStream {
    if tags.is_empty() {
        return body;
    }
    let names = tags.iter().map(|tag| &tag.name);
    let conditions = tags.iter().map(|tag| &tag.conditions);
    ties.extend(tags.iter().map(|tag| check(tag, support)));
    let checks = unreached(&ties);
    let [value, temporary] = [hidden("value"), temporary_type()];
    quote!({
        #[allow(unused_imports)]
        use #support::Temporary as #temporary;
        #(#conditions let #names = #support::Tag::NEW;)*
        let #value = #body;
        #checks
        #value
    })
}

fn check(tag: &Tag, support: &TokenStream) -> TokenStream {
    let Tag {
        name,
        conditions,
        check: Some(check),
    } = tag
    else {
        return TokenStream::new();
    };
    let span = name.span();
    let support = located(support.clone(), span);
    let filters = check.filters.iter().copied();
    let methods = filters.chain(["parts"]).chain(["sort"; MAX_PARTS]);
    let methods = methods.map(|method| Ident::new(method, span));
    let statement = quote_spanned! {span=>
        #conditions
        let () = #name #(.#methods())*.are(const { #support::Dropped::nothing().tag() });
    };
    let Some(written) = check.before_else else {
        return statement;
    };
    // From the edition 2024 on, `_` is an `expr`. With this span, the macro has the user's edition.
    let definition = quote_spanned! {written=>
        macro_rules! before_2024 { ($e:expr) => {}; (_) => { #statement } }
    };
    quote!({
        #[allow(unused_macro_rules, edition_2024_expr_fragment_specifier)]
        #definition
        before_2024!(_);
    })
}
