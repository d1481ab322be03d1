//! An STM32F401 at its reset clock of 16 MHz, standing in for a HAL crate so that the firmware
//! links with little else in it. It has been linked, and never run on a chip.
//!
//! PA0 is high while the isolated I/O has power; without it every pin fails. PA1 is the emergency
//! stop, PA3 the serial input, PA4 the overload signal, PA5 the error lamp, PA6 the PWM, PA7 the brake.

use embedded_hal::{digital, pwm};
use panic_halt as _;

use crate::{Drive, Micros, MotorEvent, Pins};

#[derive(Clone, Copy)]
struct Register(usize);

const RCC_AHB1ENR: Register = Register(0x4002_3830);
const RCC_APB1ENR: Register = Register(0x4002_3840);
const GPIOA_MODER: Register = Register(0x4002_0000);
const GPIOA_PUPDR: Register = Register(0x4002_000c);
const GPIOA_IDR: Register = Register(0x4002_0010);
const GPIOA_BSRR: Register = Register(0x4002_0018);
const GPIOA_AFRL: Register = Register(0x4002_0020);
const TIM2_CR1: Register = Register(0x4000_0000);
const TIM2_EGR: Register = Register(0x4000_0014);
const TIM2_CNT: Register = Register(0x4000_0024);
const TIM2_PSC: Register = Register(0x4000_0028);
const TIM3_CR1: Register = Register(0x4000_0400);
const TIM3_EGR: Register = Register(0x4000_0414);
const TIM3_CCMR1: Register = Register(0x4000_0418);
const TIM3_CCER: Register = Register(0x4000_0420);
const TIM3_ARR: Register = Register(0x4000_042c);
const TIM3_CCR1: Register = Register(0x4000_0434);
const USART2_SR: Register = Register(0x4000_4400);
const USART2_DR: Register = Register(0x4000_4404);
const USART2_BRR: Register = Register(0x4000_4408);
const USART2_CR1: Register = Register(0x4000_440c);

/// 20 kHz.
const PWM_PERIOD: u16 = 800;

const PULL_UP: u32 = 0b01;
const PULL_DOWN: u32 = 0b10;
const PWM_MODE_1: u32 = 0b110 << 4;
/// A new duty waits for the next period, so that no pulse is cut short or doubled.
const COMPARE_PRELOAD: u32 = 1 << 3;
const PERIOD_PRELOAD: u32 = 1 << 7;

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

/// The clock, the serial port and the error lamp.
pub struct Board(());

impl Board {
    /// Sets the chip up, with the power off and the brake engaged.
    pub fn start() -> (Self, impl Drive) {
        RCC_AHB1ENR.set(1);
        RCC_APB1ENR.set(1 << 17 | 0b11);
        // A broken wire reads as no power, a pressed stop, an idle serial line or an overload.
        GPIOA_PUPDR.set(PULL_DOWN | PULL_DOWN << 2 | PULL_UP << 6 | PULL_DOWN << 8);
        GPIOA_AFRL.write(7 << 12 | 2 << 24);
        GPIOA_MODER.set(2 << 6 | 1 << 10 | 2 << 12 | 1 << 14);
        // A count of microseconds.
        TIM2_PSC.write(15);
        TIM2_EGR.write(1);
        TIM2_CR1.write(1);
        TIM3_ARR.write(u32::from(PWM_PERIOD) - 1);
        TIM3_CCMR1.write(PWM_MODE_1 | COMPARE_PRELOAD);
        // Moves the preloaded values into place before the count starts.
        TIM3_EGR.write(1);
        TIM3_CCER.write(1);
        TIM3_CR1.write(PERIOD_PRELOAD | 1);
        USART2_BRR.write(16_000_000 / 9600);
        USART2_CR1.write(1 << 13 | 1 << 2);
        let pins = Pins {
            emergency_stop: Pin::<1>,
            overload: Pin::<4>,
            brake: Pin::<7>,
            pwm: Pwm,
        };
        (Self(()), pins)
    }

    pub fn now(&self) -> Micros {
        Micros(TIM2_CNT.read())
    }

    /// A byte from the serial port: 255 is a reset, and any other a speed.
    pub fn command(&mut self) -> Option<MotorEvent> {
        (USART2_SR.read() & 1 << 5 != 0).then(|| match USART2_DR.read() as u8 {
            255 => MotorEvent::Reset,
            speed => MotorEvent::Speed(speed),
        })
    }

    /// Lights the error lamp for good if `result` is an error.
    pub fn report<T, E>(&mut self, result: Result<T, E>) {
        if result.is_err() {
            GPIOA_BSRR.write(1 << 5);
        }
    }
}

/// The levels of the port, if the I/O has power.
fn levels() -> Option<u32> {
    Some(GPIOA_IDR.read()).filter(|levels| levels & 1 != 0)
}

struct Pin<const N: u32>;

impl<const N: u32> digital::ErrorType for Pin<N> {
    type Error = digital::ErrorKind;
}

impl<const N: u32> digital::InputPin for Pin<N> {
    fn is_high(&mut self) -> Result<bool, Self::Error> {
        Ok(levels().ok_or(digital::ErrorKind::Other)? & 1 << N != 0)
    }

    fn is_low(&mut self) -> Result<bool, Self::Error> {
        Ok(!self.is_high()?)
    }
}

impl<const N: u32> digital::OutputPin for Pin<N> {
    fn set_high(&mut self) -> Result<(), Self::Error> {
        GPIOA_BSRR.write(1 << N);
        levels().map(drop).ok_or(digital::ErrorKind::Other)
    }

    fn set_low(&mut self) -> Result<(), Self::Error> {
        GPIOA_BSRR.write(1 << (N + 16));
        levels().map(drop).ok_or(digital::ErrorKind::Other)
    }
}

struct Pwm;

impl pwm::ErrorType for Pwm {
    type Error = pwm::ErrorKind;
}

impl pwm::SetDutyCycle for Pwm {
    fn max_duty_cycle(&self) -> u16 {
        PWM_PERIOD
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Self::Error> {
        TIM3_CCR1.write(duty.into());
        levels().map(drop).ok_or(pwm::ErrorKind::Other)
    }
}
