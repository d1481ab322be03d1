//! QEMU's `netduinoplus2`. It has no pins, so a script stands in for the buttons, and the outputs are printed.

use core::sync::atomic::{AtomicU32, Ordering};

use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_rt::exception;
use cortex_m_semihosting::{debug, hprintln};
use panic_halt as _;

use crate::{MicrowaveEvent, Outputs, Ticks};

const CORE_HERTZ: u32 = 168_000_000;

/// The count wraps in the middle of the script's first heating.
const FIRST_TICK: u32 = 0u32.wrapping_sub(1300);
const LAST_TICK: u32 = 200_000;

static TICKS: AtomicU32 = AtomicU32::new(FIRST_TICK);

#[exception]
fn SysTick() {
    TICKS.fetch_add(1, Ordering::Relaxed);
}

/// Someone who starts the oven, and from then on presses buttons at random.
struct Script {
    random: u32,
    next: (Ticks, MicrowaveEvent),
}

impl Script {
    fn below(&mut self, bound: u32) -> u32 {
        self.random = self
            .random
            .wrapping_mul(1_664_525)
            .wrapping_add(1_013_904_223);
        (self.random >> 16) % bound
    }

    fn event_at(&mut self, now: Ticks) -> Option<MicrowaveEvent> {
        let (at, event) = self.next;
        if now < at {
            return None;
        }
        // Whole tenths of a second, so that some events come on the tick of a timer.
        self.next.0 = Ticks(at.0.wrapping_add(100 * (4 + self.below(30))));
        self.next.1 = match self.below(12) {
            0..3 => MicrowaveEvent::Open,
            3..6 => MicrowaveEvent::Close,
            6 => MicrowaveEvent::Cancel,
            _ => MicrowaveEvent::Start(self.below(5) as u8),
        };
        Some(event)
    }
}

/// Calls `tick` each millisecond until the script ends, and prints each change of the outputs.
pub fn run(tick: &mut dyn FnMut(&mut Outputs, Ticks, Option<MicrowaveEvent>)) -> ! {
    if let Some(mut core) = cortex_m::Peripherals::take() {
        core.SYST.set_clock_source(SystClkSource::Core);
        core.SYST.set_reload(CORE_HERTZ / 1000 - 1);
        core.SYST.enable_interrupt();
        core.SYST.enable_counter();
    }
    let mut script = Script {
        random: 1,
        next: (
            Ticks(FIRST_TICK.wrapping_add(1000)),
            MicrowaveEvent::Start(3),
        ),
    };
    let mut outputs = Outputs::default();
    loop {
        cortex_m::asm::wfi();
        let (now, before) = (Ticks(TICKS.load(Ordering::Relaxed)), outputs);
        core::hint::black_box(&mut *tick)(&mut outputs, now, script.event_at(now));
        if outputs != before {
            hprintln!("{} {:?}", now.0, outputs);
        }
        if now >= Ticks(LAST_TICK) {
            debug::exit(debug::EXIT_SUCCESS);
        }
    }
}
