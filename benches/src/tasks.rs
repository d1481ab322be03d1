//! Many lamps that blink, each with a period of its own. A step is a frame of all of them.

use std::time::Duration;

use statechart_runtime::{Tasks, sequence};

use crate::Run;

pub const LAMPS: usize = 10_000;

const FRAME: Duration = Duration::from_millis(16);

/// Depends on which lamps have blinked, and in what order.
type Blinks = u64;

#[inline(always)]
fn blink(blinks: &mut Blinks, lamp: u64) {
    *blinks = blinks.rotate_left(5).wrapping_add(lamp);
}

fn lamps() -> impl Iterator<Item = (u64, Duration)> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..LAMPS as u64).map(move |lamp| (lamp, Duration::from_millis(random.u64(20..2000))))
}

struct Lamps<List> {
    list: List,
    blinks: Blinks,
    frame: fn(&mut List, &mut Blinks),
    lamp_size: usize,
}

impl<List> Run for Lamps<List> {
    fn advance(&mut self, steps: usize) {
        for _ in 0..steps {
            (self.frame)(&mut self.list, &mut self.blinks);
        }
    }

    fn outcome(&self) -> u64 {
        self.blinks
    }

    fn machine_size(&self) -> usize {
        self.lamp_size
    }
}

pub fn statechart() -> Box<dyn Run> {
    let (mut list, mut lamp_size) = (Tasks::new(), 0);
    for (lamp, period) in lamps() {
        let task = sequence!(|blinks: &mut Blinks| loop {
            blink(blinks, lamp);
            wait!(period);
        });
        lamp_size = size_of_val(&task);
        list.spawn(task);
    }
    Box::new(Lamps {
        list,
        blinks: 0,
        frame: |list, blinks| list.update(blinks, FRAME),
        lamp_size,
    })
}

/// Says whether it is still running.
type Closure = Box<dyn FnMut(&mut Blinks, Duration) -> bool>;

pub fn boxed_closures() -> Box<dyn Run> {
    let closure = |(lamp, period)| -> Closure {
        let mut left = Duration::ZERO;
        Box::new(move |blinks, dt| {
            left = left.saturating_sub(dt);
            if left.is_zero() {
                blink(blinks, lamp);
                left = period;
            }
            true
        })
    };
    let list = Vec::from_iter(lamps().map(closure));
    Box::new(Lamps {
        lamp_size: size_of_val(&*list[0]),
        list,
        blinks: 0,
        frame: |list, blinks| list.retain_mut(|task| task(blinks, FRAME)),
    })
}

/// The harness with no task in it.
pub fn empty() -> Box<dyn Run> {
    Box::new(Lamps {
        list: lamps().count(),
        blinks: 0,
        frame: |_, _| {},
        lamp_size: 0,
    })
}
