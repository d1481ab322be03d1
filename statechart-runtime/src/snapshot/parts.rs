//! The values in a record whose types are the user's.
//!
//! The code that reads a record is compiled once for a machine. All that depends on a state's types
//! is a line in one of the machine's `match`es, reached through a [`Part`].

use core::marker::PhantomData;

use serde::Deserializer;
use serde::de::DeserializeSeed;

use super::by_name::from_names;
use super::data_struct::StructSeed;
use super::fields::{LoadFields, Names, Table};
use super::run::{Locals, Run};
use super::{Load, OldData, Outlook, Primitive, StateSchema, Storage};

/// The schema says which a state has.
#[derive(Clone, Copy)]
pub enum Part {
    Datum(usize),
    /// All of [`OldData::Whole`].
    OldData,
    /// A kept local of the `run`.
    Local(usize),
    Machine,
    /// Of no record: a deferred event.
    Event(usize),
}

/// The parts of a record while they are being read.
pub struct Parts<M: Storage<R>, const R: usize> {
    pub state: usize,
    pub draft: M::Draft,
    pub outlook: Outlook,
}

impl<M: Storage<R>, const R: usize> Parts<M, R> {
    #[inline]
    pub fn schema(&self) -> &'static StateSchema {
        &M::SCHEMA.states[self.state]
    }
}

pub struct PartSeed<T>(pub T, pub Part);

impl<'de, M: Load<'de, R>, const R: usize> DeserializeSeed<'de> for PartSeed<&mut Parts<M, R>> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        match (self.1, &self.0.schema().old_data) {
            (Part::OldData, OldData::Fields([])) => super::ignore_value(from),
            (Part::OldData, OldData::Fields(names)) => {
                from_names(StructSeed(names, &mut Data::new(self.0)), from)
            }
            (part, _) => M::load_part(&mut self.0.draft, part, from, &mut self.0.outlook),
        }
    }
}

/// A state's data. It has the lifetime of [`Load`], so that its [`Table`] can use that trait.
pub struct Data<'a, 'de, M: Storage<R>, const R: usize>(&'a mut Parts<M, R>, PhantomData<&'de ()>);

impl<'a, M: Storage<R>, const R: usize> Data<'a, '_, M, R> {
    #[inline]
    pub fn new(parts: &'a mut Parts<M, R>) -> Self {
        Self(parts, PhantomData)
    }
}

impl<'de, M: Load<'de, R>, const R: usize> LoadFields<'de> for Data<'_, 'de, M, R> {
    #[inline]
    fn load_field<D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        M::load_part(
            &mut self.0.draft,
            Part::Datum(index),
            from,
            &mut self.0.outlook,
        )
    }
}

impl<'de, M: Load<'de, R>, const R: usize> Table for Data<'_, 'de, M, R> {
    #[inline]
    fn names(&self, index: usize) -> Option<Names> {
        Some(self.0.schema().data.get(index)?.names)
    }

    #[inline]
    fn primitive(&self, index: usize) -> Primitive {
        M::primitive(self.0.state, index)
    }

    #[inline]
    fn has(&self, index: usize) -> bool {
        M::has_datum(&self.0.draft, index)
    }
}

/// The second field stands in for a `run` that the state no longer has.
pub struct KeptLocals<'a, M: Storage<R>, const R: usize>(pub &'a mut Parts<M, R>, pub ());

impl<'de, M: Load<'de, R>, const R: usize> Locals<'de> for KeptLocals<'_, M, R> {
    fn run(&self) -> &dyn Run {
        M::run(&self.0.draft).unwrap_or(&self.1)
    }

    fn run_mut(&mut self) -> &mut dyn Run {
        M::run_mut(&mut self.0.draft).unwrap_or(&mut self.1)
    }

    fn load_local<D: Deserializer<'de>>(
        &mut self,
        index: usize,
        from: D,
        outlook: &mut Outlook,
    ) -> Result<(), D::Error> {
        M::load_part(&mut self.0.draft, Part::Local(index), from, outlook)
    }
}
