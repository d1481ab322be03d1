//! The size of an async machine at work, and the time to build one.

use crate::Result;
use crate::markdown::{best, header, line, verdict};
use crate::scratch::{Package, Profile, path_dependency};

const TARGET: f64 = 1.75;
const GROWTH_TARGET: f64 = 15.0;
const GROWTH_SIZES: [usize; 2] = [30, 300];

/// What each state holds. `NEXT` stands for the next state of the ring.
const SHAPES: [(&str, &str); 5] = [
    ("an `await` rule", "await port.next() => NEXT;"),
    (
        "with a pattern",
        "await byte = port.next() { if byte > 0 { goto!(NEXT) } }",
    ),
    (
        "with blocks that await",
        "enter { port.next().await; } await port.next() => NEXT { port.next().await; }",
    ),
    (
        "with both",
        "enter { port.next().await; } await byte = port.next() { if byte > port.next().await { goto!(NEXT) } }",
    ),
    (
        "an `async` block",
        "async { port.next().await; } done => NEXT;",
    ),
];

/// A line of the table of comparisons.
pub fn compare() {
    let [ours, theirs] = statechart_benches::client::sizes();
    let ratio = ours as f64 / theirs as f64;
    line(&[
        "a client's machine, clock and `drive` future",
        "hand-written",
        &format!("{ours} bytes"),
        &format!("{theirs} bytes"),
        &format!("{ratio:.3}"),
        "",
        &TARGET.to_string(),
        verdict(ratio, TARGET),
    ]);
}

/// A ring of states, and a function that makes the compiler generate the code of `drive`.
fn awaiting_crate(body: &str, count: usize) -> String {
    let state = |n: usize| {
        let body = body.replace("NEXT", &format!("S{}", (n + 1) % count));
        format!("state S{n} {{ {body} }}\n")
    };
    let states = String::from_iter((0..count).map(state));
    format!(
        "use std::{{future::poll_fn, pin::Pin, task::Poll}};
        pub struct Port(pub fn() -> Poll<u8>);
        impl Port {{ async fn next(&mut self) -> u8 {{ poll_fn(|_| self.0()).await }} }}
        statechart_runtime::state_machine! {{ async machine Ring(port: &mut Port) {{ {states} }} }}
        pub fn run(mut port: Port) -> Pin<Box<dyn Future<Output = ()> + Send>> {{
            Box::pin(async move {{ Ring::unstarted().drive(&mut port).await; }})
        }}"
    )
}

pub fn growth(repeats: usize) -> Result<()> {
    let dependency = path_dependency("statechart-runtime", "../statechart-runtime");
    let dependencies =
        format!("{dependency}\n[features]\ndefault = [\"statechart-runtime/async\"]");
    let package = Package::new("awaiting", &dependencies)?;
    package.build(Profile::Debug)?;
    header(&[
        "each state has",
        "30 states",
        "300 states",
        "growth",
        "at most",
        "holds",
    ]);
    for (shape, body) in SHAPES {
        let mut seconds: [Vec<f64>; 2] = Default::default();
        for _ in 0..repeats {
            for (count, seconds) in GROWTH_SIZES.into_iter().zip(&mut seconds) {
                package.write("src/lib.rs", &awaiting_crate(body, count))?;
                seconds.push(package.rebuild(Profile::Debug)?.seconds);
            }
        }
        let [small, large] = seconds.map(best);
        let growth = large / small;
        line(&[
            shape,
            &format!("{small:.2} s"),
            &format!("{large:.2} s"),
            &format!("{growth:.1}"),
            &GROWTH_TARGET.to_string(),
            verdict(growth, GROWTH_TARGET),
        ]);
    }
    Ok(())
}
