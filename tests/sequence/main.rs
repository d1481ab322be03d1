//! `sequence!` and the task list, through the public API.

mod carry;
mod cleanup;
mod control;
mod generated;
mod locals;
mod support;
mod tasks;
mod values;
mod waits;
