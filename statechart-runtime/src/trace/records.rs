//! The records of the instances that were used lately, in memory that is bounded by how many are alive.
//!
//! From time to time a sweep drops each record that was not used since the sweep before. If its
//! instance is used again after all, its [`Tag`] gives what is needed for a new record.

use core::mem;
use std::boxed::Box;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::hooks::Observed;
use super::record::Record;
use super::tag::{NAME_BYTES, Tag};

/// A sweep comes after this many new instances, and [`NEW_PER_OLD`] more for each older one in use.
/// So a crowd of any size keeps its records while it is updated.
const NEW_PER_SWEEP: usize = 2048;
const NEW_PER_OLD: usize = 4;
/// For the unused records that a sweep keeps since their tags have only a part of their names.
const LONG_NAMES_BYTES: usize = 1 << 19;

pub(super) struct Records {
    by_instance: BTreeMap<u64, Box<Record>>,
    last_instance: u64,
    /// The instances used since the last sweep: those that began since then, and the others.
    new: usize,
    old: usize,
}

impl Records {
    pub const EMPTY: Self = Self {
        by_instance: BTreeMap::new(),
        last_instance: 0,
        new: 0,
        old: 0,
    };

    pub fn get(&mut self, instance: u64) -> Option<&mut Record> {
        self.by_instance.get_mut(&instance).map(Box::as_mut)
    }

    fn is_copy(&self, tag: &Tag) -> bool {
        let record = self.by_instance.get(&tag.instance);
        tag.is_clone || record.is_some_and(|record| record.tag.version != tag.version)
    }

    pub fn name(&self, tag: &Tag) -> Option<Arc<str>> {
        match self.by_instance.get(&tag.instance) {
            _ if self.is_copy(tag) => None,
            Some(record) => record.name.clone(),
            None => tag.name().map(Arc::from),
        }
    }

    /// The machine's record. A new machine or a copy becomes a new instance.
    pub fn of(&mut self, machine: &dyn Observed) -> &mut Record {
        let mut tag = machine.tag();
        if let Some(record) = self.by_instance.get_mut(&tag.instance) {
            self.old += usize::from(!mem::replace(&mut record.is_used, true));
        }
        let is_new = tag.instance == 0 || self.is_copy(&tag);
        let copy_of = Some(tag.instance).filter(|&original| is_new && original != 0);
        if is_new {
            self.sweep_if_due();
            self.last_instance += 1;
            tag = Tag::NEW;
            tag.instance = self.last_instance;
        }
        self.by_instance.entry(tag.instance).or_insert_with(|| {
            self.new += usize::from(is_new);
            self.old += usize::from(!is_new);
            let mut record = Record::new(machine.chart(), tag, copy_of);
            // A forgotten `Copy` machine may be an older copy, in other states, so it appears again.
            if !is_new && !machine.is_copy() {
                record.has_appeared_in_output = true;
                record.is_finished = machine.is_finished();
                record.set_layers(machine.layers());
            }
            Box::new(record)
        })
    }

    fn sweep_if_due(&mut self) {
        if self.new < NEW_PER_SWEEP + NEW_PER_OLD * self.old {
            return;
        }
        (self.new, self.old) = (0, 0);
        let mut long_names = 0;
        self.by_instance.retain(|_, record| {
            if mem::take(&mut record.is_used) || record.tag.is_in_call {
                return true;
            }
            let name = record.name.as_ref().filter(|name| name.len() > NAME_BYTES);
            long_names += name.map_or(0, |name| name.len() + size_of::<Record>());
            name.is_some() && long_names <= LONG_NAMES_BYTES
        });
    }
}
