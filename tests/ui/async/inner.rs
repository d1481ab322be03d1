//! An async machine cannot be an inner machine.

use statechart_runtime::state_machine;

state_machine! { async machine Waiting { state Idle; } }
state_machine! { machine Plain { state Idle; } }
state_machine! { machine Outer { state Only { machine waiting: Waiting; } } }

fn main() {}
