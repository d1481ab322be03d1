//! Writes a chart as one machine, or with the children of its hosts as inner machines.
//!
//! It leaves out what the two forms are meant to do differently: targets across the boundary,
//! `always`, `defer`, histories that reach inside, and regions around an inner machine.

use fastrand::Rng;

use crate::support::charts::chart::Chart;
use crate::support::charts::harness::{Kind, ROOT};
use crate::support::names;

const EVENTS: [&str; 4] = ["Event::A", "Event::B", "Event::C", "Event::D"];

/// The states whose children are to move, if there are any.
pub fn hosts(chart: &Chart, seed: u64) -> Option<Vec<usize>> {
    let mut random = Rng::with_seed(seed);
    let mut hosts = chart.within(ROOT);
    hosts.retain(|&state| {
        let is_alone = chart
            .ancestry(state)
            .all(|it| chart.states[it].kind != Kind::Parallel);
        is_alone && !chart.states[state].children.is_empty() && random.u8(..4) > 0
    });
    (!hosts.is_empty()).then_some(hosts)
}

pub struct Writer<'a> {
    chart: &'a Chart,
    hosts: &'a [usize],
    moves: bool,
    random: Rng,
    machines: String,
}

impl<'a> Writer<'a> {
    pub fn machines(chart: &'a Chart, hosts: &'a [usize], seed: u64, moves: bool) -> String {
        let mut writer = Self {
            chart,
            hosts,
            moves,
            random: Rng::with_seed(!seed),
            machines: String::new(),
        };
        let body = writer.body(ROOT);
        writer.add_machine(
            ROOT,
            &format!("stack 3; on_fault(_) {{ w.note(\"fault\"); }} {body}"),
        );
        let reload = if writer.is_saved() {
            "*self = serde_json::from_str(&serde_json::to_string(self).unwrap()).unwrap();"
        } else {
            ""
        };
        format!(
            "{}
            impl Subject for M0 {{
                fn update(&mut self, w: &mut World, dt: Duration) -> Result<statechart_runtime::Status, u64> {{ self.update(w, dt) }}
                fn send(&mut self, w: &mut World, event: Event) -> Result<statechart_runtime::Outcome<Event>, u64> {{ self.send(w, event) }}
                fn stop(&mut self, w: &mut World) -> Result<(), u64> {{ self.stop(w) }}
                fn draw(&self, drawn: &mut Vec<usize>) {{ self.draw(drawn) }}
                fn reload(&mut self) {{ {reload} }}
            }}",
            writer.machines
        )
    }

    fn is_saved(&self) -> bool {
        self.moves && cfg!(feature = "serde")
    }

