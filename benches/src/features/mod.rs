//! Small machines that each lean on one feature, with their hand-written twins. All get random events.

pub mod deferring;
pub mod history;
pub mod raising;
pub mod stack;

/// Makes the modules `statechart` and `hand_written`, each with its `feed`, of `Ours` and `Twin`.
macro_rules! contenders {
    ($($event:ident),*) => {
        super::contenders!(statechart: Ours, $($event),*);
        super::contenders!(hand_written: Twin, $($event),*);
    };
    ($module:ident: $machine:ident, $($event:ident),*) => {
        pub mod $module {
            use super::{Event, Trace, $machine as Machine};

            const EVENTS: &[Event] = &[$(Event::$event),*];

            fn start(trace: &mut Trace) -> Machine {
                Machine::new(trace)
            }

            #[inline(never)]
            fn receive(machine: &mut Machine, trace: &mut Trace, events: &[Event]) {
                for &event in events {
                    machine.send(trace, event);
                }
            }

            fn outcome(_: &Machine, trace: &Trace) -> u64 {
                trace.digest()
            }

            crate::events::feed!();
        }
    };
}
use contenders;
