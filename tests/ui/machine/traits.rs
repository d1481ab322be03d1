//! Machines that do not repeat their trait's declarations.

use core::time::Duration;

use statechart_runtime::state_machine;

state_machine! { trait Style(power: &mut u8) { update(dt: Duration); } }

state_machine! { machine Timeless(power: &mut u8): Style { state Only; } }

state_machine! { machine Floating(power: &mut u8): Style { update(dt: f32); state Only; } }

state_machine! { machine Stronger(power: &mut u16): Style { update(dt: Duration); state Only; } }

state_machine! { machine Failing<T>(power: &mut u8): Style { update(dt: Duration); error: u8; state Only; } }

state_machine! { #[can_send] trait Asked { events: char; } }

state_machine! { machine Unasked: Asked { events: char; state Only; } }

state_machine! { machine Armed: Asked { new(reach: u8); state Only; } }

state_machine! { trait Timed(now: Duration) { clock now; events: char; } }

state_machine! { #[can_send] machine Stepped(now: Duration): Timed { events: char; state Only; } }

fn main() {}