    fn add_machine(&mut self, id: usize, body: &str) {
        let snapshot = if self.is_saved() { "#[snapshot]" } else { "" };
        self.machines += &format!(
            "statechart_runtime::state_machine! {{
                {snapshot} #[allow(unused)]
                pub machine M{id}(w: &mut World) {{
                    update(dt: Duration); events: Event; error: u64; view draw(drawn: &mut Vec<usize>);
                    on_error _ if false {{}}
                    {body}
                }}
            }}\n"
        );
    }

    /// The hosts above `state`, innermost first.
    fn hosts_above(&self, state: usize) -> Vec<usize> {
        let above = self.chart.ancestry(state).skip(1);
        above.filter(|it| self.hosts.contains(it)).collect()
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn guard(&mut self, odds: u8) -> String {
        let risk = self.random.u16(..);
        format!(
            "(w.risk({risk})? && w.chance({}, {odds}))",
            self.random.u16(..)
        )
    }

    /// Statements that note `what` and the state's data, and may fail.
    fn work(&mut self, id: usize, what: &str) -> String {
        let depth = self.hosts_above(id).len();
        let risk = self.random.u16(..);
        format!("*n{id} += 1; w.note(format!(\"{depth}:{what} {id} {{n{id}}}\")); w.risk({risk})?;")
    }

    fn body(&mut self, id: usize) -> String {
        let chart = self.chart;
        let state = &chart.states[id];
        let mut parts = vec![format!(
            "let n{id}: u32 = 0; enter {{ {} }}",
            self.work(id, "enter")
        )];
        // A machine's top-level `final` can have no more.
        if state.kind == Kind::Final && (state.parent == ROOT || self.hosts.contains(&state.parent))
        {
            return parts.concat();
        }
        parts.push(format!(
            "exit {{ {} }} draw {{ drawn.push({id}); }}",
            self.work(id, "exit")
        ));
        if self.has_history(id) {
            parts.push(format!("history H{id};"));
        }
        self.event_rules(id, &mut parts);
        self.other_rules(id, &mut parts);
        let children = names(state.children.iter().map(|&child| {
            let keyword = ["state", "parallel", "final"][chart.states[child].kind as usize];
            format!("{keyword} S{child} {{\n{}\n}}", self.body(child))
        }));
        if self.moves && self.hosts.contains(&id) {
            self.add_machine(id, &children);
            parts.push(format!(
                "machine inner{id}: M{id}(w) {{ update(dt); events; view draw(drawn); }}"
            ));
        } else {
            parts.push(children);
        }
        parts.join("\n")
    }

    fn has_history(&self, id: usize) -> bool {
        self.chart.states[id].has_history
            && !self.chart.ancestry(id).any(|it| self.hosts.contains(&it))
    }

    fn event_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let is_inside = !self.hosts_above(id).is_empty();
        let mut events = EVENTS;
        self.random.shuffle(&mut events);
        for event in &events[..self.random.usize(1..3)] {
            // Outer rules are rarer, so that inner machines live for a while.
            let guard = self.guard(if is_inside { 1 } else { 3 });
            if !is_inside && !self.chart.uses.regions && self.one_in(2) {
                let work = self.work(id, "raise");
                parts.push(format!(
                    "on {event} if {guard} {{ if w.may_raise() {{ raise!({}); }} {work} }}",
                    events[3]
                ));
            } else {
                parts.push(format!("on {event} if {guard} {}", self.ending(id, "on")));
            }
        }
        // In place, a region without a rule would ask the host's though another region has one.
        if is_inside && self.chart.states[id].kind == Kind::Parallel {
            parts.push("on _ {}".into());
        }
    }

    fn other_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let chart = self.chart;
        let is_host = self.hosts.contains(&id);
        if self.one_in(3) {
            parts.push(format!("execute {{ {} }}", self.work(id, "execute")));
        }
        let has_run = !is_host && id != ROOT && self.one_in(4);
        if has_run {
            let cleanup = self.work(id, "finally");
            let work = self.work(id, "run");
            parts.push(format!(
                "run {{ finally!({{ {cleanup} }}); wait!(1 frame); {work} wait!(15ms); }}"
            ));
        }
        let mut children = chart.states[id].children.iter();
        let has_final =
            id != ROOT && children.any(|&child| chart.states[child].kind == Kind::Final);
        let odds = if self.hosts_above(id).is_empty() {
            12
        } else {
            4
        };
        let triggers = [
            (format!("when {}", self.guard(odds)), "when", self.one_in(3)),
            ("after 3 frames".into(), "after", self.one_in(odds + 2)),
            ("after 45ms".into(), "after", self.one_in(odds)),
            ("every 25ms".into(), "every", self.one_in(odds)),
            (
                "done".into(),
                if is_host { "host-done" } else { "done" },
                has_run || has_final,
            ),
        ];
        for (trigger, what, _) in triggers.into_iter().filter(|trigger| trigger.2) {
            parts.push(format!("{trigger} {}", self.ending(id, what)));
        }
    }

    fn ending(&mut self, id: usize, what: &str) -> String {
        let work = self.work(id, what);
        let target = self.target(id);
        let depth = self.hosts_above(id).len();
        match self.random.u8(..4) {
            0 => format!("{{ {work} }}"),
            // After a `done`, an unguarded transition could lead to the same `done` for ever.
            _ if what.ends_with("done") => {
                format!("{{ {work} if w.may_finish() {{ goto!({target}) }} }}")
            }
            1 => format!("{{ {work} goto!({target}) }}"),
            _ => format!("=> {target} {{ w.note(\"{depth}:{target}\"); {work} }}"),
        }
    }

    /// One in the same machine as `source`.
    fn target(&mut self, source: usize) -> String {
        let chart = self.chart;
        let hosts = self.hosts_above(source);
        let mut peers = chart.within(ROOT);
        peers.retain(|&state| {
            self.hosts_above(state) == hosts
                && (!chart.is_end(state) || state == 1 || self.one_in(8))
        });
        let pushed = self.random.choice(Vec::from_iter(
            peers
                .iter()
                .copied()
                .filter(|&it| chart.states[it].is_pushed),
        ));
        let to = self.random.choice(peers).unwrap();
        let (parent, name) = match (self.random.u8(..8), pushed) {
            (0, Some(pushed)) => return format!("push S{pushed}"),
            (1, Some(_)) => return "pop".into(),
            (2..5, _) if self.has_history(to) => (to, format!("H{to}")),
            _ => (chart.states[to].parent, format!("S{to}")),
        };
        if chart.restarts(source, parent) {
            format!("reenter {name}")
        } else {
            name
        }
    }
}
