use statechart_runtime::{Sequence, sequence, state_machine};

sequence! { fn no_context() { wait!(1s); } }
sequence! { pub async fn asynchronous() |_: &mut u32| {} }
sequence! { fn pattern((a, b): (u8, u8)) |_: &mut u32| {} }

sequence! {
    fn opaque(_line: impl ToString) |_: &mut u32| {}
    #[derive(Default)]
    fn twice(_a: u8, _a: u8) |_: &mut u32| {}
    fn again() |_: &mut u32| { run!(again()); }
    fn untyped() |n: &mut u32| { let start = *n; wait!(1s); *n = start; }
    fn guarded() |n: &mut u32| { if let Some(_guard) = n.checked_add(1) { wait!(1s); } }
    fn each() |n: &mut u32| { for _ in [1, 2] { wait!(1s); *n += 1; } }
    fn pause() |_: &mut u32| { wait!(1s); }
    fn elsewhere() |_: &mut char| { run!(pause()); }
    fn unnamed() |_: &mut u32| { run!(closure()); }
}

fn closure() -> impl Sequence<u32> {
    sequence!(|_: &mut u32| {})
}

state_machine! {
    machine Two(a: &mut u32, b: &mut u32) {
        state Busy { run { run!(pause()); } }
        update(dt: std::time::Duration);
    }
}

state_machine! {
    machine Timeless(n: &mut u32) {
        state Busy { run { run!(pause()); } }
    }
}

fn main() {}
