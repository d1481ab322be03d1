//! The paths by which rustdoc finds what a diagram names.

use syn::ext::IdentExt;
use syn::{Generics, Path, Type, TypeParamBound, WherePredicate};

/// A path's text without its generic arguments.
pub(super) fn of_path(path: &Path) -> String {
    let names = path.segments.iter().map(|it| it.ident.unraw().to_string());
    Vec::from_iter(names).join("::").replace("$crate", "crate")
}

/// A type parameter has no page, so its first bound stands for it.
pub(super) fn of_type(ty: &Type, generics: &Generics) -> Option<String> {
    let path = plain_path(ty)?;
    let Some(parameter) = generics.type_params().find(|it| path.is_ident(&it.ident)) else {
        return Some(of_path(path));
    };
    let predicates = generics.where_clause.iter().flat_map(|it| &it.predicates);
    let later = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(it) if plain_path(&it.bounded_ty)?.is_ident(&parameter.ident) => {
            Some(&it.bounds)
        }
        _ => None,
    });
    let mut bounds = parameter.bounds.iter().chain(later.flatten());
    bounds.find_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(of_path(&bound.path)),
        _ => None,
    })
}

fn plain_path(ty: &Type) -> Option<&Path> {
    match ty {
        Type::Group(group) => plain_path(&group.elem),
        Type::Path(ty) if ty.qself.is_none() => Some(&ty.path),
        _ => None,
    }
}
