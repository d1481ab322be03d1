//! Which events share a column of the dispatch table.

use crate::machine::chart::{Alternative, Chart, EventPattern};

/// Past this many cells, a table has one column, and a state's rules are tried in turn.
const TABLE_CELLS: usize = 60_000;

/// How many paths of an existing type get a column each. A `u8` numbers these and two more.
const PATHS: std::ops::Range<usize> = 2..u8::MAX as usize;

/// The declared event, or the path of an existing type, that a table's column is for. `None` is for
/// any event.
pub(crate) type Column = Option<usize>;

pub(super) fn columns(chart: &Chart) -> Vec<Column> {
    let declared = chart.header.event_variants().map(<[_]>::len);

    let paths = Some(chart.event_paths.len()).filter(|paths| PATHS.contains(paths));
    let count = declared.or(paths).unwrap_or(0);
    let patterns = chart.rules.iter().filter_map(|rule| rule.pattern());
    let in_every_column =
        patterns.filter(|pattern| pattern.alternatives.iter().any(|it| column(it).is_none()));
    if count == 0 || count * chart.states.len().max(2 * in_every_column.count()) > TABLE_CELLS {
        return vec![None];
    }
    // One for the events that no path matches, and one for those that several do.
    let rest = [Some(count), None]
        .into_iter()
        .filter(|_| declared.is_none());
    (0..count).map(Some).chain(rest).collect()
}

/// The one column that holds all that the alternative can match.
fn column(alternative: &Alternative) -> Column {
    alternative.event.or(alternative.path)
}

/// Whether the pattern needs its test in a column, or `None` if it matches nothing there.
pub(super) fn needs_test(pattern: &EventPattern, within: Column) -> Option<bool> {
    let candidates = pattern
        .alternatives
        .iter()
        .filter(|it| column(it).is_none() || within.is_none() || column(it) == within);
    let is_sure = |it: &Alternative| {
        (it.is_certain || it.fills_path) && (column(it).is_none() || within.is_some())
    };
    candidates.map(|it| !is_sure(it)).min()
}
