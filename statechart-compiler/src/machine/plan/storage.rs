//! Where each state's data and clocks live.
//!
//! A cell is an enum with a variant for each record that can be in it, and a vacant one. A record
//! holds what one state stores and the cells of its descendants. A state that stores nothing has no
//! record, and its descendants use the cell that it would have been in.

use std::collections::BTreeMap;

use crate::machine::chart::{Body, Chart, Intrinsic, ROOT, RuleId, StateId, Target, Trigger};

pub(crate) type CellId = usize;

/// Holds the root's record, which all layers share.
pub(crate) const ROOT_CELL: CellId = 0;
/// The outermost cell of a layer.
pub(crate) const LAYER_CELL: CellId = 1;

#[derive(Default)]
pub(crate) struct Record {
    pub home: CellId,
    pub cells: Vec<CellId>,
    pub counts_frames: bool,
    pub counts_time: bool,
    /// The rules that keep an `After` or an `Every`.
    pub timers: Vec<RuleId>,
    /// The timers whose amount is computed on entry.
    pub amounts: Vec<RuleId>,
    pub run: Option<RuleId>,
}

pub(crate) struct Storage {
    pub records: BTreeMap<StateId, Record>,
    /// For each cell, the states whose records it can hold. A cell comes before those inside it.
    pub cells: Vec<Vec<StateId>>,
    /// For a state with children, the cell to empty when they are exited, if they store anything.
    pub cell_below: BTreeMap<StateId, CellId>,
}

impl Storage {
    pub(super) fn new(chart: &Chart) -> Self {
        let mut records = own_records(chart);
        let mut stores = vec![false; chart.states.len()];
        for state in chart.state_ids().rev() {
            stores[state] |= records.contains_key(&state);
            stores[chart.states[state].parent] |= stores[state];
        }
        let mut cells = vec![
            Vec::from_iter(records.contains_key(&ROOT).then_some(ROOT)),
            Vec::new(),
        ];
        let mut cell_below = BTreeMap::new();
        let mut homes = vec![LAYER_CELL; chart.states.len()];
        for id in (0..chart.states.len()).filter(|&id| stores[id]) {
            let storing: Vec<_> = chart.states[id]
                .children
                .iter()
                .copied()
                .filter(|&child| stores[child])
                .collect();
            if chart.is_parallel(id) && storing.len() > 1 {
                records.entry(id).or_default();
            }
            let mut record = records.get_mut(&id).filter(|_| id != ROOT);
            if let Some(record) = &mut record {
                record.home = homes[id];
                cells[record.home].push(id);
            }
            for child in storing {
                homes[child] = match &mut record {
                    None => homes[id],
                    Some(record) => {
                        if record.cells.is_empty() || chart.is_parallel(id) {
                            record.cells.push(cells.len());
                            cells.push(Vec::new());
                        }
                        cells.len() - 1
                    }
                };
                cell_below.insert(id, homes[child]);
            }
        }
        Self {
            records,
            cells,
            cell_below,
        }
    }
}

/// The records of the states that store something themselves, not yet placed.
fn own_records(chart: &Chart) -> BTreeMap<StateId, Record> {
    let with_data = (0..chart.states.len()).filter(|&state| !chart.states[state].data.is_empty());
    let mut records: BTreeMap<_, _> = with_data.map(|state| (state, Record::default())).collect();
    for code in chart.codes() {
        if code.uses(Intrinsic::Frame) {
            records.entry(code.state).or_default().counts_frames = true;
        }
        if code.uses(Intrinsic::Elapsed) {
            records.entry(code.state).or_default().counts_time = true;
        }
    }
    for (id, rule) in chart.rules.iter().enumerate() {
        if matches!(rule.trigger, Trigger::Run) {
            records.entry(rule.state).or_default().run = Some(id);
        }
        let Some(time) = rule.time() else { continue };
        let record = records.entry(rule.state).or_default();
        let is_after = matches!(rule.trigger, Trigger::After(_));
        record.counts_frames |= is_after && time.in_frames;
        record.counts_time |= is_after && !time.in_frames;
        record.amounts.extend(time.computed().map(|_| id));
        record
            .timers
            .extend((!is_after || !always_leaves(chart, id)).then_some(id));
    }
    records
}

/// Whether the rule exits its state as soon as it is tried, so that it need not note having fired.
fn always_leaves(chart: &Chart, rule: RuleId) -> bool {
    let rule = &chart.rules[rule];
    let (None, &Body::Arrow { edge, .. }) = (&rule.guard, &rule.body) else {
        return false;
    };
    match chart.edges[edge].target {
        Target::Back => true,
        Target::To { .. } => chart
            .course(edge)
            .is_some_and(|(domain, _)| domain != rule.state),
        _ => false,
    }
}
