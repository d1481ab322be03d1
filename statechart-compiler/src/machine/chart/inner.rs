//! A machine inside a state.

use proc_macro2::{Ident, Span};
use syn::Type;

use super::build::Builder;
use super::place::Place;
use super::{Attributes, Clause, Code, EventPattern, ROOT, StateId};
use crate::machine::conditional::Part;
use crate::machine::syntax::{self, Rust};
use crate::machine::{self_type, suggest};
use crate::sorted::SortedMap;

pub(crate) struct InnerMachine {
    pub attributes: Attributes,
    pub keyword: Ident,
    pub name: Ident,
    pub ty: Type,
    pub context: Vec<Code>,
    pub new: Option<InnerCall>,
    pub update: Option<InnerCall>,
    pub events: Option<InnerEvents>,
    /// By index into the outer machine's views.
    pub views: SortedMap<usize, InnerCall>,
}

/// The arguments that one of an inner machine's methods takes after the context.
pub(crate) struct InnerCall {
    /// `new`, `update` or the view's name.
    pub name: Ident,
    pub arguments: Vec<Code>,
}

pub(crate) enum InnerEvents {
    /// `events;`, with the span of that word.
    All(Span),
    Arms(Vec<EventArm>),
}

/// Which of the outer machine's events the inner one is offered, and as what.
pub(crate) struct EventArm {
    pub pattern: EventPattern,
    /// The whole condition after `if`.
    pub guard: Option<Code>,
    pub chain: Vec<Clause>,
    pub event: Code,
}

impl InnerMachine {
    pub fn arms(&self) -> &[EventArm] {
        match &self.events {
            Some(InnerEvents::Arms(arms)) => arms,
            _ => &[],
        }
    }

    /// Whether it is given `events;`.
    pub fn takes_all_events(&self) -> bool {
        matches!(self.events, Some(InnerEvents::All(_)))
    }

    /// Whether it may be offered any.
    pub fn takes_events(&self) -> bool {
        self.takes_all_events() || !self.arms().is_empty()
    }

    pub fn codes(&self) -> impl Iterator<Item = &Code> {
        let calls = self
            .new
            .iter()
            .chain(&self.update)
            .chain(self.views.values());
        let arms = self
            .arms()
            .iter()
            .flat_map(|arm| arm.guard.iter().chain([&arm.event]));
        (self.context.iter())
            .chain(calls.flat_map(|call| &call.arguments))
            .chain(arms)
    }
}

impl Builder<'_> {
    pub(super) fn inner_machine(&mut self, state: StateId, inner: syntax::InnerMachine) {
        let owner = &self.chart.states[state];
        let mistake = if state == ROOT {
            Some("an inner machine is the child of a state; move it into one".to_owned())
        } else if !owner.children.is_empty() {
            Some(format!(
                "`{}` has states inside, so it cannot hold a machine too; move this into a state of its own",
                owner.name
            ))
        } else {
            None
        };
        if let Some(message) = mistake {
            self.errors.at(inner.keyword.span(), message);
            self.chart.skipped.insert(inner.keyword.to_string());
            return;
        }
        let mut ty = inner.ty;
        self_type::in_type(&mut ty, &self.chart.header);
        let mut built = InnerMachine {
            attributes: inner.attributes,
            keyword: inner.keyword,
            name: inner.name,
            ty,
            context: self.codes(inner.context, state, Place::InnerSetup),
            new: inner
                .new
                .map(|call| self.inner_call(call, state, Place::InnerSetup)),
            update: inner
                .update
                .map(|call| self.inner_call(call, state, Place::InnerArgument)),
            events: inner
                .events
                .and_then(|events| self.inner_events(events, state)),
            views: SortedMap::new(),
        };
        for call in inner.views {
            match self.chart.header.view_named(&call.name) {
                Some(view) => {
                    self.give_view_arguments(Some(view));
                    built
                        .views
                        .insert(view, self.inner_call(call, state, Place::View));
                }
                None => self.unknown_view(&call.name),
            }
        }
        self.chart.states[state].inner = Some(built);
    }

    fn codes(&mut self, values: Vec<Rust>, state: StateId, place: Place) -> Vec<Code> {
        values
            .into_iter()
            .map(|value| self.code(value, state, place))
            .collect()
    }

    fn inner_call(&mut self, call: syntax::InnerCall, state: StateId, place: Place) -> InnerCall {
        InnerCall {
            name: call.name,
            arguments: self.codes(call.arguments, state, place),
        }
    }

    fn inner_events(&mut self, events: syntax::InnerEvents, state: StateId) -> Option<InnerEvents> {
        let is_empty = events.arms.as_ref().is_some_and(Vec::is_empty);
        if !is_empty && !self.has_events(&events.keyword) {
            return None;
        }
        let Some(arms) = events.arms else {
            return Some(InnerEvents::All(events.keyword.span()));
        };
        let arm = |arm: syntax::EventArm| {
            let pattern = self.pattern(Some(Box::new(arm.pattern)), &events.keyword);
            // An arm whose pattern is refused is left out.
            pattern.tokens.as_ref()?;
            let guard = self.guard(arm.guard, state, Place::InnerArgument);
            Some(EventArm {
                pattern,
                guard: guard.whole,
                chain: guard.chain,
                event: self.code(arm.event, state, Place::InnerArgument),
            })
        };
        Some(InnerEvents::Arms(
            arms.into_iter().filter_map(arm).collect(),
        ))
    }

    fn unknown_view(&mut self, name: &Ident) {
        let text = name.to_string();
        if self.chart.skipped.contains(&text) {
            return;
        }
        let remedy = self
            .chart
            .configuration
            .why_removed(Part::View, &text)
            .unwrap_or_else(|| {
                let known = self
                    .chart
                    .header
                    .views
                    .iter()
                    .map(|view| view.name.to_string());
                let otherwise = format!("declare `view {name}(..);` in this machine too");
                suggest::remedy(&text, known, &otherwise)
            });
        self.errors
            .at(name.span(), format!("unknown view `{name}`; {remedy}"));
    }
}
