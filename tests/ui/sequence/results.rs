#![deny(unused_must_use)]

use statechart_runtime::{Sequence, sequence};

fn fallible() -> impl Sequence<u32, Result<u32, ()>> {
    sequence!(|_: &mut u32| -> Result<u32, ()> { Ok(1) })
}

fn main() {
    let _ = sequence!(|_: &mut u32| -> u32 { wait!(1s); });
    let _ = sequence!(|_: &mut u32| -> u32 { wait!(1s); "one" });
    let _ = sequence!(|n: &mut u32| -> Result<u32, ()> { Ok(n.checked_add(1)?) });
    let _ = sequence!(|n: &mut u32| -> Option<()> {
        finally!({ n.checked_add(1)?; });
        None
    });
    let _ = sequence!(|n: &mut u32| *n += run!(fallible()).unwrap());
    let _ = sequence!(|_: &mut u32| std::future::ready(()).await);
}
