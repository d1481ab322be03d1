//! Indexing a machine's tables and calling their entries. An empty cell costs no call.

use super::{Leaves, Reply, Shape};

/// Calls the function of the active leaf for an event's column.
#[inline(always)]
pub fn call_cell<F: Copy, E, const COLUMNS: usize, const ROWS: usize>(
    table: &[[Option<F>; COLUMNS]; ROWS],
    row: usize,
    column: usize,
    event: E,
    call: impl FnOnce(F, E) -> Reply<E>,
) -> Reply<E> {
    match table[row][column] {
        Some(function) => call(function, event),
        None => Reply::Ignored(event),
    }
}

/// Takes a rule that has no guard and no blocks. A cell holds the next leaf and whether there is
/// such a rule; without one the leaf is the same, so that nothing branches on the event.
#[inline(always)]
pub fn jump<S: Shape, E, const COLUMNS: usize, const ROWS: usize>(
    table: &[[(S::Id, bool); COLUMNS]; ROWS],
    leaves: &mut Leaves<S, 1>,
    row: usize,
    column: usize,
    event: E,
) -> Reply<E> {
    let (next, taken) = table[row][column];
    leaves.land(next);
    if taken {
        Reply::Handled
    } else {
        Reply::Ignored(event)
    }
}

/// Calls the function in a row of a table without the root, if the row is there and has one.
#[inline(always)]
pub fn call_leaf<F: Copy, const ROWS: usize>(
    table: &[Option<F>; ROWS],
    row: usize,
    call: impl FnOnce(F) -> bool,
) -> bool {
    table.get(row).copied().flatten().is_some_and(call)
}

/// Calls the function of a state, if it has one. The table may stop at the last state that does.
#[inline(always)]
pub fn call_state<F: Copy>(table: &[Option<F>], state: usize, call: impl FnOnce(F)) {
    if let Some(&Some(function)) = table.get(state) {
        call(function);
    }
}
