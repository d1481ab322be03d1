//! The firmware.

#![no_std]
#![no_main]

use statechart_microwave::{Microwave, board};

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut microwave = Microwave::unstarted();
    board::run(&mut |outputs, now, event| match event {
        Some(event) => _ = microwave.send(outputs, now, event),
        None => _ = microwave.update(outputs, now),
    })
}
