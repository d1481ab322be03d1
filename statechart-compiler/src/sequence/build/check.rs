//! What can be wrong with the locals that a body keeps.

use crate::errors::Errors;
use crate::sequence::graph::{Graph, Locals, Point, Role};

/// Each kept local and each `finally!` nests the generated code deeper, and rustc's stack is finite.
pub(super) const MAX_HELD: usize = 128;

fn stops(graph: &Graph) -> impl Iterator<Item = &Point> {
    graph.points.iter().filter(|point| point.role == Role::Stop)
}

pub(super) fn keeps_too_much(graph: &Graph, errors: &mut Errors) -> bool {
    let excess = stops(graph).find_map(|point| point.live.iter().nth(MAX_HELD));
    let Some(local) = excess.and_then(|&id| graph.local(id)) else {
        return false;
    };
    let message =
        format!("a wait can keep at most {MAX_HELD} locals; gather some in a struct or an array");
    errors.at(local.name.span(), message);
    true
}

pub(super) fn check_conditions(graph: &Graph, errors: &mut Errors) {
    let kept: Locals = stops(graph).flat_map(|it| &it.live).copied().collect();
    for id in 0..graph.entries.len() {
        let local = graph.local(id).filter(|it| it.pinned || kept.contains(&id));
        if let Some(span) = local.and_then(|local| local.condition) {
            let message = "a local that is kept across a wait cannot have `#[cfg]`; choose its \
                           value with `cfg!(..)`";
            errors.at(span, message);
        }
    }
}
