//! What a save asks of the types in it.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};

use crate::errors::Errors;

/// The types that serde is known to load by loading their arguments.
const CONTAINERS: [&str; 9] = [
    "Option", "Result", "Box", "Vec", "VecDeque", "BTreeMap", "BTreeSet", "HashMap", "HashSet",
];

/// The predicate by which the inner machine or named sequence `ty` is saved, placed at that type.
pub(crate) fn saved_inside(ty: &dyn ToTokens) -> TokenStream {
    let ty = ty.to_token_stream();
    let span = Span::call_site().located_at(ty.span());
    // Where its first token has the user's hygiene, rustc reports on the whole invocation.
    quote_spanned!(span=> (#ty): __snapshot::SavedInside)
}

/// Reports each `&'static` in `ty`. rustc would report it only at a load, as a lifetime of serde's.
pub(crate) fn refuse_static_references(ty: &dyn ToTokens, or_else: &str, errors: &mut Errors) {
    if let Ok(mut ty) = syn::parse2(ty.to_token_stream()) {
        StaticReferences { or_else, errors }.visit_type_mut(&mut ty);
    }
}

struct StaticReferences<'a> {
    or_else: &'a str,
    errors: &'a mut Errors,
}

impl VisitMut for StaticReferences<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let is_container = |it: &syn::PathSegment| CONTAINERS.iter().any(|name| it.ident == name);
        match ty {
            Type::Reference(it) if it.lifetime.as_ref().is_some_and(|it| it.ident == "static") => {
                let message = format!(
                    "this is saved, and a load cannot make a `&'static` reference; use an owned \
                     type, such as `String`, `Cow<'static, str>` or an enum{}",
                    self.or_else
                );
                self.errors.over(&*ty, message);
            }
            Type::Path(it) if !it.path.segments.last().is_some_and(is_container) => {}
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
