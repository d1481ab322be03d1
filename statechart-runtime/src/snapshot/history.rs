//! Reading what the histories remember.

use serde::de::Error;

use super::configuration::Configuration;
use super::read::{self, Names, Reader, Source, refuse};
use super::{ROOT, Storage};
use crate::machine::Shape;

pub fn read_histories<'de, M: Storage<R>, S: Source<'de>, const R: usize>(
    machine: &mut M,
    map: &mut S,
) -> Result<(), S::Error> {
    let mut states = Configuration::EMPTY;
    let add = &mut |id, name: Option<&str>| add_to_history(machine, &mut states, id, name);
    map.nested(Histories::<S::Error>(|name| M::SCHEMA.history(name), add))
}

/// Takes the name of a state that a history remembers, or without one ends its list.
fn add_to_history<M: Storage<R>, E: Error, const R: usize>(
    machine: &mut M,
    states: &mut Configuration<M::State, R>,
    id: usize,
    name: Option<&str>,
) -> Result<(), E> {
    if const { M::SCHEMA.histories.is_empty() } {
        return Ok(());
    }
    let history = &M::SCHEMA.histories[id];
    if machine.history(id)[0] != ROOT {
        return read::twice(history.name);
    }
    let Some(name) = name else {
        machine.set_history(
            id,
            core::mem::replace(states, Configuration::EMPTY)
                .as_history(history.parent, history.deep),
        );
        return Ok(());
    };
    let state = M::SCHEMA.state::<M::State, E>(name)?;
    if state == history.parent || !M::State::contains(history.parent, state) {
        return refuse!(
            "the history `{}` cannot restore `{name}`, which is not inside its parent; move it back, or rename the history",
            history.name
        );
    }
    states.add(state)
}

type AddToHistory<'a, E> = &'a mut dyn FnMut(usize, Option<&str>) -> Result<(), E>;

/// The function finds a history by its name.
struct Histories<'a, E>(fn(&str) -> Option<usize>, AddToHistory<'a, E>);

impl<'de, E: Error> Reader<'de> for Histories<'_, E> {
    type Value = ();
    const WHAT: &'static str = "histories";

    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let Self(find, add) = self;
        while let Some(id) = map.next_text(|name| Ok(find(name)))? {
            let mut add = |name: Option<&str>| id.map_or(Ok(()), |id| add(id, name));
            map.nested(Names(&mut |name| add(Some(name))))?;
            add(None).map_err(S::Error::custom)?;
        }
        Ok(())
    }
}
