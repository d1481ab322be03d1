//! What is the same for every machine. Generated code reaches it through `__private`.
//!
//! A state is a number here: 0 is the root, and the others follow in the order written.
//!
//! The type of a machine's context cannot be named, because its lifetimes may be hidden. So the
//! functions that drive a table take a closure, which calls one entry with the context.
//!
//! What runs in every call has no iterator, closure or `?`, since a debug build makes a call of each.

#![allow(missing_docs)]

mod agenda;
mod arguments;
mod can_send;
mod crowd;
mod declarations;
mod deferred;
mod derives;
mod failure;
mod inner;
mod leaves;
mod list;
mod memory;
mod on_drop;
mod piece;
mod queries;
mod regions;
mod reply;
mod shape;
mod stack;
mod state_set;
mod table;
mod time;
mod timers;
mod unseen;
mod visit;
mod walk;

pub use agenda::{Agenda, STEP_LIMIT, TOO_MANY_STEPS, Work, queue_full};
pub use arguments::{AnyDt, OtherDt, action_value, checked_dt, copied};
pub use can_send::{Asking, Verdict};
pub use crowd::{Group, update_each};
pub use declarations::*;
pub use deferred::{Deferred, Expiry, NoDeferred, Room, StoredExpiry};
pub use derives::*;
pub use failure::{
    Failure, NoOnErrorRule, first_error, missing, note_error, note_failure, panic_on, unfailing,
    vacant,
};
pub use inner::{
    Called, Facts, Halt, HasFacts, InnerError, NoError, NoEvents, NotAsked, NotInner, Notice,
    Origin, PanicWatch, Sealed, asked, called, facts, started, started_mut, without_error,
};
pub use leaves::{Id, Leaves};
pub use list::List;
pub use memory::{Memory, Trail};
pub use on_drop::OnDrop;
pub use piece::{Cuts, Lap, Onset, Piece};
pub use queries::{DataOf, debug, parse_state};
pub use regions::{
    Link, Phases, Reaction, RegionStep, RegionSteps, Regions, Row, RowCall, Search, Start, Taken,
    clone_event, peek_event, returned_event, select_rows, take_event,
};
pub use reply::{Answer, Reply};
pub use shape::{Kind, Node, Shape};
pub use stack::{Layer, Stack, find_from_top};
pub use state_set::StateSet;
pub use table::{call_cell, call_constant_cell, call_constant_row, call_row, jump};
pub use time::{Nanos, Reading};
pub use timers::{After, Count, DueOrder, Every};
pub use unseen::Unseen;
pub use visit::Visit;
pub use walk::{Ascent, Descent, Descents, Path, Sweep};
