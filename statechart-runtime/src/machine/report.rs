//! How a machine answers questions about itself, and reports what went wrong.

use core::fmt;

use super::{Leaves, Shape};
use crate::{Fault, UnknownState};

/// Implemented by the data structs of the machine `M`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the data of a state of `{M}`",
    label = "expected `<Machine><State>Data`, or `<Machine>Data` for the root"
)]
pub trait DataOf<M> {
    fn of(machine: &M) -> Option<&Self>;
    fn of_mut(machine: &mut M) -> Option<&mut Self>;
}

pub fn parse_state<S: Shape>(name: &str) -> Result<S, UnknownState> {
    let found = S::NAMES.iter().position(|known| *known == name);
    found.map(|index| S::STATES[index]).ok_or(UnknownState {
        machine: S::MACHINE,
    })
}

struct Names<S: Shape, const R: usize>(Leaves<S, R>);

impl<S: Shape, const R: usize> fmt::Debug for Names<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = f.debug_list();
        for state in self.0.outermost_first() {
            list.entry(&format_args!("{}", S::name_of(state)));
        }
        list.finish()
    }
}

struct ListOf<I>(I);

impl<I: Iterator<Item: fmt::Debug> + Clone> fmt::Debug for ListOf<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.clone()).finish()
    }
}

/// A machine's `Debug`. `covered` goes from the bottom up, and `inner` has the inner machines by name.
pub fn debug<S: Shape + fmt::Debug, const R: usize>(
    top: Leaves<S, R>,
    covered: impl Iterator<Item = Leaves<S, R>> + Clone,
    inner: &[(&str, Option<&dyn fmt::Debug>)],
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let mut fields = f.debug_struct(S::MACHINE);
    if top.is_halted() {
        return fields.field("finished", &top.state()).finish();
    }
    fields.field("active", &Names(top));
    if covered.clone().next().is_some() {
        fields.field("covered", &ListOf(covered.map(Names)));
    }
    for (name, machine) in inner {
        if let Some(machine) = machine {
            fields.field(name, machine);
        }
    }
    fields.finish()
}

/// A fault in a machine without `on_fault`.
#[cold]
#[track_caller]
pub fn panic_on<S: Shape>(fault: Fault, state: usize) -> ! {
    panic!(
        "machine `{}` in state `{}`: {fault}",
        S::MACHINE,
        S::name_of(state)
    )
}

/// The value of a block or guard. An error is kept if it is the call's first, and gives `false`
/// for a guard.
#[inline]
pub fn note_error<T: Default, E>(result: Result<T, E>, first: &mut Option<E>) -> T {
    result.unwrap_or_else(|error| {
        first.get_or_insert(error);
        T::default()
    })
}

#[inline]
pub fn first_error<T, E>(value: T, first: Option<E>) -> Result<T, E> {
    first.map_or(Ok(value), Err)
}

/// Safe Rust must say what happens if the data of an active state is not there.
#[cold]
#[inline(never)]
pub fn vacant() -> ! {
    panic!("a state machine's storage does not match its active states")
}

/// Stands in for a value where the macro has reported an error, so that no second one follows.
pub fn missing<T>() -> T {
    vacant()
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed to every block, so it must be `Copy` or written as a reference",
    label = "declare this as `&mut {Self}` or `&{Self}`"
)]
pub trait Lent: Sized {
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Lent for T {
    #[inline(always)]
    fn copy(&self) -> Self {
        *self
    }
}

/// Passes on a parameter of the context, of `update` or of a view that is not a reference.
#[inline(always)]
pub fn copied<T: Lent>(value: &T) -> T {
    value.copy()
}

#[diagnostic::on_unimplemented(
    message = "`dt` must be a `core::time::Duration`, not `{Self}`",
    note = "convert it where you call `update`, or rename the argument if it is not the machine's time"
)]
pub trait CoreDuration {
    fn get(self) -> core::time::Duration;
}

#[diagnostic::do_not_recommend]
impl CoreDuration for core::time::Duration {
    #[inline(always)]
    fn get(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn core_duration(dt: impl CoreDuration) -> core::time::Duration {
    dt.get()
}
