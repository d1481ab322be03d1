//! What is the same for every machine. Generated code reaches it through `__private`.
//!
//! A state is a number here: 0 is the root, and the others follow in the order written.
//!
//! The type of a machine's context cannot be named, because its lifetimes may be hidden. So the
//! functions that drive a table take a closure, which calls one entry with the context.

#![allow(missing_docs)]

mod agenda;
mod crowd;
mod leaves;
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
pub use crowd::{Group, update_each};
pub use leaves::{Id, Leaves};
pub use list::List;
pub use memory::{Memory, Trail};
pub use regions::{
    Answer, Link, Phases, Reaction, Regions, Row, Start, clone_event, peek_event, step_regions,
    take_event,
};
#[cfg(feature = "async")]
pub use regions::{RegionSteps, RowCall};
pub use report::{
    DataOf, copied, debug, first_error, missing, note_error, panic_on, parse_state, vacant,
};
pub use shape::{Kind, Node, Shape};
pub use stack::{Layer, Stack, find_from_top};
pub use table::{call_cell, call_row, jump};
pub use time::StoredTime;
pub use timers::{After, DueOrder, Every, earliest, next_deadline};
pub use visit::Visit;
pub use walk::{Ascent, Descent, Descents, Sweep};
