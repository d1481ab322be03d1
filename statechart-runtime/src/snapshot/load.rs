//! Reading a machine. Keys come in any order, so what concerns several is checked at the end.

use serde::de::Error;

use super::history::read_histories;
use super::layer::{Layer, stray_done};
use super::read::{self, Names, Reader, Source, has_key, refuse};
use super::record::{Age, RecordReader};
use super::words::{MachineKey, Status, Word};
use super::{Load, ROOT, overdue_done};
use crate::machine::{Leaves, Shape};

pub struct BodyReader<'a, M, const R: usize>(pub &'a mut M);

impl<'de, M: Load<'de, R>, const R: usize> Reader<'de> for BodyReader<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = MachineKey::WHAT;

    #[inline]
    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let mut body = Body::new(Age::Current);
        while let Some(key) = map.next_key(&mut body.seen)? {
            body.read_entry(self.0, key, map)?;
        }
        if !S::IS_PACKED {
            read::require_key::<_, S::Error>(body.seen, MachineKey::Status)?;
        }
        body.finish(self.0)
    }
}

/// What has been read of a machine, besides what it stores.
pub struct Body {
    age: Age,
    pub seen: u32,
    status: Status,
    last: Option<usize>,
    depth: usize,
    /// Whether a complete state of the last layer is to stay although it has a `done` rule.
    is_done_spent: bool,
    offers: Option<[usize; 2]>,
}

impl Body {
    #[inline]
    pub fn new(age: Age) -> Self {
        Self {
            age,
            seen: 0,
            status: Status::Running,
            last: None,
            depth: 0,
            is_done_spent: false,
            offers: None,
        }
    }

    #[inline]
    pub fn read_entry<'de, M: Load<'de, R>, S: Source<'de>, const R: usize>(
        &mut self,
        machine: &mut M,
        key: MachineKey,
        map: &mut S,
    ) -> Result<(), S::Error> {
        match key {
            MachineKey::Status => self.status = map.status()?,
            MachineKey::Last => {
                self.last = Some(map.text(|name| M::SCHEMA.state::<M::State, _>(name))?)
            }
            MachineKey::Root => map.nested(RecordReader {
                machine,
                holders: &mut { M::VACANT },
                state: ROOT,
                age: self.age,
            })?,
            MachineKey::Layers => map.nested(Layers(machine, self))?,
            MachineKey::History => read_histories(machine, map)?,
            MachineKey::Offers => self.offers = Some(map.value()?),
            MachineKey::DoneNext => map.nested(Names::<S::Error>(&mut |name| {
                let state = M::SCHEMA.state_or_root::<M::State, _>(name)?;
                if M::SCHEMA.states[state].hears_done {
                    machine.set_done_next(state);
                }
                Ok(())
            }))?,
        }
        Ok(())
    }

    #[inline]
    pub fn finish<'de, M: Load<'de, R>, E: Error, const R: usize>(
        &self,
        machine: &mut M,
    ) -> Result<(), E> {
        let Self {
            depth,
            last,
            status,
            ..
        } = *self;
        let has_root = has_key(self.seen, MachineKey::Root);
        let leaves_at = |index| machine.layer(index).map_or(Leaves::UNSTARTED, M::leaves);
        let has_ended =
            M::State::ENDS && (0..depth).any(|index| M::State::is_end(leaves_at(index).leaf(0)));
        let (fits, rule) = match status {
            Status::Unstarted => (
                self.seen == 1 << MachineKey::Status.number(),
                "an unstarted machine has nothing else",
            ),
            Status::Running => (
                depth > 0 && last.is_none() && !has_ended,
                "a running machine has layers, none in a top-level `final`, and no `last`",
            ),
            Status::Finished => (
                depth == 1 && last.is_none() && has_ended,
                "a finished machine has one layer, in a top-level `final`, and no `last`",
            ),
            Status::Stopped => (depth == 0, "a stopped machine has no layers"),
        };
        if !fits
            && depth == 1
            && last.is_none()
            && matches!(status, Status::Running | Status::Finished)
        {
            return refuse!(
                "the save does not fit its status: {rule}; if `{}` has become such a `final` or is one no longer, keep it as it was",
                M::State::name_of(leaves_at(0).leaf(0))
            );
        } else if !fits {
            return refuse!("the save does not fit its status: {rule}");
        }
        let top = depth.saturating_sub(1);
        if let Some(state) = machine.layer(top).and_then(|it| M::pending_done(it, 0)) {
            return stray_done::<M::State, E>(state);
        }
        let mut leaves = leaves_at(top);
        match status {
            Status::Unstarted if M::SCHEMA.can_be_unstarted => {}
            Status::Unstarted => {
                return refuse!(
                    "the save is of an unstarted machine, but this one needs the arguments of `new`"
                );
            }
            // In a top-level `final` it would count as finished, without that state's record.
            Status::Stopped => {
                leaves.place_first(last.filter(|&it| !M::State::is_end(it)).unwrap_or(ROOT))
            }
            Status::Running | Status::Finished => {
                leaves.commit();
                if !has_root {
                    RecordReader {
                        machine,
                        holders: &mut { M::VACANT },
                        state: ROOT,
                        age: self.age,
                    }
                    .load_missing::<E>()?;
                }
            }
        }
        machine.set_leaves(leaves);
        let is_active = |state| leaves.is_running() && (state == ROOT || leaves.is_active(state));
        if const { M::SCHEMA.hears_done }
            && let Some(state) =
                (0..M::SCHEMA.states.len()).find(|&it| machine.is_done_next(it) && !is_active(it))
        {
            return stray_done::<M::State, E>(state);
        }
        if !self.is_done_spent && leaves.is_running() {
            while let Some(state) = overdue_done(machine, top, false) {
                machine.set_done_next(state);
            }
        }
        if let Some([start, end]) = self.offers {
            let floor = machine.layer(top).map_or(0, M::floor);
            if start < floor || end <= start || machine.deferred(end - 1).is_none() {
                return refuse!("`offers` must be a range of the top layer's deferred events");
            }
            machine.set_offers([start, end]);
        }
        Ok(())
    }
}

struct Layers<'a, M, const R: usize>(&'a mut M, &'a mut Body);

impl<'de, M: Load<'de, R>, const R: usize> Reader<'de> for Layers<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "layers";
    const IS_LIST: bool = true;

    #[inline]
    fn read<S: Source<'de>>(self, list: &mut S) -> Result<(), S::Error> {
        while list
            .next_nested(NextLayer(&mut *self.0, &mut *self.1))?
            .is_some()
        {}
        Ok(())
    }
}

struct NextLayer<'a, M, const R: usize>(&'a mut M, &'a mut Body);

impl<'de, M: Load<'de, R>, const R: usize> Reader<'de> for NextLayer<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "a layer";

    #[inline]
    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let Self(machine, body) = self;
        let index = body.depth;
        if index == M::SCHEMA.layers {
            return refuse!(
                "the saved stack is too deep: this machine's limit is {index}; declare a larger `stack N;`"
            );
        }
        if const { M::SCHEMA.layers > 1 } && index > 0 {
            while !body.is_done_spent
                && let Some(state) = overdue_done(machine, index - 1, true)
            {
                machine.add_pending_done(state);
            }
            machine.cover();
        }
        body.depth += 1;
        body.is_done_spent = Layer {
            machine,
            index,
            age: body.age,
        }
        .read(map)?;
        Ok(())
    }
}
