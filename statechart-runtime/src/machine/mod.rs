//! What is the same for every machine. Generated code reaches it through `__private`.
//!
//! A state is a number here: 0 is the root, and the others follow in the order written.
//!
//! The type of a machine's context cannot be named, because its lifetimes may be hidden. So the
//! functions that drive a table take a closure, which calls one entry with the context.

#![allow(missing_docs)]

mod agenda;
mod asking;
mod carry;
mod crowd;
mod failure;
mod inner;
mod leaves;
mod limits;
mod list;
mod memory;
mod regions;
mod report;
mod shape;
mod stack;
mod table;
mod time;
mod timers;
mod visit;
mod walk;

pub use agenda::{Agenda, Deferred, Reply, Work};
pub use asking::{Asking, Verdict};
pub use carry::{CarriedEvery, Carry};
pub use crowd::{Group, update_each};
pub use failure::{Failure, note_failure};
pub use inner::{
    Called, CanBeInner, Halt, InnerError, NoError, NoEvents, NotInner, Origin, PanicWatch, Sealed,
    started, started_mut, without_error,
};
pub use leaves::{Id, Leaves};
pub use limits::{Keeping, Limit, age_deferred};
pub use list::List;
pub use memory::{Memory, Trail};
pub use regions::{
    Answer, Link, Phases, Reaction, RegionStep, Regions, Row, Search, Start, Taken, clone_event,
    peek_event, returned_event, select_rows, take_event,
};
#[cfg(feature = "async")]
pub use regions::{RegionSteps, RowCall};
pub use report::{
    DataOf, copied, core_duration, debug, first_error, missing, note_error, panic_on, parse_state,
    vacant,
};
pub use shape::{Kind, Node, Shape};
pub use stack::{Layer, Stack, find_from_top};
pub use table::{call_cell, call_constant_cell, call_constant_row, call_row, jump};
pub use time::{Nanos, StoredTime};
pub use timers::{After, DueOrder, Every, earliest, next_deadline};
pub use visit::Visit;
pub use walk::{Ascent, Descent, Descents, Path, Sweep};
