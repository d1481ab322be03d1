//! What can be wrong with the locals that a body keeps or drops.

use super::names::starts_with_underscore;
use crate::errors::Errors;
use crate::sequence::graph::{Entry, Graph, Locals, Point, Role};
use crate::sequence::inert::{Check, Tag, tag_name};

/// Each kept local and each `finally!` nests the generated code deeper, and rustc's stack is finite.
pub(super) const MAX_KEPT: usize = 128;

fn stops(graph: &Graph) -> impl Iterator<Item = &Point> {
    graph.points.iter().filter(|point| point.role == Role::Stop)
}

pub(super) fn keeps_too_much(graph: &Graph, errors: &mut Errors) -> bool {
    let excess = stops(graph).find_map(|point| point.live.iter().nth(MAX_KEPT));
    let Some(local) = excess.and_then(|&id| graph.local(id)) else {
        return false;
    };
    let message =
        format!("a wait can keep at most {MAX_KEPT} locals; gather some in a struct or an array");
    errors.at(local.name.span(), message);
    true
}

pub(super) fn check_conditions(graph: &Graph, errors: &mut Errors) {
    let kept: Locals = stops(graph).flat_map(|it| &it.live).copied().collect();
    for id in 0..graph.entries.len() {
        let local = graph
            .local(id)
            .filter(|it| it.is_always_kept || kept.contains(&id));
        if let Some(local) = local.filter(|it| !it.conditions.is_empty()) {
            let message = "a local that is kept across a wait cannot have `#[cfg]`; choose its \
                           value with `cfg!(..)`";
            errors.over(&local.conditions, message);
        }
    }
}

/// Has rustc check that the `dropped` locals, which do not last to the end of their scope, are inert.
pub(super) fn demand_inert(graph: &mut Graph, dropped: Locals, errors: &mut Errors) {
    for id in dropped {
        let Entry::Local(local) = &mut graph.entries[id] else {
            continue;
        };
        let name = &local.name;
        if starts_with_underscore(name) && !local.is_always_kept {
            let message = format!(
                "`run` does not keep what a pattern binds, so a wait would drop `{name}`; write \
                 `let {name}: Type = {name};` before the wait, or write `_` here"
            );
            errors.at(name.span(), message);
            continue;
        }
        let name = tag_name("local", id, name.span());
        local.tag = Some(name.clone());
        graph.tags.push(Tag {
            name,
            conditions: local.conditions.clone(),
            check: Some(Check::default()),
        });
    }
}
