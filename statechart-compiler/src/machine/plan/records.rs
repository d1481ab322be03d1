//! Where each state's data and clocks live.
//!
//! A **record** is what one state stores. A **holder** is an enum with a variant for each record that
//! can be in it, and a vacant one. A record includes the holders of its descendants. A state that
//! stores nothing has no record, and its descendants use the holder that it would have been in.

use crate::machine::chart::{Body, Chart, Intrinsic, ROOT, RuleId, StateId, Target, Trigger};
use crate::machine::ids::{IdVec, id};
use crate::sorted::{SortedMap, SortedSet};

id!(HolderId);

/// Holds the root's record, which all layers share.
pub(crate) const ROOT_HOLDER: HolderId = HolderId(0);
/// The outermost holder of a layer.
pub(crate) const LAYER_HOLDER: HolderId = HolderId(1);

/// A record's fields are dropped in this order, its holders last first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RecordField {
    Holder(HolderId),
    /// The state's inner machine, from when it has started.
    Inner,
    Run(RuleId),
    /// Whether the state's `async` block has ended, or the `run` of a region that a `parallel` waits for.
    HasEnded,
    /// Whether its `async` block has been started.
    HasStarted,
    /// When its clock and timers began, by the clock of an async machine, which any machine may be inside.
    Onset,
    Frames,
    Elapsed,
    /// How far an `after` or an `every` has got.
    Timer(RuleId),
    /// A timer's amount that is computed on entry.
    Amount(RuleId),
    Data,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub home: HolderId,
    pub fields: Vec<RecordField>,
}

#[derive(Default)]
pub(crate) struct Holder {
    /// The state whose record it is a field of.
    pub owner: Option<StateId>,
    /// The states whose records it can hold.
    pub states: Vec<StateId>,
}

pub(crate) struct Records {
    pub of: SortedMap<StateId, Record>,
    /// A holder comes before those inside it.
    pub holders: IdVec<HolderId, Holder>,
    /// For a state whose descendants store anything, the holder to empty when they are exited.
    pub holder_below: SortedMap<StateId, HolderId>,
}

impl Records {
    pub(super) fn new(chart: &Chart, may_lap: bool) -> Self {
        let own = own_fields(chart, may_lap);
        let mut stores = own.map(|_, fields| !fields.is_empty());
        for state in chart.state_ids().rev() {
            stores[chart.states[state].parent] |= stores[state];
        }
        let mut records = Self {
            of: SortedMap::new(),
            holders: IdVec::default(),
            holder_below: SortedMap::new(),
        };
        let mut homes = chart.states.map(|_, _| LAYER_HOLDER);
        homes[ROOT] = records.holders.push(Holder::default());
        records.holders.push(Holder::default());
        for (id, state) in chart.states.enumerate().filter(|&(id, _)| stores[id]) {
            let storing = Vec::from_iter(state.children.iter().filter(|&&child| stores[child]));
            let has_record = !own[id].is_empty() || chart.is_parallel(id) && storing.len() > 1;
            let mut fields = Vec::from_iter(own[id].iter().copied());
            let mut below = (id == ROOT)
                .then_some(LAYER_HOLDER)
                .or((!has_record).then_some(homes[id]));
            for &child in storing {
                // Regions are active together, so each needs a holder of its own.
                homes[child] = below.unwrap_or_else(|| {
                    let holder = records.holders.push(Holder {
                        owner: Some(id),
                        states: Vec::new(),
                    });
                    fields.insert(0, RecordField::Holder(holder));
                    below = (!chart.is_parallel(id)).then_some(holder);
                    holder
                });
                records.holder_below.insert(id, homes[child]);
            }
            if has_record {
                records.holders[homes[id]].states.push(id);
                records.of.insert(
                    id,
                    Record {
                        home: homes[id],
                        fields,
                    },
                );
            }
        }
        records
    }

    /// None for a state without a record.
    pub fn fields(&self, state: StateId) -> &[RecordField] {
        self.of.get(&state).map_or(&[], |record| &record.fields)
    }

    pub fn has(&self, state: StateId, field: RecordField) -> bool {
        self.fields(state).contains(&field)
    }
}

/// What each state stores for itself.
fn own_fields(chart: &Chart, may_lap: bool) -> IdVec<StateId, SortedSet<RecordField>> {
    let mut fields = chart
        .states
        .map(|_, state| SortedSet::from_iter(state.data.first().map(|_| RecordField::Data)));
    for (id, state) in chart.states.enumerate() {
        fields[id].extend(state.inner.as_ref().map(|_| RecordField::Inner));
    }
    for code in chart.codes() {
        fields[code.state].extend(code.uses(Intrinsic::Frame).then_some(RecordField::Frames));
        fields[code.state].extend(
            code.uses(Intrinsic::Elapsed)
                .then_some(RecordField::Elapsed),
        );
    }
    for code in chart
        .codes()
        .filter(|code| may_lap && code.uses(Intrinsic::Elapsed))
    {
        fields[code.state].insert(RecordField::Onset);
    }
    for (id, rule) in chart.rules.enumerate() {
        let own = &mut fields[rule.state];
        match &rule.trigger {
            Trigger::Run => {
                own.insert(RecordField::Run(id));
                own.extend(
                    chart
                        .is_awaited_region(rule.state)
                        .then_some(RecordField::HasEnded),
                );
            }
            Trigger::Async => own.extend([RecordField::HasEnded, RecordField::HasStarted]),
            Trigger::After(time) => {
                own.insert(RecordField::clock(time.in_frames));
                own.extend((!always_leaves(chart, id)).then_some(RecordField::Timer(id)));
            }
            Trigger::Every(_) => own.extend([RecordField::Timer(id)]),
            _ => {}
        }
        own.extend(
            rule.time()
                .and_then(|time| time.computed())
                .map(|_| RecordField::Amount(id)),
        );
        own.extend(
            rule.time()
                .filter(|time| may_lap && !time.in_frames)
                .map(|_| RecordField::Onset),
        );
    }
    fields
}

impl RecordField {
    pub fn clock(in_frames: bool) -> Self {
        if in_frames {
            Self::Frames
        } else {
            Self::Elapsed
        }
    }
}

/// Whether the rule exits its state as soon as it is tried, so that it need not note having fired.
pub(super) fn always_leaves(chart: &Chart, rule: RuleId) -> bool {
    let rule = &chart.rules[rule];
    let (None, &Body::Arrow { edge, .. }) = (&rule.guard, &rule.body) else {
        return false;
    };
    match chart.edges[edge].target {
        Target::Back => true,
        Target::To { .. } => chart
            .domain_and_entries(edge)
            .is_some_and(|(domain, _)| domain != rule.state),
        _ => false,
    }
}
