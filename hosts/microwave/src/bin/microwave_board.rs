//! The firmware with no controller, whose size the others have in common.

#![no_std]
#![no_main]

#[cortex_m_rt::entry]
fn main() -> ! {
    statechart_microwave::board::run(&mut |_, _, _| {})
}
