//! The tables and drivers that come to a rule: for an event, for an update, and to run to completion.

pub mod awaiting;
pub mod branches;
pub mod calls;
pub mod cells;
pub mod rows;
pub mod settle;
pub mod time;
pub mod transitions;
pub mod update;
