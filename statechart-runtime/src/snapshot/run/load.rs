//! Reading a `run` or a named sequence, whose body may have been edited since.

use core::fmt;
use core::marker::PhantomData;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error};

use super::place::read_place;
use super::{LoadRun, LocalSchema, Run, Sequence, old};
use crate::snapshot::fields::{self, FieldsReader, LoadFields, Name, Names, Table};
use crate::snapshot::read::{self, Nested, Packed, Reader, Source, refuse};
use crate::snapshot::words::{RunKey, Word};
use crate::snapshot::{Outlook, Primitive};

/// Reads a named sequence by itself, for its `Deserialize`.
pub fn load_run<'de, T: LoadRun<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let (run, is_old) = load_sequence(from, &mut Outlook::NoWayOut)?;
    Ok(old::restore_lateness(run, is_old))
}

/// Also says whether it is of format 1 or 2.
pub fn load_sequence<'de, T: LoadRun<'de>, D: Deserializer<'de>>(
    from: D,
    outlook: &mut Outlook,
) -> Result<(T, bool), D::Error> {
    let mut run = Sequence(T::NOT_STARTED);
    let is_old = Nested(RunReader {
        owner: Owner::Sequence(T::NAME),
        run: &mut run,
        outlook,
    })
    .deserialize(from)?;
    Ok((run.0, is_old))
}

/// A run whose locals can be read. All the `run`s of a machine share one such type, and so one reader.
pub trait Locals<'de> {
    fn run(&self) -> &dyn Run;
    fn run_mut(&mut self) -> &mut dyn Run;
    fn load_local<D: Deserializer<'de>>(
        &mut self,
        index: usize,
        from: D,
        outlook: &mut Outlook,
    ) -> Result<(), D::Error>;
}

impl<'de> Locals<'de> for () {
    fn run(&self) -> &dyn Run {
        self
    }

    fn run_mut(&mut self) -> &mut dyn Run {
        self
    }

    fn load_local<D: Deserializer<'de>>(
        &mut self,
        _: usize,
        _: D,
        _: &mut Outlook,
    ) -> Result<(), D::Error> {
        Ok(())
    }
}

impl<'de, T: LoadRun<'de>> Locals<'de> for Sequence<T> {
    fn run(&self) -> &dyn Run {
        &self.0
    }

    fn run_mut(&mut self) -> &mut dyn Run {
        &mut self.0
    }

    fn load_local<D: Deserializer<'de>>(
        &mut self,
        index: usize,
        from: D,
        outlook: &mut Outlook,
    ) -> Result<(), D::Error> {
        self.0.load_local(index, from, outlook)
    }
}

/// Whose waits a save holds.
#[derive(Clone, Copy)]
pub enum Owner {
    State(&'static str),
    Sequence(&'static str),
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(state) => write!(f, "the `run` of `{state}`"),
            Self::Sequence(name) => write!(f, "the sequence `{name}`"),
        }
    }
}

impl Owner {
    pub(super) fn impossible<T, E: Error>(self) -> Result<T, E> {
        refuse!("{self} cannot be where the save has it")
    }

    /// Checks a run, all of which has been read.
    pub(super) fn finish<E: Error>(
        self,
        run: &mut dyn Run,
        is_edited: bool,
        outlook: &mut Outlook,
    ) -> Result<(), E> {
        if *outlook == Outlook::Stuck {
            return Ok(());
        } else if !is_edited {
            return if run.is_consistent() {
                Ok(())
            } else {
                self.impossible()
            };
        }
        let locals = run.schema().locals;
        (0..locals.len()).for_each(|index| {
            if !is_kept(run, &locals[index]) {
                run.clear(index);
            }
        });
        let is_whole = run.is_consistent();
        let is_new = |&(index, local): &(usize, &LocalSchema)| {
            is_kept(run, local) && !run.local(index).0 && (local.is_guard || !is_whole)
        };
        match locals.iter().enumerate().find(is_new) {
            Some((_, local)) if local.names[0].0.starts_with("for ") => outlook.give_up(format_args!(
                "the saved wait of {self} is now in a `for`, and the save has no count for it; keep the wait outside"
            )),
            Some((_, LocalSchema { old_key, .. })) => outlook.give_up(format_args!(
                "{self} now keeps `{old_key}` across the saved wait, and the save has no value for it; if that is a new name \
                 keep the old one, and otherwise make it state data"
            )),
            None if is_whole => Ok(()),
            None => self.impossible(),
        }
    }
}

