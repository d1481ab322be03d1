//! The machine tests' log, and a fifth setting to run them in.

#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../machine/support.rs"]
mod machine;

pub use machine::*;
pub use statechart_runtime::traits::Machine;

pub const NO_TIME: Duration = Duration::ZERO;
pub const NANOSECOND: Duration = Duration::from_nanos(1);

#[derive(Debug, PartialEq)]
pub struct Broken(pub &'static str);

/// Whether `word` is among the `keys`.
pub fn has(keys: &str, word: &str) -> bool {
    keys.split(' ').any(|key| key == word)
}

/// Logs `part`, or fails if it is among the `keys`.
pub fn work(keys: &str, part: &'static str) -> Result<bool, Broken> {
    if has(keys, part) {
        return Err(Broken(part));
    }
    log(part);
    Ok(true)
}

/// Runs the same tests on a machine `M` whose `body` is flat, nested, in a region, in a pushed
/// layer, and in an inner machine.
///
/// `M::new("A")` starts in `A`, if that is one of the `starts`. A test sees the states only through
/// the log, since those of an inner machine are not `M`'s. `root` declares `dt` and the events.
macro_rules! in_every_setting {
    (
        mod $name:ident;
        $(#[$attribute:ident])*
        machine M($keys:ident: &str) $(fails with $error:ident)?;
        root $root:tt
        starts [$($start:ident),*]
        body { $($body:tt)* }
        tests $tests:tt
    ) => {
        in_every_setting!(@all $name [$($attribute)*] $keys [$($error)?] $root $tests {
            state Start { $(always if has($keys, stringify!($start)) => $start;)* }
            $($body)*
        });
    };
    (@all $name:ident $attributes:tt $keys:ident $error:tt $root:tt $tests:tt { $($body:tt)* }) => {
        mod $name {
            use super::*;

            in_every_setting!(@in flat $attributes $keys $error $root $tests { $($body)* });
            in_every_setting!(@in nested $attributes $keys $error $root $tests {
                state Outer { state Middle { state Main { $($body)* } } }
            });
            in_every_setting!(@in regions $attributes $keys $error $root $tests {
                parallel Both { state Side { state Quiet { execute {} } } state Main { $($body)* } }
            });
            in_every_setting!(@in stacked $attributes $keys $error $root $tests {
                state Base { always => push Main; }
                state Main { $($body)* }
            });
            in_every_setting!(@inner $attributes $keys $error $root $tests { $($body)* });
        }
    };
    (@in $setting:ident $attributes:tt $keys:ident $error:tt $root:tt { $($tests:tt)* } $states:tt) => {
        mod $setting {
            #![allow(unused_imports)]
            use super::*;
            use MEvent::*;

            in_every_setting!(@machine M $attributes $keys $error $root $states);
            $($tests)*
        }
    };
    (@inner $attributes:tt $keys:ident $error:tt $root:tt { $($tests:tt)* } $states:tt) => {
        mod inner {
            #![allow(unused_imports)]
            use super::*;
            use InnerEvent::*;

            in_every_setting!(@machine Inner $attributes $keys $error $root $states);
            in_every_setting!(@machine M $attributes $keys $error
                { update(dt: Duration); events: InnerEvent; }
                { state Holder { machine held: Inner($keys) { update(dt); events; } } }
            );
            $($tests)*
        }
    };
    (@machine $name:ident [$($attribute:ident)*] $keys:ident [$($error:ident)?] { $($root:tt)* } { $($states:tt)* }) => {
        state_machine! {
            #[allow(unused)]
            $(#[$attribute])*
            machine $name($keys: &str) { $(error: $error;)? $($states)* $($root)* }
        }
    };
}
