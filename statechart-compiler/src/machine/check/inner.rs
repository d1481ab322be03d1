//! Machines inside states. rustc checks their arguments, which the macro cannot know.

use syn::{GenericArgument, PathArguments, Type};

use crate::errors::Errors;
use crate::machine::chart::{Chart, InnerMachine};

fn all(chart: &Chart) -> impl Iterator<Item = &InnerMachine> {
    chart.states.iter().filter_map(|state| state.inner.as_ref())
}

pub(super) fn trait_objects(chart: &Chart, errors: &mut Errors) {
    for inner in all(chart).filter(|inner| is_trait_object(&inner.ty)) {
        let message = "a trait object cannot be an inner machine; use a type parameter with that \
                       trait as its bound, or keep the box in a `let` and call it from blocks";
        errors.over(&inner.ty, message);
    }
}

fn is_trait_object(ty: &Type) -> bool {
    let is_dyn = |argument: &GenericArgument| matches!(argument, GenericArgument::Type(ty) if is_trait_object(ty));
    match ty {
        Type::TraitObject(_) => true,
        Type::Group(group) => is_trait_object(&group.elem),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            matches!(&last.arguments, PathArguments::AngleBracketed(list) if last.ident == "Box" && list.args.iter().any(is_dyn))
        }),
        _ => false,
    }
}
