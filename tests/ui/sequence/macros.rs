//! Macros whose expansion a wait cannot follow.

use statechart_runtime::sequence;

macro_rules! give_up { () => { return } }
macro_rules! times { ($count:expr, $body:block) => { for _ in 0..$count $body } }

fn returned() {
    let _ = sequence!(|_: &mut u32| {
        give_up!();
        wait!(1 frame);
    });
}

fn continued() {
    let _ = sequence!(|_: &mut u32| loop {
        times!(3, { continue });
        wait!(1 frame);
    });
}

fn consumed() {
    let _ = sequence!(|_: &mut u32| {
        let _guard = Guard;
        wait!(1 frame);
        _guard.into_parts();
        wait!(1 frame);
    });
}

#[allow(non_snake_case, unused_variables)]
fn capitalised(T: u32) {
    let _ = sequence!(|n: &mut u32| {
        if let Some(T) = n.checked_add(1) {
            wait!(1 frame);
            *n = T;
        }
    });
}

fn main() {}

struct Guard;

impl Guard {
    fn into_parts(self) {}
}
