//! Runs the same tests on a machine in each setting that the macro compiles differently.

/// Runs the same tests on one machine `M` in each setting that the macro compiles differently.
///
/// `body` is the root's own in `flat`. Elsewhere it belongs to a state `Main`, which is at depth,
/// the second region of a `parallel`, or a pushed layer. `root` stays in the root.
#[macro_export]
macro_rules! everywhere {
    (mod $name:ident; machine M $context:tt; root $root:tt body { $($body:tt)* } tests $tests:tt) => {
        mod $name {
            use super::*;

            $crate::everywhere!(@in flat $context $root $tests { $($body)* });
            $crate::everywhere!(@in nested $context $root $tests {
                state Outer { state Middle { state Main { $($body)* } } }
            });
            $crate::everywhere!(@in regions $context $root $tests {
                parallel Both { state Side { state Quiet { execute {} } } state Main { $($body)* } }
            });
            $crate::everywhere!(@in stacked $context $root $tests {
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

/// Runs the same tests on a machine `M` whose `body` is flat, nested, in a region, in a pushed
/// layer, and in an inner machine.
///
/// `M::new("A")` starts in `A`, if that is one of the `starts`. A test sees the states only through
/// the log, since those of an inner machine are not `M`'s. `root` declares `dt` and the events.
#[macro_export]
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
        $crate::in_every_setting!(@all $name [$($attribute)*] $keys [$($error)?] $root $tests {
            state Start { $(always if $crate::keys::has($keys, stringify!($start)) => $start;)* }
            $($body)*
        });
    };
    (@all $name:ident $attributes:tt $keys:ident $error:tt $root:tt $tests:tt { $($body:tt)* }) => {
        mod $name {
            use super::*;

            $crate::in_every_setting!(@in flat $attributes $keys $error $root $tests { $($body)* });
            $crate::in_every_setting!(@in nested $attributes $keys $error $root $tests {
                state Outer { state Middle { state Main { $($body)* } } }
            });
            $crate::in_every_setting!(@in regions $attributes $keys $error $root $tests {
                parallel Both { state Side { state Quiet { execute {} } } state Main { $($body)* } }
                // So many regions need tables. `everywhere!` has few enough for branches.
                parallel Wide { state Wide1; state Wide2; state Wide3; state Wide4; state Wide5; }
            });
            $crate::in_every_setting!(@in stacked $attributes $keys $error $root $tests {
                state Base { always => push Main; }
                state Main { $($body)* }
            });
            $crate::in_every_setting!(@inner $attributes $keys $error $root $tests { $($body)* });
        }
    };
    (@in $setting:ident $attributes:tt $keys:ident $error:tt $root:tt { $($tests:tt)* } $states:tt) => {
        mod $setting {
            #![allow(unused_imports)]
            use super::*;
            use MEvent::*;

            $crate::in_every_setting!(@machine M $attributes $keys $error $root $states);
            $($tests)*
        }
    };
    (@inner $attributes:tt $keys:ident $error:tt $root:tt { $($tests:tt)* } $states:tt) => {
        mod inner {
            #![allow(unused_imports)]
            use super::*;
            use InnerEvent::*;

            $crate::in_every_setting!(@machine Inner $attributes $keys $error $root $states);
            $crate::in_every_setting!(@machine M $attributes $keys $error
                { update(dt: Duration); events: InnerEvent; queue 8; }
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
