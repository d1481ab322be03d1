//! The random charts of `test_support::charts`, each as a plain machine and as an async one in
//! which all code yields. They must give the same traces, also when the async one's futures are
//! dropped where the plain one panics.

#[allow(dead_code, reason = "the generated program uses it")]
mod cuts;
mod driven;
#[allow(dead_code, reason = "the generated program uses it")]
mod hosts;

use crate::support::charts::chart::{self, Chart};
use crate::support::charts::source::{Padding, Writer};
use crate::support::*;

/// Replaces `from`, which must be there.
fn replace(text: &str, from: &str, to: &str) -> String {
    assert!(
        text.contains(from),
        "the generator no longer writes `{from}`"
    );
    text.replace(from, to)
}

/// Passes the context and each new value through `point`, except in a `run`, which cannot await.
fn with_points(mut machine: &str, point: fn(&str) -> String) -> String {
    let mut rewritten = String::new();
    while !machine.is_empty() {
        let (outside, rest) = machine.split_at(machine.find("run {").unwrap_or(machine.len()));
        let mut depth = 0;
        let end = rest.find(|letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter == '}' && depth == 0
        });
        let run;
        (run, machine) = rest.split_at(end.unwrap_or(0));
        // Every other piece is the inside of a string.
        for (index, piece) in outside.split_inclusive('"').enumerate() {
            rewritten += &match index % 2 {
                0 => piece
                    .replace("w.", &(point("&mut *w") + "."))
                    .replace("Datum::loose()", &point("Datum::loose()")),
                _ => piece.into(),
            };
        }
        rewritten += run;
    }
    rewritten
}

/// The source of the plain machine and of the async one.
fn twins(source: &str) -> [String; 2] {
    let (machine, subject) = source.split_at(source.find("impl Subject").unwrap());
    let wrap = |subject: &str, start: &str, end: &str| {
        let renamed = replace(
            subject,
            "fn call(&mut self, w: &mut World, call: Call) -> String {",
            &format!(
                "fn call(&mut self, w: &mut World, call: Call) -> String {{ let result = {start} {{"
            ),
        );
        replace(
            &renamed,
            "fn look(",
            &format!("); {end} result }} fn look("),
        )
    };
    let plain = with_points(machine, |value| format!("plain_point({value})"))
        + &wrap(subject, "plain_call(||", "");

    let machine = replace(machine, "pub machine", "pub async machine");
    let calls = [
        "self.update(w, dt)",
        "self.send(w, event.unwrap())",
        "self.stop(w)",
    ];
    let subject = calls.iter().fold(subject.to_owned(), |text, call| {
        replace(&text, call, &format!("{call}.await"))
    });
    // Only the async machine reports a transition that was cut off, unless `stop` comes next.
    let forgive = "if result == \"panic\" && self.is_finished() {
        async_call(async { let _ = self.stop(w).await; String::new() });
    }";
    [
        plain,
        with_points(&machine, |value| format!("async_point({value}).await"))
            + &wrap(&subject, "async_call(async", forgive),
    ]
}

fn case(seed: u64) -> String {
    let chart = Chart::new(seed);
    let padding = match seed % 16 {
        // These are slow to build, so they come after the quick seeds.
        10 => Padding::Rules,
        11 => Padding::Cells,
        _ => Padding::None,
    };
    let [plain, _] = twins(&Writer::machine(&chart, seed, Padding::None));
    let [_, yielding] = twins(&Writer::machine(&chart, seed, padding));
    let states = names(chart.states.iter().map(|state| {
        let chart::State {
            parent,
            kind,
            is_observed,
            ..
        } = state;
        format!("State {{ parent: {parent}, kind: Kind::{kind:?}, is_observed: {is_observed} }},")
    }));
    format!(
        "mod case_{seed} {{
            use crate::{{cuts::*, harness::*}};
            mod plain {{ use super::*; {plain} }}
            mod yielding {{ use super::*; {yielding} }}
            const STATES: &[State] = &[{states}];
            pub fn run() -> Vec<String> {{
                [None, Some({seed})].map(|cuts| {{
                    cut_by(cuts);
                    let plain = exercise::<plain::M>(STATES, {seed});
                    cut_by(cuts);
                    agreed({seed}, &[plain, exercise::<yielding::M>(STATES, {seed})])
                }}).concat()
            }}
        }}\n"
    )
}

#[test]
fn generated_charts_do_the_same_as_async_machines() {
    let seeds = seeds(3);
    let cases: String = seeds.clone().map(case).collect();
    let runs = names(seeds.map(|seed| format!("case_{seed}::run(),")));
    let cuts = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/async/generated/cuts.rs");
    let program = format!(
        "#![allow(unused)]
        use test_support::charts::harness;
        #[path = {cuts:?}] mod cuts;
        {cases}
        fn main() {{
            harness::assert_covered(&[{runs}].concat());
            let [yields, drops] = if test_support::is_long_run() {{ [10_000, 100] }} else {{ [0, 0] }};
            assert!(cuts::YIELDS.get() > yields && cuts::DROPS.get() > drops);
        }}"
    );
    build_and_run("generated_async_machines", &program);
}
