//! Random machines that mix nesting, regions, the stack, `defer .. for`, `run`s, named and boxed sequences and inner
//! machines. Each is built for every way of giving it time, and held to the oracle.

#[allow(dead_code, reason = "the generated program uses it")]
#[cfg(feature = "async")]
mod executor;
#[allow(dead_code, reason = "the generated program uses it")]
mod hosts;
#[allow(dead_code, reason = "the generated program uses it")]
mod oracle;
mod source;

use self::source::{Chart, DECLARATIONS};
use crate::support::*;

/// A way of giving time.
struct Host {
    name: &'static str,
    /// Writes a machine `M` for the body of a root, and a function `run` that checks it.
    write: fn(&str) -> String,
    /// What it must reach, besides what all must.
    words: &'static [&'static str],
}

const HOSTS: &[Host] = &[
    Host {
        name: "dt",
        write: |body| plain("", false, body, "with_dt"),
        words: &[],
    },
    Host {
        name: "clock",
        write: |body| plain("", true, body, "with_clock"),
        words: &[],
    },
    Host {
        name: "carried",
        write: |body| {
            // A `when` that is written first sees each piece before any other rule does.
            let body = format!("when {{ oracle(|it| it.give(dt)); false }} {{}} {body}");
            plain("#[carry_time]", false, &body, "with_carried_time")
        },
        words: &[],
    },
    #[cfg(feature = "async")]
    Host {
        name: "asynchronous",
        write: asynchronous,
        words: &["drop in a block", "drop in a wait"],
    },
];

const WORDS: [&str; 12] = [
    "After",
    "Every",
    "Start",
    "Wait",
    "Named",
    "Boxed",
    "Kept",
    "expiry",
    "elapsed",
    "over",
    "new period",
    "resume",
];

/// `body` with each `slow!(place);` as `slow` writes it.
fn with_slow(body: &str, slow: fn(&str) -> String) -> String {
    let places = ["Entry", "Transition", "PlainBlock"];
    places.iter().fold(body.into(), |body, place| {
        body.replace(&format!("slow!({place});"), &slow(place))
    })
}

fn plain(attribute: &str, has_clock: bool, body: &str, host: &str) -> String {
    let (context, declaration, now, time) = match has_clock {
        true => (", now: Duration", "clock now;", ", now", "now"),
        false => ("", "update(dt: Duration);", "", "dt"),
    };
    let body = with_slow(body, |_| String::new());
    format!(
        "state_machine! {{
            #[allow(unused)] {attribute}
            machine M(cx: &mut u8{context}) {{ {declaration} {DECLARATIONS} {body} }}
        }}
        impl Subject for M {{
            fn start(now: Duration) -> Self {{ M::new(&mut 0{now}) }}
            fn update(&mut self, now: Duration, dt: Duration) {{ M::update(self, &mut 0, {time}); }}
            fn send(&mut self, now: Duration, event: Event) {{ M::send(self, &mut 0{now}, event); }}
            fn stop(&mut self, now: Duration) {{ M::stop(self, &mut 0{now}); }}
        }}
        pub fn run() {{ {host}::<M>(module_path!()); }}"
    )
}

#[cfg(feature = "async")]
fn asynchronous(body: &str) -> String {
    let body = with_slow(body, |place| {
        format!("executor::slow(executor::Place::{place}).await;")
    });
    format!(
        "state_machine! {{
            #[allow(unused)]
            async machine M(cx: &mut u8) {{ update(dt: Duration); {DECLARATIONS} {body} }}
        }}
        pub fn run() {{
            executor::with_slow_blocks::<M>(module_path!(), async |machine, clock| {{
                machine.drive(&mut 0, clock, &mut executor::Inbox).await;
            }});
        }}"
    )
}

/// One program has all the hosts, so that a chart's inner machines and sequences are built once.
#[test]
fn the_law_holds_for_every_host_and_carried_time_gives_one_log_for_any_cutting() {
    let seeds = seeds(3);
    let cases = names(seeds.clone().map(|seed| {
        let Chart { items, body } = Chart::new(seed);
        let machines = names(HOSTS.iter().map(|Host { name, write, .. }| {
            format!("pub mod {name} {{ use super::*; {} }}\n", write(&body))
        }));
        format!("mod seed_{seed} {{ use crate::*; {items} {machines} }}\n")
    }));
    let runs = names(HOSTS.iter().map(|Host { name, words, .. }| {
        let runs = names(
            seeds
                .clone()
                .map(|seed| format!("seed_{seed}::{name}::run();")),
        );
        // Only the first seeds are sure to reach everything.
        match seeds.start {
            0 => format!("{runs} assert_covered(&{:?});", [&WORDS, *words].concat()),
            _ => runs,
        }
    }));
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/time/generated");
    let program = format!(
        "#![allow(warnings)]
        use std::time::Duration;
        use statechart_runtime::{{Sequence, sequence, state_machine}};
        #[path = {folder:?}]
        mod generated {{ #[cfg(feature = \"async\")] pub mod executor; pub mod hosts; pub mod oracle; }}
        use generated::{{*, hosts::*, oracle::*}};
        {cases}
        fn main() {{ {runs} }}"
    );
    build_and_run("generated_time", &program);
}
