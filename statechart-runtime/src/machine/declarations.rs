//! Bounds that word what a declaration lacks: in a machine that names a trait, and where a state
//! holds an inner machine.

use core::marker::PhantomData;
use core::time::Duration;

/// Marks the `update` of a machine that has `clock`.
pub struct Clock;

/// Stands for a declaration of a trait that is generic, and so cannot be compared.
pub struct Generic;

/// Each trait compares one of a trait's declarations, as the type of a function, with a machine's.
macro_rules! comparisons {
    ($($name:ident $message:tt)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "repeat exactly what this trait declares")]
        pub trait $name<Machine> {
            fn compare(&self) {}
        }

        #[diagnostic::do_not_recommend]
        impl<T> $name<T> for T {}

        #[diagnostic::do_not_recommend]
        impl<T> $name<Option<T>> for Generic {}
    )*};
}

comparisons! {
    SameContext "this machine's context differs from its trait's"
    SameNew "this machine's `new(..);` differs from its trait's"
    SameUpdate "this machine's `update(..);` or `clock` differs from its trait's"
    SameEvents "this machine's `events` differ from its trait's"
    SameError "this machine's `error` differs from its trait's"
    SameCanSend "only one of this machine and its trait has `#[can_send]`"
}

/// `T`, unless rustc has reported an error in the constant `ZERO`. It then reports no more of the
/// signature that holds this.
pub type Checked<const ZERO: usize, T> = <[(); ZERO] as Then<T>>::Type;

pub trait Then<T> {
    type Type;
}

impl<T> Then<T> for [(); 0] {
    type Type = T;
}

/// Each trait gives an inner machine's arguments where the state writes none.
macro_rules! omissions {
    ($($name:ident $message:tt $label:tt)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $name {
            fn arguments() -> Self;
        }

        #[diagnostic::do_not_recommend]
        impl $name for () {
            #[inline(always)]
            fn arguments() {}
        }
    )*};
}

omissions! {
    NoContext "this inner machine needs the context `{Self}`" "give it after the type: `machine name: Type(..)`"
    NoNew "the `new` of this inner machine needs `{Self}`" "write `new(..);` in its braces"
}

/// `Self` is [`Clock`] or `()`, and `Dt` the type of the outer machine's `dt`.
#[diagnostic::on_unimplemented(
    message = "the `update` of this inner machine needs `{Arguments}`",
    label = "write `update(..);` in its braces, as in `{{ update(dt); }}`",
    note = "one with `clock` needs none, if the outer machine has `clock` or `update(dt: Duration);`"
)]
pub trait NoUpdate<Arguments, Dt> {
    fn arguments(dt: &Dt) -> (Arguments, PhantomData<Self>);
}

// rustc would recommend an impl for one type, whatever its attributes.
#[diagnostic::do_not_recommend]
impl<Mark: FromOuter<Arguments, Dt>, Arguments, Dt> NoUpdate<Arguments, Dt> for Mark {
    #[inline(always)]
    fn arguments(dt: &Dt) -> (Arguments, PhantomData<Self>) {
        (Mark::take(dt), PhantomData)
    }
}

pub trait FromOuter<Arguments, Dt> {
    fn take(dt: &Dt) -> Arguments;
}

impl<Dt> FromOuter<(), Dt> for () {
    #[inline(always)]
    fn take(_: &Dt) {}
}

impl FromOuter<(Duration,), Duration> for Clock {
    #[inline(always)]
    fn take(dt: &Duration) -> (Duration,) {
        (*dt,)
    }
}
