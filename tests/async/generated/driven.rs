//! Random async machines under `drive`, each beside a plain twin on a perfect host. `hosts` runs both.

use fastrand::Rng;

use crate::support::*;

/// Writes one machine of a pair. Both draw the same numbers.
struct Writer {
    random: Rng,
    is_async: bool,
    /// The names of the states at the top.
    tops: Vec<String>,
    blocks: usize,
}

impl Writer {
    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    /// A statement that logs. Most can be cut off.
    fn note(&mut self) -> String {
        self.blocks += 1;
        let note = format!("note({});", self.blocks);
        match (self.one_in(3), self.is_async) {
            (true, _) => note,
            (false, true) => format!("async_point(()).await; {note}"),
            (false, false) => format!("plain_point(()); {note}"),
        }
    }

    fn arrow(&mut self, targets: &[String], more: &str) -> String {
        let target = self.random.choice(targets).unwrap();
        format!("=> {target} {{ {} {more} }}", self.note())
    }

    fn body(&mut self, targets: &[String], must_leave: bool, more: &str) -> String {
        match must_leave || self.one_in(2) {
            true => self.arrow(targets, more),
            false => format!("{{ {} {more} }}", self.note()),
        }
    }

    /// The rules of a state. Its name says whether it has an `await` rule or an `async` block.
    fn rules(&mut self, name: &str, targets: &[String]) -> String {
        let is_job = name.starts_with("Job");
        let mut rules = Vec::new();
        for keyword in ["enter", "exit"] {
            if self.one_in(2) {
                rules.push(format!("{keyword} {{ {} }}", self.note()));
            }
        }
        for event in ["A(_)", "B(_)", "C(_)", "Raised"] {
            let is_raised = event == "Raised";
            let more = ["", "refuel();", "raise!(Ev::Raised);"][self.random.usize(..3)];
            let more = if is_raised { "" } else { more };
            let guard = match !is_job && self.one_in(4) {
                true => format!("if {{ {} toss() }}", self.note()),
                false => String::new(),
            };
            match self.random.u8(..5) {
                0 | 1 => rules.push(format!(
                    "on Ev::{event} {guard} {}",
                    self.body(targets, is_job, more)
                )),
                2 if !is_raised => rules.push(format!("defer Ev::{event} {guard};")),
                _ => {}
            }
        }
        for keyword in ["after", "every"] {
            if self.one_in(3) {
                let seconds = self.random.u8(1..6);
                rules.push(format!(
                    "{keyword} {seconds}s {}",
                    self.body(targets, is_job, "")
                ));
            }
        }
        for condition in ["when fuel() > 0", "always if fuel() > 1"] {
            if !is_job && self.one_in(5) {
                rules.push(format!("{condition} {}", self.arrow(targets, "burn();")));
            }
        }
        if is_job || name.starts_with("Await") {
            let head = match (self.is_async, is_job, self.one_in(2)) {
                (false, ..) => format!("on Ev::Ended({name:?})"),
                (true, true, _) => format!("async {{ source({name:?}).await; }} done"),
                (true, false, true) => format!("await () = source({name:?})"),
                (true, false, false) => format!("await source({name:?})"),
            };
            rules.push(format!("{head} {}", self.body(targets, is_job, "")));
        }
        rules.join("\n")
    }

    /// Two states and a `final`, whose rules lead to each other or to `outside`.
    fn children(&mut self, parent: &str, outside: &[String]) -> String {
        let kinds = ["Await", "Run", "Plain"];
        let own = [0, 1].map(|index| format!("{}{index}In{parent}", kinds[self.random.usize(..3)]));
        let end = format!("EndOf{parent}");
        let targets = [&own[..], &own, std::slice::from_ref(&end), &outside[..1]].concat();
        let states = own.iter().map(|name| {
            let run = match name.starts_with("Run") {
                true => format!(
                    "run {{ wait!(2s); note(0); }} done {}",
                    self.arrow(&targets, "")
                ),
                false => String::new(),
            };
            format!("state {name} {{ {run} {} }}", self.rules(name, &targets))
        });
        format!("{} final {end};", names(states))
    }

    fn top(&mut self, index: usize) -> String {
        let mut others = self.tops.clone();
        let name = others.remove(index);
        self.random.shuffle(&mut others);
        let next = self.tops[(index + 1) % self.tops.len()].clone();
        let onward = format!("on Ev::Next(_) => {next} {{ {} }}", self.note());
        let rules = self.rules(&name, &others) + &onward;
        let done = format!("done {}", self.arrow(&others, ""));
        match index {
            0 => format!(
                "state {name} {{ {rules} {done} {} }}",
                self.children(&name, &others)
            ),
            1 => {
                let regions = ["Left", "Right"].map(|region| {
                    format!("state {region} {{ {} }}", self.children(region, &others))
                });
                format!("parallel {name} {{ {rules} {done} {} }}", names(regions))
            }
            2 => format!("state {name} {{ {rules} }}"),
            _ => format!(
                "state {name} {{ {rules} after 1s => push Menu {{ {} }} }} state Menu {{ defer Ev::A(_); after 2s => pop {{ {} }} }}",
                self.note(),
                self.note()
            ),
        }
    }
}

fn machine(seed: u64, is_async: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let mut name = |index| format!("{}{index}", ["Await", "Plain", "Plain"][random.usize(..3)]);
    let tops = vec![name(0), name(1), "Job".into(), name(3)];
    let mut writer = Writer {
        random,
        is_async,
        tops,
        blocks: 0,
    };
    let states = names((0..4).map(|index| writer.top(index)));
    let head = match is_async {
        true => "async machine Driven { queue 3; on_fault(fault) { note_fault(fault); }",
        // The twin's queue takes the place of the slot for one more event.
        false => "machine Twin { queue 4;",
    };
    format!(
        "state_machine! {{ #[allow(unused)] {head} update(dt: Duration); events: Ev; {states} }} }}"
    )
}

#[test]
fn generated_machines_under_drive_do_what_their_plain_twins_do() {
    let cases = seeds(5).map(|seed| {
        let [driven, twin] = [true, false].map(|is_async| machine(seed, is_async));
        format!(
            "{{ {driven} {twin}
            compare({seed}, &mut seen, Driven::unstarted, async |m, clock, events| m.drive(clock, events).await, Twin::unstarted,
                |m, call| {{
                    match call {{ Call::Update(dt) => drop(m.update(dt)), Call::Send(event) => drop(m.send(event)) }}
                }},
                |m| m.active().map(TwinState::name).collect());
            }}\n"
        )
    });
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/async/generated");
    let program = format!(
        "#![allow(unused)]
        #[path = {:?}] mod cuts;
        #[path = {:?}] mod hosts;
        use {{cuts::*, hosts::*, statechart_runtime::state_machine, std::time::Duration}};
        fn main() {{ let mut seen = String::new(); {} assert_covered(&seen); }}",
        format!("{folder}/cuts.rs"),
        format!("{folder}/hosts.rs"),
        names(cases),
    );
    build_and_run("generated_driven_machines", &program);
}
