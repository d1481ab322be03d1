//! A machine's states, data, transitions and generated API.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]

mod allocation;
mod always_at_start;
mod api;
mod back;
mod contexts;
mod corners;
mod crowd;
mod data;
mod done;
mod footprint;
mod generated;
mod history;
mod large;
mod let_conditions;
mod regions;
mod remedies;
mod run;
mod stack;
mod take_in_goto;
mod targets;
mod updates;

use test_support as support;
