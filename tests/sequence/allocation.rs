//! A sequence allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use statechart_runtime::{Sequence, Tasks};

use crate::strict::{every_construct, every_named_construct};
use crate::support::TICK;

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

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn making_running_cloning_and_cancelling_allocate_nothing() {
    let mut total = 0;
    let made = allocations(|| {
        let mut body = every_construct();
        while body.update(&mut total, TICK).is_running() {
            body.clone().cancel(&mut 0);
        }
    });
    assert_eq!((made, total), (0, 121));
}

#[test]
fn named_sequences_allocate_nothing() {
    let mut total = 0;
    let made = allocations(|| {
        let mut body = every_named_construct();
        while body.update(&mut total, TICK).is_running() {
            body.clone().cancel(&mut 0);
        }
    });
    assert_eq!((made, total), (0, 6));
}

#[test]
fn a_task_list_allocates_only_to_spawn() {
    let mut tasks = Tasks::new();
    assert_ne!(allocations(|| _ = tasks.spawn(every_construct())), 0);
    let made = allocations(|| {
        while !tasks.is_empty() {
            tasks.update(&mut 0, TICK);
        }
    });
    assert_eq!(made, 0);
}
