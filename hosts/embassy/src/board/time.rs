//! The driver of `embassy-time`, on the core's own timer.

use core::cell::RefCell;
use core::task::Waker;

use critical_section::Mutex;
use embassy_time_driver::{Driver, time_driver_impl};
use embassy_time_queue_utils::Queue;

struct Ticks {
    count: u64,
    sleepers: Queue,
}

struct Time(Mutex<RefCell<Ticks>>);

time_driver_impl!(static TIME: Time = Time(Mutex::new(RefCell::new(Ticks { count: 0, sleepers: Queue::new() }))));

impl Time {
    fn with<T>(&self, work: impl FnOnce(&mut Ticks) -> T) -> T {
        critical_section::with(|section| work(&mut self.0.borrow_ref_mut(section)))
    }
}

impl Driver for Time {
    fn now(&self) -> u64 {
        self.with(|ticks| ticks.count)
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        self.with(|ticks| ticks.sleepers.schedule_wake(at, waker));
    }
}

#[cortex_m_rt::exception]
fn SysTick() {
    TIME.with(|ticks| {
        ticks.count += 1;
        ticks.sleepers.next_expiration(ticks.count);
    });
}
