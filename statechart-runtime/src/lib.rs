//! State machines, statecharts and coroutine-style sequences for games, robots and devices.
//!
//! [`state_machine!`] declares a machine, and `sequence!` a short chain of steps. Neither
//! allocates, and the crate is `no_std`. The manual is in the repository's `docs` folder.
//!
//! | feature | default | adds |
//! |---|---|---|
//! | `sequence` | yes | `sequence!`, and `run` in a state |
//! | `alloc` | yes | the task list `Tasks`, and boxed sequences |
//! | `std` | yes | `alloc`; only `lua`, `tokio` and `trace` need more of it |
//! | `diagrams` | | SVG, Mermaid and DOT for each machine, at build time |
//! | `serde` | | `#[snapshot]` |
//! | `lua` | | `ScriptedMachine` |
//! | `async` | | `async machine`, and the trait `clock::Clock` |
//! | `tokio` | | `async`, `std` and `clock::TokioClock` |
//! | `embassy` | | `async` and `clock::EmbassyClock` |
//! | `trace` | | the module `trace`: what each machine does, and where it stands |
//! | `log`, `defmt` | | transitions and ignored events as messages of those crates |

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "async")]
pub mod clock;
#[cfg(feature = "async")]
mod drive;
#[cfg(feature = "explore")]
mod explore;
mod fault;
#[cfg(feature = "log")]
mod logging;
#[cfg(feature = "lua")]
mod lua;
mod machine;
mod outcome;
#[cfg(feature = "sequence")]
mod sequence;
#[cfg(any(feature = "trace", feature = "log", feature = "defmt"))]
mod shown;
#[cfg(feature = "serde")]
mod snapshot;
mod status;
#[cfg(all(feature = "sequence", feature = "alloc"))]
mod tasks;
#[cfg(feature = "trace")]
pub mod trace;
pub mod traits;
mod unknown_state;

pub use fault::Fault;
#[cfg(feature = "lua")]
pub use lua::{ScriptError, ScriptLimits, ScriptedMachine};
/// The Lua binding, for implementing `UserData` and setting up a `Lua`.
#[cfg(feature = "lua")]
pub use mlua;
pub use outcome::Outcome;
#[cfg(feature = "sequence")]
pub use sequence::Sequence;
pub use status::Status;
#[cfg(all(feature = "sequence", feature = "alloc"))]
pub use tasks::{LocalTasks, TaskId, TaskList, Tasks};
pub use unknown_state::UnknownState;

/// Declares a state machine: a struct, an enum of its states, and the methods that run it.
///
/// ```
/// use statechart_runtime::{Outcome, state_machine};
///
/// state_machine! {
///     /// The parameters are lent to each call, and are in scope in every block.
///     pub machine Turnstile(takings: &mut u32) {
///         events { Coin(u32), Push }
///
///         state Locked { on Coin(cents) if cents >= 50 => Open(cents); }
///         state Open(paid: u32) {
///             enter { *takings += *paid; }
///             on Push => Locked;
///             after 600 frames => Locked;
///         }
///     }
/// }
///
/// let mut takings = 0;
/// let mut gate = Turnstile::new(&mut takings);
/// assert!(matches!(gate.send(&mut takings, TurnstileEvent::Push), Outcome::Ignored(_)));
/// assert!(gate.send(&mut takings, TurnstileEvent::Coin(50)).is_handled());
/// assert!(gate.update(&mut takings).is_running());
/// assert_eq!((gate.state(), takings), (TurnstileState::Open, 50));
/// ```
///
/// | in the machine's body | |
/// |---|---|
/// | `new(..);` `update(..);` | more arguments for those methods; durations need `dt: Duration` |
/// | `clock now;` | takes the time from that parameter of the context, in place of `update(..)` |
/// | `events { .. }` `events: Type;` | what `send` takes |
/// | `error: Type;` | lets blocks and guards use `?` |
/// | `view name(..);` | a read-only method that runs the blocks of that name |
/// | `stack N;` `queue N;` | capacities |
/// | `on_transition(from, to) { .. }` `on_fault(fault) { .. }` | hooks; see [`Fault`] |
///
/// | in the body or in a state | |
/// |---|---|
/// | `state` `parallel` `final` `history` `deep history` `initial` | the tree of states |
/// | `let name: Type = value;` | data, bound as `&mut Type` while the state is active |
/// | `enter` `execute` `exit` `pause` `resume` `run` `on_load` | blocks |
/// | `on` `when` `after` `every` `always` `done` `defer` `on_error` `on_changed` | rules |
/// | `machine name: Type(context) { .. }` | an inner machine, in a state without children |
///
/// A rule ends in `=> Target;`, in `=> Target { action }` or in a plain block, which may
/// `goto!(Target)`. A target is `Name`, `Name(arguments)`, `(A, B)`, `reenter Name`, `back`,
/// `push Name`, `pop` or `clear_to Name`. Blocks may also use `frame!()`, `elapsed!()`,
/// `in_state!(Name)`, `previous!()` and `raise!(Event)`, and actions `take!(name)`.
///
/// A machine takes `#[snapshot]`, `#[can_send]` and `#[carry_time]`, a state `#[scope]`, and any part
/// `#[cfg(..)]`. `trait Name(context) { .. }` declares what several machines have in common.
///
/// In an `async machine`, blocks and guards may `.await`, a state may have `await` rules and an
/// `async` block, and `drive` runs it on a clock and a stream of events.
#[macro_export]
macro_rules! state_machine {
    ($($machine:tt)*) => {
        $crate::for_macros::expand_state_machine! { $crate $($machine)* }
    };
}

#[doc(hidden)]
pub use for_macros as __private;

/// What generated code calls. Not public API: any release may change it. rustc's notes show this name.
#[doc(hidden)]
pub mod for_macros {
    #[cfg(feature = "log")]
    pub use crate::logging::{Log, is_logged};
    pub use crate::machine::*;
    #[cfg(any(feature = "trace", feature = "log", feature = "defmt"))]
    pub use crate::shown::*;
    #[cfg(feature = "defmt")]
    pub use defmt;
    #[cfg(feature = "trace")]
    pub mod trace {
        pub use crate::trace::hooks::*;
    }
    #[cfg(feature = "explore")]
    pub mod explore {
        pub use crate::explore::*;
    }
    pub use statechart_macros::expand_state_machine;
    #[cfg(feature = "async")]
    pub mod drive {
        pub use crate::drive::*;
    }
    #[cfg(feature = "serde")]
    pub mod snapshot {
        pub use crate::snapshot::*;
        pub use serde;
    }
    #[cfg(feature = "sequence")]
    pub use {
        crate::sequence::support::{self as sequence, Progress},
        statechart_macros::expand_sequence,
    };
}
