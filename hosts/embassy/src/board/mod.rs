//! An STM32F401 at its reset clock of 16 MHz, standing in for a HAL crate so that the firmware
//! links with little else in it. It has been linked, and never run on a chip.
//!
//! PA0 is the button, PA4 a fan and PA5 the error lamp. PA8 and PA9 are the bus's clock and data.

mod bus;
mod time;

use core::convert::Infallible;

use embassy_time::Timer;
use embedded_hal::digital::ErrorType;
use embedded_hal_async::digital::Wait;
use embedded_hal_async::i2c::I2c;
use panic_halt as _;

use crate::{Button, Report};

const BUTTON: Pin = Pin(0);
const FAN: Pin = Pin(4);
const LAMP: Pin = Pin(5);
const CLOCK: Pin = Pin(8);
const DATA: Pin = Pin(9);

#[derive(Clone, Copy)]
struct Register(usize);

const RCC_AHB1ENR: Register = Register(0x4002_3830);
const GPIOA_MODER: Register = Register(0x4002_0000);
const GPIOA_OTYPER: Register = Register(0x4002_0004);
const GPIOA_PUPDR: Register = Register(0x4002_000c);
const GPIOA_IDR: Register = Register(0x4002_0010);
const GPIOA_BSRR: Register = Register(0x4002_0018);
const SYST_CSR: Register = Register(0xe000_e010);
const SYST_RVR: Register = Register(0xe000_e014);
const SYST_CVR: Register = Register(0xe000_e018);

impl Register {
    fn read(self) -> u32 {
        // SAFETY: only the constants above exist, and each is a register of this chip.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    fn write(self, value: u32) {
        // SAFETY: as for `read`; none of them gives access to memory.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }

    fn set(self, bits: u32) {
        self.write(self.read() | bits);
    }
}

/// Sets the chip up.
pub fn start() -> (impl I2c, Button<impl Wait<Error = Infallible>>) {
    RCC_AHB1ENR.set(1);
    // The port answers only some cycles after its clock is on.
    RCC_AHB1ENR.read();
    for pin in [BUTTON, CLOCK, DATA] {
        GPIOA_PUPDR.set(1 << (2 * pin.0));
    }
    for open_drain in [CLOCK, DATA] {
        open_drain.set(true);
        GPIOA_OTYPER.set(1 << open_drain.0);
    }
    for output in [FAN, LAMP, CLOCK, DATA] {
        GPIOA_MODER.set(1 << (2 * output.0));
    }
    // An interrupt each millisecond.
    SYST_RVR.write(16_000 - 1);
    SYST_CVR.write(0);
    SYST_CSR.write(0b111);
    (bus::Bus, Button::new(BUTTON))
}

/// Runs the fan while the air is hot or damp, and lights the lamp while the sensor is broken.
pub fn show(report: Report) {
    FAN.set(
        matches!(report, Report::Reading(air) if air.temperature > 3000 || air.humidity > 7000),
    );
    LAMP.set(report == Report::Broken);
}

/// A pin of port A.
#[derive(Clone, Copy)]
struct Pin(u32);

impl Pin {
    fn set(self, is_high: bool) {
        GPIOA_BSRR.write(1 << (self.0 + if is_high { 0 } else { 16 }));
    }

    fn is_high(self) -> bool {
        GPIOA_IDR.read() & 1 << self.0 != 0
    }

    async fn reaches(self, is_high: bool) -> Result<(), Infallible> {
        while self.is_high() != is_high {
            Timer::after_millis(1).await;
        }
        Ok(())
    }
}

impl ErrorType for Pin {
    type Error = Infallible;
}

impl Wait for Pin {
    async fn wait_for_high(&mut self) -> Result<(), Infallible> {
        self.reaches(true).await
    }

    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        self.reaches(false).await
    }

    async fn wait_for_rising_edge(&mut self) -> Result<(), Infallible> {
        self.reaches(false).await?;
        self.reaches(true).await
    }

    async fn wait_for_falling_edge(&mut self) -> Result<(), Infallible> {
        self.reaches(true).await?;
        self.reaches(false).await
    }

    async fn wait_for_any_edge(&mut self) -> Result<(), Infallible> {
        self.reaches(!self.is_high()).await
    }
}
