//! The firmware.

#![no_std]
#![no_main]

use statechart_motor::Motor;
use statechart_motor::board::Board;

#[cortex_m_rt::entry]
fn main() -> ! {
    // A static that the optimiser cannot take apart, so that the linker counts its RAM.
    static mut MOTOR: Motor = Motor::unstarted();
    let motor = core::hint::black_box(MOTOR);

    let (mut board, mut drive) = Board::start();
    loop {
        // The clock is read second, so that the brake's time to release counts from after its command came.
        let (command, now) = (board.command(), board.now());
        match command {
            Some(command) => board.report(motor.send(&mut drive, now, command)),
            None => board.report(motor.update(&mut drive, now)),
        }
    }
}
