//! The progress of a `run` or a named sequence in a save.
//!
//! The body, and each branch of an `all!` or a `race!`, is a **thread**. A save says where one
//! stands by a **mark**: twice the number of a token in the outline, and one more for a `step!` that is done.

mod load;
mod old;
mod outline;
mod place;

use core::fmt;

use serde::{Deserializer, Serializer};

pub(super) use load::{Locals, Owner, read_run};
pub use load::{load_run, load_sequence};
pub use old::restore_lateness;
pub(super) use place::abandon;

use super::fields::{self, Names, Table};
use super::read::LONGEST_LENT_TEXT;
use super::words::{RunKey, ThreadKey};
use super::write::{self, Key, Own, OwnValues, Sink, Value};
use super::{Outlook, Part, Primitive};
use crate::machine::Nanos;

/// The mark of a body that has ended.
const ENDED: u32 = 1;

pub struct RunSchema {
    pub outline: &'static str,
    /// What formats 1 and 2 hold in its place.
    pub old_shape: &'static str,
    /// The body comes first.
    pub threads: &'static [ThreadSchema],
    pub locals: &'static [LocalSchema],
    /// Each name and alias of a wait of the body, with the number of its token.
    pub names: &'static [(&'static str, u32)],
}

pub struct ThreadSchema {
    /// The mark of each position from 1 on. The last is that of having ended.
    pub marks: &'static [u32],
    /// The thread that a branch is in, and its position while the branch runs.
    pub parent: (usize, usize),
}

pub struct LocalSchema {
    /// Locals that no wait keeps together may have one name.
    pub names: Names,
    /// Its key in formats 1 and 2.
    pub old_key: &'static str,
    /// The ranges of the body's positions at which it may have a value.
    pub positions: &'static [(usize, usize)],
    /// Whether it is kept for its `_`, so that no code would miss it.
    pub is_guard: bool,
}

/// Where a thread stands, and the counters of its wait.
#[derive(Clone, Copy)]
pub struct Thread {
    pub position: usize,
    pub frames: u32,
    pub left: Nanos,
    pub total: Nanos,
    /// Of a body with `#[carry_time]`: the time that has passed, and that its waits are yet to count.
    pub owed: Nanos,
}

impl Thread {
    pub const UNSTARTED: Self = Self {
        position: 0,
        frames: 0,
        left: Nanos::ZERO,
        total: Nanos::ZERO,
        owed: Nanos::ZERO,
    };
}

/// The struct of a `run` or of a named sequence.
pub trait Run {
    fn schema(&self) -> &'static RunSchema;

    fn thread(&self, _index: usize) -> Thread {
        Thread::UNSTARTED
    }

    fn set_thread(&mut self, _index: usize, _thread: Thread) {}

    /// Whether the kept local has a value, and its type.
    fn local(&self, _index: usize) -> (bool, Primitive) {
        (false, Primitive::Other)
    }

    fn clear(&mut self, _index: usize) {}

    /// Whether the fields show a place where the run can be.
    fn is_consistent(&self) -> bool {
        true
    }
}

/// The `run` of a state that has none.
impl Run for () {
    fn schema(&self) -> &'static RunSchema {
        &RunSchema {
            outline: "-",
            old_shape: "-",
            threads: &[ThreadSchema {
                marks: &[ENDED],
                parent: (0, 0),
            }],
            locals: &[],
            names: &[],
        }
    }
}

pub trait SaveRun: Run {
    fn save_local<S: Serializer>(&self, index: usize, serializer: S) -> Result<S::Ok, S::Error>;
}

pub trait LoadRun<'de>: Run + Sized {
    const NAME: &'static str;
    const NOT_STARTED: Self;

    /// Visits this run, and the sequences that it stores at any depth.
    fn each_run(&mut self, visit: &mut dyn FnMut(&mut dyn Run));

    fn load_local<D: Deserializer<'de>>(
        &mut self,
        index: usize,
        from: D,
        outlook: &mut Outlook,
    ) -> Result<(), D::Error>;
}

