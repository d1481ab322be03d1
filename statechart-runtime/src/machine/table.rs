//! Indexing a machine's tables and calling their entries. An empty cell is skipped.
//!
//! On unpredictable events the time goes in mispredicted branches, and so in how soon after one
//! the next cell is known. A cell's function therefore gives the leaves back in a register.

use super::{Leaves, Reply, Shape};

/// A debug build puts nothing in line, so reading by constants would only add comparisons.
const IS_DEBUG: bool = cfg!(debug_assertions);

/// Returns `$found` if a table of at most 16 entries has a function at `$index`. `$read` gives the entry at
/// the constant `$at`, so the optimiser knows its function and can put that in line.
macro_rules! return_by_constant {
    ($length:expr, $index:expr, |$at:ident| $read:expr, |$function:ident| $found:expr) => {
        const { assert!($length <= 16) };
        return_by_constant!($length, $index, $at, $read, $function, $found, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($length:expr, $index:expr, $at:ident, $read:expr, $function:ident, $found:expr, $($entry:literal)*) => {$(
        if const { $entry < $length } && $index == $entry && let $at = $entry && let Some($function) = $read {
            return $found;
        }
    )*};
}

/// Calls the function of the active leaf for an event's column. `leaves_of` gives the leaves of
/// the machine, which is running.
#[inline(always)]
pub fn call_cell<F: Copy, M, S: Shape, E, const ROWS: usize, const COLUMNS: usize>(
    table: &[[Option<F>; COLUMNS]; ROWS],
    machine: &mut M,
    leaves_of: impl Fn(&mut M) -> &mut Leaves<S, 1>,
    column: usize,
    event: E,
    call: impl FnOnce(F, &mut M, E) -> (Leaves<S, 1>, Reply<E>),
) -> Reply<E> {
    let Some(function) = table[leaves_of(machine).row()][column] else {
        mark_cold();
        return Reply::Ignored(event);
    };
    let (leaves, reply) = call(function, machine, event);
    *leaves_of(machine) = leaves;
    reply
}

/// As [`call_cell`], for a table of at most 16 cells.
#[inline(always)]
pub fn call_constant_cell<F: Copy, M, S: Shape, E, const ROWS: usize, const COLUMNS: usize>(
    table: &[[Option<F>; COLUMNS]; ROWS],
    machine: &mut M,
    leaves_of: impl Fn(&mut M) -> &mut Leaves<S, 1>,
    column: usize,
    event: E,
    call: impl FnOnce(F, &mut M, E) -> (Leaves<S, 1>, Reply<E>),
) -> Reply<E> {
    if IS_DEBUG {
        return call_cell(table, machine, leaves_of, column, event, call);
    }
    let cell = leaves_of(machine).row() * COLUMNS + column;
    // Not `as_flattened`, which is put in line too late for the functions to be.
    return_by_constant!(
        ROWS * COLUMNS,
        cell,
        |at| table[at / COLUMNS][at % COLUMNS],
        |function| call(function, machine, event).1
    );
    Reply::Ignored(event)
}

/// Takes a rule that has no guard and no blocks. A cell holds the next leaf and whether there is
/// such a rule; without one the leaf is the same, so that nothing branches on the event.
///
/// This table goes by event first. Each lookup waits for the leaf of the last, which as the inner
/// index needs no multiplying.
#[inline(always)]
pub fn jump<S: Shape, E, const ROWS: usize, const COLUMNS: usize>(
    table: &[[(S::Id, bool); ROWS]; COLUMNS],
    leaves: &mut Leaves<S, 1>,
    row: usize,
    column: usize,
    event: E,
) -> Reply<E> {
    let (next, taken) = table[column][row];
    leaves.land(next);
    if taken {
        Reply::Handled(true)
    } else {
        Reply::Ignored(event)
    }
}

/// Calls the function in a row of a table, if the row is there and has one.
#[inline(always)]
pub fn call_row<F: Copy, T: Default, const ROWS: usize>(
    table: &[Option<F>; ROWS],
    row: usize,
    call: impl FnOnce(F) -> T,
) -> T {
    if row < ROWS
        && let Some(function) = table[row]
    {
        return call(function);
    }
    T::default()
}

/// As [`call_row`], for a table of at most 16 rows.
#[inline(always)]
pub fn call_constant_row<F: Copy, T: Default, const ROWS: usize>(
    table: &[Option<F>; ROWS],
    row: usize,
    call: impl FnOnce(F) -> T,
) -> T {
    if IS_DEBUG {
        return call_row(table, row, call);
    }
    return_by_constant!(ROWS, row, |at| table[at], |function| call(function));
    T::default()
}

/// Has the compiler lay out the other branch as the straight path. The call is the longer one, and
/// gains more from that than an empty cell loses.
#[cold]
#[inline]
fn mark_cold() {}
