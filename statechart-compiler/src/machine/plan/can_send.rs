//! What `can_send` asks of each state.

use super::select::{Occasion, Subject, gates};
use super::{Reaction, Router, StackLimit};
use crate::machine::chart::{RuleId, StateId};
use crate::sorted::SortedMap;

pub(crate) enum Question {
    Inner,
    /// Without a `test`, the rule matches every event.
    Rule {
        test: Option<RuleId>,
        can_fail: bool,
        verdict: Verdict,
    },
}

/// What a rule would do with the event.
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    Block,
    Transition(Option<StackLimit>),
    Defer,
}

/// Empty without `#[can_send]`.
pub(super) fn questions(router: Router) -> SortedMap<StateId, Vec<Question>> {
    let chart = router.chart;
    let question = |(subject, gate)| {
        let Subject::Rule(rule) = subject else {
            return Question::Inner;
        };
        let attempt = router.attempt(subject, gate, None);
        let verdict = match attempt.reaction {
            Reaction::Move(movement) => Verdict::Transition(movement.limit),
            Reaction::Defer { .. } if router.layout.deferred > 0 => Verdict::Defer,
            _ => Verdict::Block,
        };
        Question::Rule {
            test: Some(rule).filter(|_| attempt.gate.test.is_some() || attempt.gate.acts.is_some()),
            can_fail: attempt.gate.on_failure.is_some(),
            verdict,
        }
    };
    let asked = chart
        .states
        .ids()
        .filter(|_| chart.header.can_send.is_some() && chart.header.events.is_some());
    let asked = asked.map(|state| {
        (
            state,
            Vec::from_iter(
                gates(chart, state, Occasion::Event(None))
                    .into_iter()
                    .map(question),
            ),
        )
    });
    asked
        .filter(|(_, questions)| !questions.is_empty())
        .collect()
}
