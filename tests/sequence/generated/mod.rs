//! Seeded random bodies, compiled through the macro, agree with a reference run, and with the same
//! tokens as a plain function.

mod body;
mod plain;
mod reference;

use std::fmt::Write;

use crate::support::{build_and_run, seeds};
use body::{Generator, Source};

/// Each body is cancelled after each of these numbers of updates, unless it has ended.
const LENGTHS: [u32; 7] = [1, 2, 3, 5, 8, 13, 60];

const PRELUDE: &str = r#"
#![allow(unused, non_snake_case)]
use statechart_runtime::{Sequence, sequence};

#[derive(Default)]
struct World { now: u32, log: String }

fn inner(tag: u32, frames: u32) -> impl Sequence<World> + Clone {
    sequence!(|w: &mut World| {
        finally!({ w.log += &format!("{tag}=:{} ", cancelled!()); });
        if frames > 0 { wait!(frames frames); }
    })
}

fn check(seed: u64, body: impl Sequence<World> + Clone, expected: &[(u32, &str)]) {
    for &(updates, expected) in expected {
        let mut body = body.clone();
        let mut world = World::default();
        for now in 1..=updates {
            world.now = now;
            let status = body.update(&mut world, std::time::Duration::from_millis(100));
            world.log += if status.is_finished() { "." } else { "|" };
            if status.is_finished() { break; }
        }
        body.cancel(&mut world);
        assert_eq!(world.log, expected, "seed {seed}, {updates} updates");
    }
}
"#;

#[test]
fn generated_bodies_agree_with_the_reference() {
    let mut program = [PRELUDE, plain::PRELUDE].concat();
    let mut calls = String::new();
    for seed in seeds(25) {
        let body = Generator::body(seed);
        let expected = LENGTHS.map(|updates| (updates, reference::trace(&body, updates)));
        let sequence = format!("sequence!(|w: &mut World| {})", Source(&body, 0));
        writeln!(
            program,
            "fn case_{seed}() {{ check({seed}, {sequence}, &{expected:?}); }}"
        )
        .unwrap();
        writeln!(calls, "case_{seed}();").unwrap();
        if seed % 2 == 0 {
            writeln!(program, "fn plain_{seed}() {{ {} }}", plain::case(seed)).unwrap();
            writeln!(calls, "plain_{seed}();").unwrap();
        }
    }
    build_and_run(
        "generated_sequences",
        &format!("{program} fn main() {{ {calls} }}"),
    );
}
