//! The firmware with no controller: what the other two have in common.

#![no_std]
#![no_main]

use core::hint::black_box;

use statechart_motor::board::Board;

#[cortex_m_rt::entry]
fn main() -> ! {
    let (mut board, _) = Board::start();
    loop {
        black_box((board.now(), board.command()));
    }
}
