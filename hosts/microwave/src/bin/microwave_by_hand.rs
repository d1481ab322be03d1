//! The firmware with the hand-written controller.

#![no_std]
#![no_main]

use statechart_microwave::{board, by_hand::Microwave};

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut microwave = Microwave::default();
    board::run(&mut |outputs, now, event| match event {
        Some(event) => microwave.send(outputs, now, event),
        None => microwave.update(outputs, now),
    })
}
