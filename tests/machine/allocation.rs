//! None of these rules allocates.

use std::cell::Cell;

use crate::support::keys::Broken;
use crate::support::*;

thread_local! {
    static LAPS: Cell<u32> = const { Cell::new(0) };
}

in_every_setting! {
    mod every_rule;
    #[can_send]
    #[carry_time]
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Jab(u32) } }
    starts [Busy]
    body {
        state Busy { defer Jab(_) for 50ms; after 15ms => Ready; }
        state Ready { on Jab(n) if let Some(force) = n.checked_add(1) => Striking(force); }
        state Striking(force: u32) { execute { goto!(Failing(take!(force))) } }
        state Failing(left: u32) {
            enter { Err(Broken("always"))?; }
            on_error _ => Busy { LAPS.set(LAPS.get() + 1); }
        }
    }
    tests {
        #[test]
        fn nothing_is_allocated() {
            let made = allocations(|| {
                let mut m = M::new("Busy").unwrap();
                for _ in 0..10 {
                    assert!(!m.can_send("", &Jab(1)));
                    m.send("", Jab(1)).unwrap();
                    m.update("", ms(10)).unwrap();
                    m.update("", ms(10)).unwrap();
                    m.update("", NO_TIME).unwrap();
                }
            });
            assert_eq!((made, LAPS.take()), (0, 10));

            assert_eq!(allocations(|| drop(std::hint::black_box(Box::new(0u32)))), 1);
        }
    }
}
