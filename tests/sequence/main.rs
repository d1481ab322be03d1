//! `sequence!` and the task list, through the public API.

mod allocation;
mod carry;
mod cleanup;
mod control;
mod cutscene;
mod errors;
mod generated;
mod locals;
mod named;
mod results;
mod strict;
mod support;
mod tasks;
mod values;
mod waits;

// Where the example looks for it.
use cutscene::stage;
