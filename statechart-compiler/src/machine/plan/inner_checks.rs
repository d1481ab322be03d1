//! The checks of an inner machine's declaration that only rustc can make, since they depend on its type.

use syn::ext::IdentExt;

use super::Plan;
use crate::machine::chart::{Chart, InnerMachine};
use crate::machine::derives;
use crate::machine::generics::Named;

pub(crate) struct InnerChecks {
    /// Whether they stand in a function. `cargo check` evaluates only an item, but an item cannot
    /// name a generic parameter.
    pub are_in_function: bool,
    /// What would be a mistake, with its message.
    pub mistakes: Vec<(Fact, String)>,
    /// The traits that it needs because the outer machine derives them.
    pub derives: Vec<&'static str>,
}

/// Something that may be true of an inner machine.
pub(crate) enum Fact {
    /// The time that it is given is not just the outer machine's `dt`.
    IsScaled,
    ScalesTime,
    HasEvents,
    KeepsEvents,
    KeepsForTime,
    HasView(String),
}

const DERIVES: [&str; 5] = ["Clone", "Copy", "PartialEq", "Eq", "Hash"];

impl InnerChecks {
    pub fn new(chart: &Chart, plan: &Plan, inner: &InnerMachine) -> Self {
        let (header, name) = (&chart.header, &inner.name);
        let mut mistakes = Vec::new();
        if header.keeps_deadlines() {
            let why = "a machine with `clock`, `#[carry_time]` or `async` has to know every deadline inside it";
            mistakes.push((Fact::IsScaled, format!("{why}; give `{name}` exactly `dt` as its time, and scale the amounts of its timers instead")));
            mistakes.push((Fact::ScalesTime, format!("{why}, and `{name}` scales the time of an inner machine; have it pass on exactly `dt`")));
        }
        if inner.events.is_none() {
            mistakes.push((Fact::HasEvents, format!("`{name}` has events and is offered none; write `events;` or `events {{ Outer => Inner, }}` in its braces, or `events {{}}` for none")));
        }
        if inner.takes_all_events() && plan.layout.deferred == 0 {
            mistakes.push((Fact::KeepsEvents, format!("`{name}` defers events, and those that it still keeps when it stops join this machine's queue; declare `queue 8;` in this machine")));
        }
        if inner.takes_all_events() && header.dt().is_none() {
            mistakes.push((Fact::KeepsForTime, format!("`{name}` defers events for a time, and those that it still keeps when it stops would never expire in this machine; declare `update(dt: Duration);` here, or give the limit in frames")));
        }
        for (index, view) in header.views.iter().enumerate() {
            if !inner.views.contains_key(&index) {
                let view = view.name.unraw().to_string();
                let message = format!(
                    "`{name}` has a view `{view}` too, which would never run; write `view {view}(..);` in its braces"
                );
                mistakes.push((Fact::HasView(view), message));
            }
        }
        let generics = Named::new(&header.generics, name.clone(), &inner.ty).generics;
        let is_derived = |&wanted: &&str| {
            let mut attributes = header.attributes.iter();
            attributes
                .any(|it| derives::filter(&it.meta, false, &mut |name| name == wanted).is_some())
        };
        Self {
            are_in_function: !generics.params.is_empty(),
            // A derive holds for just those generic arguments that have the trait.
            derives: Vec::from_iter(
                DERIVES
                    .into_iter()
                    .filter(|it| generics.params.is_empty() && is_derived(it)),
            ),
            mistakes,
        }
    }
}
