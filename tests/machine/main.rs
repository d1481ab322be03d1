//! `state_machine!`, through the public API.

#[macro_use]
mod support;

mod api;
mod contexts;
mod corners;
mod crowd;
mod data;
mod dispatch;
mod done;
mod errors;
mod events;
mod faults;
mod footprint;
mod generated;
mod history;
mod large;
mod panics;
mod regions;
mod run;
mod stack;
mod targets;
mod timers;
mod updates;
