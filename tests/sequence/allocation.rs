//! A sequence allocates nothing.

use statechart_runtime::{Sequence, Tasks};

use crate::strict::{every_construct, every_named_construct};
use crate::support::{TICK, allocations};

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
