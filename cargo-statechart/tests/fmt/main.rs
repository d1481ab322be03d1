//! `cargo statechart fmt`, run as a user runs it.

mod files;
mod refusals;
mod repository;
mod scramble;
mod style;
mod support;
mod tokens;
