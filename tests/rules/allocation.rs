//! None of these rules allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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
            let before = ALLOCATIONS.get();
            let mut m = M::new("Busy").unwrap();
            for _ in 0..10 {
                assert!(!m.can_send("", &Jab(1)));
                m.send("", Jab(1)).unwrap();
                m.advance(ms(10));
                m.update("", ms(10)).unwrap();
                m.update("", NO_TIME).unwrap();
            }
            assert_eq!((ALLOCATIONS.get(), LAPS.take()), (before, 10));

            drop(std::hint::black_box(Box::new(0u32)));
            assert_eq!(ALLOCATIONS.get(), before + 1);
        }
    }
}
