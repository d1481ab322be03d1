//! How a machine answers questions about itself.

use core::fmt;

use super::{Leaves, Shape};
use crate::UnknownState;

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
