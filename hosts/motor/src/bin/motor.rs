//! The firmware.

#![no_std]
#![no_main]

use statechart_motor::Motor;
use statechart_motor::board::Board;
use statechart_runtime::traits::Machine;

#[cortex_m_rt::entry]
fn main() -> ! {
    // A static that the optimiser cannot take apart, so that the linker counts its RAM.
    static mut MOTOR: Motor = Motor::unstarted();
    let motor = core::hint::black_box(MOTOR);

    let (mut board, mut drive) = Board::start();
    loop {
        let dt = board.lap();
        board.report(motor.update(&mut drive, dt));
        if let Some(command) = board.command() {
            // So that the brake gets its whole time to release, counted from this command.
            motor.advance(board.lap());
            board.report(motor.send(&mut drive, command));
        }
    }
}
