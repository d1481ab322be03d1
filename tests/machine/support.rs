//! Tests compare a log: `>A` is the `enter` of `A`, `<A` its `exit`, and `-a` the drop of `a`.

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use std::time::Duration;

pub use statechart_runtime::{Fault, Outcome, Status, state_machine};

#[allow(dead_code)]
#[path = "../sequence/support.rs"]
mod shared;

pub use shared::{Noisy, build_and_run, log, logged};

/// Checks what the call that gave `value` has logged.
#[track_caller]
pub fn logs<T>(value: T, expected: &str) -> T {
    assert_eq!(logged(), expected);
    value
}

/// Forgets what the call that gave `value` has logged.
pub fn quietly<T>(value: T) -> T {
    logged();
    value
}

/// Logs the moment at which `value` is evaluated.
pub fn noted<T>(entry: &str, value: T) -> T {
    log(entry);
    value
}

/// The log of each of `count` calls, with `|` between them.
pub fn each<T>(count: usize, mut call: impl FnMut() -> T) -> String {
    let mut log_of_call = |_| {
        call();
        logged()
    };
    let logs: Vec<_> = (0..count).map(&mut log_of_call).collect();
    logs.join("|")
}

pub fn names<S: ToString>(states: impl IntoIterator<Item = S>) -> String {
    let names: Vec<_> = states.into_iter().map(|state| state.to_string()).collect();
    names.join(" ")
}

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// The message that `call` panics with, if it does.
pub fn panic_of<T>(call: impl FnOnce() -> T) -> Option<String> {
    let payload = catch_unwind(AssertUnwindSafe(call)).err()?;
    let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
    literal.or_else(|| payload.downcast_ref::<String>().cloned())
}

/// Runs the same tests on one machine `M` in each setting that the macro compiles differently.
///
/// `body` is the root's own in `flat`. Elsewhere it belongs to a state `Main`, which is at depth,
/// the second region of a `parallel`, or a pushed layer. `root` stays in the root.
macro_rules! everywhere {
    (mod $name:ident; machine M $context:tt; root $root:tt body { $($body:tt)* } tests $tests:tt) => {
        mod $name {
            use super::*;

            everywhere!(@in flat $context $root $tests { $($body)* });
            everywhere!(@in nested $context $root $tests {
                state Outer { state Middle { state Main { $($body)* } } }
            });
            everywhere!(@in regions $context $root $tests {
                parallel Both { state Side { state Quiet { execute {} } } state Main { $($body)* } }
            });
            everywhere!(@in stacked $context $root $tests {
                state Base { always => push Main; }
                state Main { $($body)* }
            });
        }
    };
    (@in $setting:ident $context:tt { $($root:tt)* } { $($tests:tt)* } { $($states:tt)* }) => {
        mod $setting {
            #![allow(unused_imports)]
            use super::*;
            use MState::*;

            state_machine! {
                #[allow(unused)]
                machine M $context { $($states)* $($root)* }
            }

            $($tests)*
        }
    };
}