pub fn has_ended(run: &dyn Run) -> bool {
    mark(run, 0) == Some(ENDED)
}

/// `None` for a thread that has not started.
fn mark(run: &dyn Run, thread: usize) -> Option<u32> {
    run.schema().threads[thread]
        .marks
        .get(run.thread(thread).position.checked_sub(1)?)
        .copied()
}

/// Whether the thread is the body, or a branch of a wait that is under way.
fn is_active(run: &dyn Run, thread: usize) -> bool {
    let (parent, position) = run.schema().threads[thread].parent;
    thread == 0 || run.thread(parent).position == position && is_active(run, parent)
}

/// Writes a named sequence, for its `Serialize`.
pub fn save_run<T: SaveRun, S: Serializer>(run: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let own = Own {
        layer: 0,
        state: 0,
        part: Part::Machine,
    };
    let list = |list: &mut Sink<'_>| write(list, run, own);
    let map = |map: &mut Sink<'_>, packs| match packs {
        true => map.put(RunKey::Packed, Value::Packed(&list)),
        false => map.put(RunKey::Readable, Value::List(&list)),
    };
    write::save(&Sequence(run), &map, serializer)
}

/// A named sequence by itself.
struct Sequence<T>(T);

impl<T: SaveRun> OwnValues for Sequence<&T> {
    fn save<S: Serializer>(&self, own: Own, serializer: S) -> Result<S::Ok, S::Error> {
        super::save_local(self.0, own.part, serializer)
    }
}

/// A list, since each part is needed to read the next, and a format may reorder a map.
pub(super) fn write(list: &mut Sink<'_>, run: &dyn Run, own: Own) -> fmt::Result {
    let schema = run.schema();
    let started =
        || (0..schema.threads.len()).filter_map(|thread| Some((thread, mark(run, thread)?)));
    let active = || started().filter(|&(thread, _)| is_active(run, thread));
    list.put(
        Key::Item,
        Value::List(&|marks| {
            active().try_for_each(|(_, mark)| marks.put(Key::Item, Value::U32(mark)))
        }),
    )?;
    if list.is_packed {
        list.put(
            Key::Item,
            Value::Bool(schema.outline.len() > LONGEST_LENT_TEXT),
        )?;
    }
    list.put(Key::Item, Value::Text(schema.outline))?;
    // The threads that are not active are saved only to make a loaded machine `==` to its original.
    list.put(
        Key::Item,
        Value::List(&|threads| {
            started().try_for_each(|(thread, mark)| {
                threads.put(
                    Key::Item,
                    Value::Map(&|map| write_thread(map, mark, run.thread(thread))),
                )
            })
        }),
    )?;
    list.put(
        Key::Item,
        Value::Map(&|map| fields::write(map, &run, own, Part::Local)),
    )?;
    fields::write_nones(list, Key::Item, &run, own, Part::Local)
}

fn write_thread(map: &mut Sink<'_>, mark: u32, thread: Thread) -> fmt::Result {
    let time = |time: Nanos| (time.0 > 0).then_some(Value::Time(time));
    map.put(ThreadKey::At, Value::U32(mark))?;
    map.put_some(
        ThreadKey::Frames,
        (thread.frames > 0).then_some(Value::U32(thread.frames)),
    )?;
    map.put_some(ThreadKey::Left, time(thread.left))?;
    map.put_some(ThreadKey::Total, time(thread.total))?;
    map.put_some(ThreadKey::Owed, time(thread.owed))
}

impl Table for &dyn Run {
    fn names(&self, index: usize) -> Option<Names> {
        Some(self.schema().locals.get(index)?.names)
    }

    fn primitive(&self, index: usize) -> Primitive {
        self.local(index).1
    }

    fn has(&self, index: usize) -> bool {
        self.local(index).0
    }
}
