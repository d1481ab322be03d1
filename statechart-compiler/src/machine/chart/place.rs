//! What a piece of Rust may do, by where it stands.

use super::{Chart, Intrinsic};
use crate::jumps;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// `execute`, `async`, or the plain block of a rule.
    Block,
    Run,
    Guard,
    Action,
    /// An argument of a `=>` target, which is evaluated after the exits.
    ArrowArgument,
    /// An argument of the `=>` target of a rule that binds, which is evaluated before the exits.
    EarlyArgument,
    /// Part of the block around it.
    GotoArgument,
    /// A `let`, or an argument of `initial` or of a history's default.
    EntryValue,
    /// The time of an `after` or an `every`.
    Timer,
    /// The time of a `defer .. for`.
    Expiry,
    /// What an `await` rule waits for.
    Future,
    /// An inner machine's context, or an argument of its `new`.
    InnerSetup,
    /// An argument of an inner machine's `update`, or a part of an arm of its events.
    InnerArgument,
    /// `enter`, `exit`, `pause` or `resume`.
    Lifecycle,
    OnLoad,
    View,
    OnTransition,
    OnFault,
}

impl Place {
    /// Whether code here can run in the middle of a transition.
    pub fn is_transitional(self) -> bool {
        use Place::{
            Block, EarlyArgument, Expiry, Future, GotoArgument, Guard, InnerArgument, View,
        };
        !matches!(
            self,
            Block | EarlyArgument | Future | GotoArgument | Guard | InnerArgument | Expiry | View
        )
    }

    pub fn allows_return(self) -> bool {
        use Place::{Action, Block, Guard, Lifecycle, OnFault, OnLoad, OnTransition, Run, View};
        matches!(
            self,
            Action | Block | Guard | Lifecycle | OnFault | OnLoad | OnTransition | Run | View
        )
    }

    pub fn why_no_intrinsic(self, intrinsic: Intrinsic) -> Option<&'static str> {
        Some(match (intrinsic, self) {
            (Intrinsic::Goto, Self::Block | Self::Run) => return None,
            (Intrinsic::Goto, Self::Lifecycle) => {
                "`goto!` cannot stand in `enter`, `exit`, `pause` or `resume`, which run within a \
                 transition; to move on at once, write `always if condition => Target;`"
            }
            (Intrinsic::Goto, Self::OnLoad) => {
                "`goto!` cannot stand in `on_load`, which also runs for covered states; `raise!` an event, or write \
                 `always if condition => Target;`"
            }
            (Intrinsic::Goto, Self::Action) => {
                "`goto!` cannot stand in an action, whose rule has its target; remove `=> Target` \
                 to choose one in the block"
            }
            (Intrinsic::Goto, _) => {
                "`goto!` can only stand in `execute`, `run`, `async` or a rule's plain block; move it there"
            }
            (
                Intrinsic::Take,
                Self::Action | Self::ArrowArgument | Self::EarlyArgument | Self::GotoArgument,
            ) => return None,
            (Intrinsic::Take, _) => {
                "`take!` can only stand in an action or in a target's arguments; elsewhere, use \
                 `core::mem::take` or `core::mem::replace`"
            }
            (Intrinsic::Raise, Self::View) => {
                "a view is read-only and cannot `raise!`; do that in a rule"
            }
            (Intrinsic::Raise, Self::OnFault) => {
                "`on_fault` cannot `raise!`; set a flag in the root's data, and test it in a rule"
            }
            (Intrinsic::Raise, Self::Future) => {
                "this future is made again each time that the machine wakes, so it cannot `raise!`; \
                 do that in the rule's block"
            }
            (Intrinsic::Raise, Self::InnerSetup | Self::InnerArgument | Self::Expiry) => {
                "`raise!` cannot stand in this value; do that in a block"
            }
            _ => return None,
        })
    }

    pub fn why_no_question_mark(self, chart: &Chart) -> Option<String> {
        let message = match self {
            // The lowering of sequences decides.
            Self::Run => return None,
            Self::ArrowArgument | Self::EntryValue | Self::Timer => {
                "`?` cannot stand here, since a state is always entered whole; do the fallible work \
                 in a plain block, then `goto!`"
            }
            Self::Future => {
                "`?` cannot stand in the future of an `await` rule; bind its result, as in \
                 `await result = future { result?; }`"
            }
            Self::InnerSetup | Self::InnerArgument | Self::Expiry => {
                "`?` cannot stand in this value; do the fallible work in a block, and keep its \
                 result in the state's data"
            }
            Self::View => "a view cannot fail, so `?` cannot stand in it; handle the error here",
            _ if chart.header.error.is_some() => return None,
            _ => match chart.why_undeclared("error") {
                Some(remedy) => return Some(format!("`?` needs an error type; {remedy}")),
                None => jumps::QUESTION_MARK_WITHOUT_ERROR_TYPE,
            },
        };
        Some(message.to_owned())
    }

    pub fn why_no_await(self, chart: &Chart) -> Option<&'static str> {
        Some(match self {
            Self::View => {
                "a view cannot `.await`; wait in a rule, and keep the result in the state's data"
            }
            Self::Run => {
                "a `run` cannot `.await`; use `wait!`, or an `async { .. }` block in an `async machine`"
            }
            Self::Timer | Self::Expiry | Self::InnerSetup | Self::InnerArgument => {
                "`.await` cannot stand in this value; wait in a `let` of the state, and name that here"
            }
            _ if chart.header.asyncness.is_some() => return None,
            _ => "only an async machine can `.await`; write `async machine`",
        })
    }
}
