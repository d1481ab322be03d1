//! Writes a chart as machines whose guards and blocks report to the ledger.

use fastrand::Rng;

use super::ledger::{LIFETIME, QUEUE};
use crate::support::charts::chart::Chart;
use crate::support::charts::harness::{Kind, ROOT};
use crate::support::charts::hosts::Hosts;
use crate::support::names;

struct Writer<'a> {
    chart: &'a Chart,
    hosts: &'a Hosts<'a>,
    random: Rng,
    machines: String,
}

/// The source, and whether it uses the stack.
pub fn machines(seed: u64) -> (String, bool) {
    let chart = &Chart::new(seed);
    let mut writer = Writer {
        chart,
        hosts: &Hosts::new(chart, seed, (seed % 3 * 2) as u8),
        random: Rng::with_seed(!seed),
        machines: String::new(),
    };
    let body = writer.body(ROOT);
    let flush = "on Event::Flush => clear_to Drain;
        state Drain { on Event::A(t) | Event::B(t) | Event::Brief(t) { t.drain(); } }";
    let body = match chart.uses.stack {
        true => format!("stack 3; {body} {flush}"),
        false => format!("{body} {}", flush.replace("clear_to", "")),
    };
    writer.add_machine(ROOT, &body);
    let subject = "impl Subject for M0 {
        fn update(&mut self) -> Result<statechart_runtime::Status, ()> { self.update() }
        fn send(&mut self, event: Event) -> Result<statechart_runtime::Outcome<Event>, ()> { self.send(event) }
    }";
    (writer.machines + subject, chart.uses.stack)
}

impl Writer<'_> {
    fn add_machine(&mut self, id: usize, body: &str) {
        self.machines += &format!(
            "statechart_runtime::state_machine! {{
                #[allow(unused)]
                pub machine M{id} {{
                    events: Event; error: (); queue {QUEUE};
                    on_fault(fault) {{ note_fault(fault); }}
                    on_transition(_, _) {{ note_transition({id}); }}
                    exit {{ note_end({id}); }}
                    {body}
                    on Event::A(t) | Event::B(t) | Event::Brief(t) if t.pass({id}) {{}}
                }}
            }}\n"
        );
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    /// Statements that may raise, fail or panic.
    fn work(&mut self, id: usize) -> String {
        let machine = self.hosts.machine_of(id);
        let raise = format!("while let Some(event) = to_raise({machine}) {{ raise!(event); }}");
        if self.one_in(3) {
            raise + "risk()?;"
        } else {
            "risk()?;".into()
        }
    }

    fn body(&mut self, id: usize) -> String {
        let chart = self.chart;
        let mut parts = Vec::new();
        if !self.hosts.is_end(id) {
            self.event_rules(id, &mut parts);
            self.other_rules(id, &mut parts);
        }
        let children = names(chart.states[id].children.iter().map(|&child| {
            let keyword = ["state", "parallel", "final"][chart.states[child].kind as usize];
            format!("{keyword} S{child} {{\n{}\n}}", self.body(child))
        }));
        if self.hosts.contains(id) {
            self.add_machine(id, &children);
            parts.push(format!("machine inner{id}: M{id} {{ events; }}"));
        } else {
            parts.push(children);
        }
        parts.join("\n")
    }

    fn event_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let machines = self.hosts.above(id).map(|host| 1u64 << host).sum::<u64>() + 1;
        for event in ["A", "B", "Brief"] {
            for _ in 0..self.random.usize(..3) {
                let place = self.random.u16(..);
                parts.push(if self.random.bool() {
                    let time = if event == "Brief" {
                        format!("for {LIFETIME} frames")
                    } else {
                        String::new()
                    };
                    format!("defer Event::{event}(t) {time} if t.defer({place}, {machines})?;")
                } else {
                    let ending = self.ending(id, &format!("t.handle({id});"));
                    format!("on Event::{event}(t) if t.select({place})? {ending}")
                });
            }
        }
    }

    fn other_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let chart = self.chart;
        for block in ["enter", "exit", "execute"] {
            if id != ROOT && self.random.bool() {
                parts.push(format!("{block} {{ {} }}", self.work(id)));
            }
        }
        let is_final = |&child: &usize| chart.states[child].kind == Kind::Final;
        let can_be_done = id != ROOT && chart.states[id].children.iter().any(is_final);
        let triggers = [
            ("when chance(4)", self.one_in(3)),
            ("done if chance(2)", can_be_done),
            ("on_error _", self.one_in(4)),
        ];
        for (trigger, _) in triggers.into_iter().filter(|trigger| trigger.1) {
            parts.push(format!("{trigger} {}", self.ending(id, "")));
        }
        if self.one_in(5) {
            parts.push(format!("always if chance(6) => {};", self.target(id)));
        }
    }

    fn ending(&mut self, id: usize, first: &str) -> String {
        let (work, target) = (self.work(id), self.target(id));
        match self.random.u8(..4) {
            0 | 1 => format!("{{ {first} {work} }}"),
            2 => format!("{{ {first} {work} goto!({target}) }}"),
            _ => format!("=> {target} {{ {first} {work} }}"),
        }
    }

    /// One in the same machine as `source`, which does not finish the outermost.
    fn target(&mut self, source: usize) -> String {
        let Self { chart, hosts, .. } = *self;
        let machine = hosts.machine_of(source);
        let near = if self.one_in(3) {
            ROOT
        } else {
            chart.states[source].parent
        };
        let mut peers = chart.within(near);
        peers.retain(|&it| hosts.machine_of(it) == machine && (!chart.is_end(it) || it == 1));
        let to = self.random.choice(peers).unwrap();
        match self.random.u8(..6) {
            0..3 if chart.states[to].is_pushed => format!("push S{to}"),
            3 if chart.uses.stack && machine == ROOT => "pop".into(),
            _ if chart.restarts(source, chart.states[to].parent) => format!("reenter S{to}"),
            _ => format!("S{to}"),
        }
    }
}