fn is_kept(run: &dyn Run, local: &LocalSchema) -> bool {
    let position = run.thread(0).position;
    local
        .positions
        .iter()
        .any(|&(first, last)| (first..=last).contains(&position))
}

pub struct RunReader<'a, L> {
    pub owner: Owner,
    pub run: &'a mut L,
    pub outlook: &'a mut Outlook,
}

/// A state's record has the list of format 3 with no map around it.
pub fn read_run<'de, S: Source<'de>>(
    owner: Owner,
    run: &mut impl Locals<'de>,
    outlook: &mut Outlook,
    is_old: bool,
    record: &mut S,
) -> Result<(), S::Error> {
    let mut reader = RunReader {
        owner,
        run,
        outlook,
    };
    if !S::IS_PACKED && is_old {
        record.nested(reader).map(drop)
    } else {
        record.nested(Progress(&mut reader, PhantomData))
    }
}

/// Reads a map whose first key tells its format.
impl<'de, L: Locals<'de>> Reader<'de> for RunReader<'_, L> {
    /// Whether that is 1 or 2.
    type Value = bool;
    const WHAT: &'static str = RunKey::WHAT;

    fn read<S: Source<'de>>(mut self, map: &mut S) -> Result<bool, S::Error> {
        let mut seen = 0;
        let first = map.next_key(&mut seen)?;
        let owner = self.owner;
        match first {
            Some(RunKey::Readable) => map.nested(Progress(&mut self, PhantomData))?,
            Some(RunKey::Packed) => map.seeded(Packed(Progress(&mut self, PhantomData)))?,
            _ => return old::read(self, first, seen, map).map(|()| true),
        }
        map.next_key::<RunKey>(&mut seen)?
            .map_or(Ok(false), |_| owner.impossible())
    }
}

/// The list of format 3.
struct Progress<'a, 'r, 'de, L>(&'a mut RunReader<'r, L>, PhantomData<&'de ()>);

impl<'de, L: Locals<'de>> Reader<'de> for Progress<'_, '_, 'de, L> {
    type Value = ();
    const WHAT: &'static str = RunKey::WHAT;
    const IS_LIST: bool = true;

    fn read<S: Source<'de>>(mut self, list: &mut S) -> Result<(), S::Error> {
        let owner = self.0.owner;
        let is_edited = read_place(owner, self.0.run.run_mut(), self.0.outlook, list)?;
        list.nested(FieldsReader {
            fields: &mut self,
            lost: &mut None,
        })?;
        if !S::IS_PACKED {
            list.next_nested(read::Names::<S::Error>(&mut |name| {
                fields::read_none(&mut self, name, &mut None);
                Ok(())
            }))?;
        }
        owner.finish(self.0.run.run_mut(), is_edited, self.0.outlook)
    }
}

impl<'de, L: Locals<'de>> LoadFields<'de> for Progress<'_, '_, 'de, L> {
    fn load_field<D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        self.0.run.load_local(index, from, self.0.outlook)
    }
}

impl<'de, L: Locals<'de>> Table for Progress<'_, '_, 'de, L> {
    fn names(&self, index: usize) -> Option<Names> {
        self.0.run.run().names(index)
    }

    fn primitive(&self, index: usize) -> Primitive {
        self.0.run.run().local(index).1
    }

    fn has(&self, index: usize) -> bool {
        self.0.run.run().local(index).0
    }

    fn find(&self, name: Name<'_>) -> Option<usize> {
        find_local(self.0.run.run(), name)
    }
}

/// The local of that name which is kept where the run stands. Any other at least knows the value's type.
fn find_local(run: &dyn Run, name: Name<'_>) -> Option<usize> {
    let locals = run.schema().locals;
    let mut named = (0..locals.len()).filter(|&index| name.is_among(locals[index].names));
    named
        .clone()
        .find(|&index| is_kept(run, &locals[index]))
        .or_else(|| named.next())
}
