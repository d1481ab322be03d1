//! Errors, faults and panics in a machine.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]

mod failed_conditions;
mod faults;
mod on_error;
mod panics;
mod question_mark;

use test_support as support;
