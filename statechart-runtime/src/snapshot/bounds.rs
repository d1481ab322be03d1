//! What a save needs of an inner machine or a named sequence, with messages of ours. serde's own
//! recommend a derive, which the macros refuse, and rustc would report each supertrait too.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::run::load_sequence;
use super::{LoadRun, Outlook, Run};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is inside something with `#[snapshot]`, so it needs that attribute too",
    label = "put `#[snapshot]` on this machine or named sequence",
    note = "one that is generic can be saved only if its type arguments can"
)]
pub trait SavedInside {
    fn save<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> SavedInside for T {
    #[inline]
    fn save<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize(serializer)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be loaded",
    note = "put `#[snapshot]` on the inner machine, and give the types of its data serde's traits"
)]
pub trait LoadedMachine<'de>: Deserialize<'de> {}

#[diagnostic::do_not_recommend]
impl<'de, T: Deserialize<'de>> LoadedMachine<'de> for T {}

/// A named sequence that a `run!` has stored, and that shares the fate of what runs it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be loaded",
    note = "put `#[snapshot]` on the named sequence, and give the types of its kept locals serde's traits"
)]
pub trait LoadedSequence<'de>: Sized {
    fn load<D: Deserializer<'de>>(
        slot: &mut Option<Self>,
        from: D,
        outlook: &mut Outlook,
    ) -> Result<(), D::Error>;
    fn visit_runs(&mut self, visit: &mut dyn FnMut(&mut dyn Run));
}

#[diagnostic::do_not_recommend]
impl<'de, T: LoadRun<'de>> LoadedSequence<'de> for T {
    fn load<D: Deserializer<'de>>(
        slot: &mut Option<Self>,
        from: D,
        outlook: &mut Outlook,
    ) -> Result<(), D::Error> {
        load_sequence(from, outlook).map(|(run, _)| *slot = Some(run))
    }

    fn visit_runs(&mut self, visit: &mut dyn FnMut(&mut dyn Run)) {
        self.each_run(visit);
    }
}
