//! Writing a machine.

use core::marker::PhantomData;

use serde::{Serialize, Serializer};

use super::by_name::ByName;
use super::limit::SavedLimit;
use super::read::Word;
use super::record::{Record, Stale, name_if_any};
use super::{Memories, ROOT, Save, Status, write};
use crate::machine::{Expiry, Shape};

pub fn save<M: Save<R>, S: Serializer, const R: usize>(
    machine: &M,
    top: &M::Layer,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let leaves = M::leaves(top);
    let leaf = leaves.leaf(0);
    // A panic can come before a record has been built.
    let is_built =
        |state: usize| !M::SCHEMA.states[state].has_record || machine.is_filled(state == ROOT);
    let status = if leaves.is_unstarted() {
        Status::Unstarted
    } else if leaves.is_running() {
        Status::Running
    } else if M::State::is_end(leaf) && is_built(ROOT) && is_built(leaf) {
        Status::Finished
    } else {
        Status::Stopped
    };
    let is_active = matches!(status, Status::Running | Status::Finished);
    let layers = || {
        let all = (0..).map_while(|index| Some((index, machine.layer(index)?)));
        all.filter_map(|(index, layer)| {
            let above = machine.layer(index + 1);
            let is_saved = status == Status::Running || is_active && above.is_none();
            is_saved.then_some(Layer {
                machine,
                layer,
                above,
            })
        })
    };
    let histories = || {
        let all = M::SCHEMA.histories.iter().enumerate();
        all.filter_map(|(id, history)| {
            let states = machine.history(id);
            let names = move || states.into_iter().filter_map(name_if_any::<M::State>);
            Some((history.name, write::list(names)?))
        })
    };
    let root = Record {
        machine,
        layer: top,
        state: ROOT,
    };
    let root = (is_active || machine.is_filled(true)).then_some(root);
    let needs_version_2 = root.is_some() && M::SCHEMA.states[ROOT].needs_version_2
        || layers().any(|it| it.needs_version_2());
    let is_running = status == Status::Running;
    let offers = machine.offers(M::floor(top)).filter(|_| is_running);
    let done_next = write::list(|| {
        let states = 0..M::SCHEMA.states.len();
        states
            .filter(|&state| is_running && machine.is_done_next(state))
            .map(|state| name_if_any::<M::State>(state).unwrap_or(""))
    });
    let version = if offers.is_some() || done_next.is_some() {
        3
    } else {
        1 + u64::from(needs_version_2)
    };
    write::entries! {
        serializer,
        version: Some(version),
        status: Some(status.word()),
        last: name_if_any::<M::State>(leaf).filter(|_| status == Status::Stopped),
        root: root,
        layers: write::list(layers),
        history: write::map(histories),
        offers: offers,
        done_next: done_next,
    }
}

struct Layer<'a, M: Save<R>, const R: usize> {
    machine: &'a M,
    layer: &'a M::Layer,
    above: Option<&'a M::Layer>,
}

impl<M: Save<R>, const R: usize> Layer<'_, M, R> {
    fn needs_version_2(&self) -> bool {
        let mut states = M::leaves(self.layer).outermost_first();
        states.any(|state| M::SCHEMA.states[state].needs_version_2) || self.has_limits()
    }

    /// The layer's own deferred events.
    fn deferred(&self) -> impl Iterator<Item = (&M::Event, Expiry)> {
        let own = M::floor(self.layer)..self.above.map_or(usize::MAX, M::floor);
        own.map_while(|index| self.machine.deferred(index))
    }

    fn limits(&self) -> impl Iterator<Item = SavedLimit> {
        self.deferred().map(|(_, expiry)| SavedLimit(expiry.into()))
    }

    fn has_limits(&self) -> bool {
        self.limits().any(|limit| limit.0.is_some())
    }
}

impl<M: Save<R>, const R: usize> Serialize for Layer<'_, M, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            machine,
            layer,
            above,
        } = *self;
        let leaves = M::leaves(layer);
        let name = M::State::name_of;
        let states = || {
            let record = move |state| {
                (
                    name(state),
                    Record {
                        machine,
                        layer,
                        state,
                    },
                )
            };
            leaves.outermost_first().map(record)
        };
        let events = || self.deferred().map(|(event, _)| ByName(event));
        let dones = || (0..).map_while(|index| M::pending_done(layer, index).map(name));
        let inactive = || {
            let states = (1..M::SCHEMA.states.len()).filter(|&state| !leaves.is_active(state));
            states.filter_map(|state| {
                let memories = M::memories(layer, state);
                let stale = Stale::<M::State>(memories, PhantomData);
                (memories != Memories::default()).then_some((name(state), stale))
            })
        };
        write::entries! {
            serializer,
            states: write::map(states),
            deferred: write::list(events),
            limits: write::list(|| self.limits()).filter(|_| self.has_limits()),
            done: write::list(dones).filter(|_| above.is_some()),
            inactive: write::map(inactive),
        }
    }
}
