//! Writes a chart as a machine, with random blocks and rules.

use fastrand::Rng;

use super::chart::Chart;
use super::harness::{Kind, ROOT};
use crate::names;

/// States and events that are never reached, but make the machine large.
#[derive(Clone, Copy)]
pub enum Padding {
    None,
    /// More than 1,024 rules to try, counted by leaf and event.
    Rules,
    /// More than 60,000 pairs of state and event.
    Cells,
    /// A `parallel`, so that a chart without one is stepped as a region is.
    Regions,
    /// Nothing, but the events are of an existing type.
    ExistingType,
}

struct Target {
    text: String,
    /// The outermost state that is sure to be exited, whose data may be taken.
    exited: Option<usize>,
}

pub struct Writer<'a> {
    chart: &'a Chart,
    random: Rng,
}

const EVENTS: [&str; 5] = ["A", "B", "C", "P(payload)", "Q(payload)"];

/// Has a trace show an event of an existing type as it shows a declared one.
const DEBUG: &str = r#"impl std::fmt::Debug for MEvent {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self { A => "A", B => "B", C => "C", P(_) => "P(..)", Q(_) => "Q(..)" })
    }
}"#;

impl<'a> Writer<'a> {
    pub fn machine(chart: &'a Chart, seed: u64, padding: Padding) -> String {
        let random = Rng::with_seed(!seed);
        let body = Self { chart, random }.body(ROOT);
        let (leaves, rules, events) = match padding {
            Padding::None | Padding::Regions | Padding::ExistingType => (0, 0, 0),
            Padding::Rules => (21, 10, 0),
            Padding::Cells => (120, 0, 500),
        };
        let events = names((0..events).map(|n| format!("Pad{n},")));
        let variants = format!("{{ A, B, C, P(Datum), Q(Datum), {events} }}");
        let (existing, events) = match padding {
            Padding::ExistingType => (
                format!("#[derive(Clone)] pub enum MEvent {variants} use MEvent::*; {DEBUG}"),
                "events: MEvent;".into(),
            ),
            _ => (String::new(), format!("#[derive(Clone)] events {variants}")),
        };
        let leaves = names((0..leaves).map(|n| format!("state Pad{n};")));
        let rules = "on _ if false {} ".repeat(rules);
        let regions = if matches!(padding, Padding::Regions) {
            "parallel PadBoth { state PadLeft; state PadRight; }"
        } else {
            ""
        };
        let error = if chart.uses.errors {
            "error: (); on_error _ if w.is_at_entry(2) { w.note(\"caught\"); }"
        } else {
            ""
        };
        let stack = if chart.uses.stack { "stack 3;" } else { "" };
        format!(
            "{existing}
            statechart_runtime::state_machine! {{
                #[allow(unused)]
                pub machine M(w: &mut World) {{
                    update(dt: std::time::Duration);
                    {events}
                    view draw(seen: &mut Vec<usize>);
                    queue 3; {stack} {error}
                    on_fault(fault) {{ w.note(format!(\"fault {{fault}}\")); }}
                    {body}
                    state Pad {{ {rules} {leaves} {regions} }}
                }}
            }}
            impl Subject for M {{
                fn call(&mut self, w: &mut World, call: Call) -> String {{
                    use MEvent::*;
                    match call {{
                        Call::Update(dt) => format!(\"{{:?}}\", self.update(w, dt)),
                        Call::Send(n) => {{
                            let event = [A, B, C, P(Datum::loose()), Q(Datum::loose())].into_iter().nth(n);
                            self.send(w, event.unwrap()).describe()
                        }}
                        Call::Stop => format!(\"{{:?}}\", self.stop(w)),
                    }}
                }}
                fn look(&self) -> Sight {{
                    let mut drawn = Vec::new();
                    self.draw(&mut drawn);
                    let number = |state: MState| state.name()[1..].parse().unwrap();
                    let active = self.active().map(number).collect();
                    Sight {{ active, drawn, leaf: number(self.state()), is_finished: self.is_finished(), deadline: self.next_deadline() }}
                }}
            }}"
        )
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn pick(&mut self, states: impl IntoIterator<Item = usize>) -> Option<usize> {
        self.random.choice(Vec::from_iter(states))
    }

    fn body(&mut self, id: usize) -> String {
        let chart = self.chart;
        let state = &chart.states[id];
        let mut parts = Vec::new();
        if state.has_data {
            parts.push(format!("let d{id}: Datum = w.datum({id});"));
        }
        if state.is_observed {
            let scene_blocks = chart.uses.stack && id != ROOT;
            for block in &["enter", "exit", "pause", "resume"][..if scene_blocks { 4 } else { 2 }] {
                parts.push(format!("{block} {{ w.{block}({id}); {} }}", self.work(id)));
            }
            parts.push(format!("draw {{ seen.push({id}); }}"));
        }
        if state.has_history {
            let depth = if self.random.bool() { "deep" } else { "" };
            parts.push(format!("{depth} history H{id};"));
        }
        if !chart.is_end(id) {
            self.event_rules(id, &mut parts);
            self.other_rules(id, &mut parts);
        }
        for &child in &state.children {
            let declared = &chart.states[child];
            if declared.is_pushed && self.random.bool() {
                parts.push("#[overlay]".into());
            }
            let keyword = ["state", "parallel", "final"][declared.kind as usize];
            let parameter = if declared.has_parameter {
                "(given: Datum)"
            } else {
                ""
            };
            let body = self.body(child);
            parts.push(format!("{keyword} S{child}{parameter} {{\n{body}\n}}"));
        }
        parts.join("\n")
    }

    fn event_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let mut events = EVENTS;
        self.random.shuffle(&mut events);
        for event in &events[..self.random.usize(1..4)] {
            for is_last in [false, true].into_iter().skip(self.random.usize(..2)) {
                let guard = if is_last && self.random.bool() {
                    String::new()
                } else {
                    format!("if {}", self.guard(2))
                };
                parts.push(if self.chart.uses.defer && self.one_in(5) {
                    format!("defer {event} {guard};")
                } else {
                    let argument = if event.len() > 1 {
                        "payload"
                    } else {
                        "Datum::loose()"
                    };
                    format!("on {event} {guard} {}", self.ending(id, "on", "", argument))
                });
            }
        }
    }

    fn other_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let chart = self.chart;
        if self.one_in(2) {
            let (work, jump) = (self.work(id), self.jump(id, 8, "Datum::loose()"));
            parts.push(format!("execute {{ w.execute({id}); {work} {jump} }}"));
        }
        let has_run = chart.uses.run && self.one_in(4);
        if has_run {
            let (first, second) = (self.work(id), self.work(id));
            let jump = self.jump(id, 3, "Datum::loose()");
            parts.push(format!(
                "run {{ let _kept: Datum = Datum::loose(); w.start_run({id}); finally!({{ w.end_run({id}); }});
                    {first} wait!(1 frame); {jump} wait!(15ms); {second} }}"
            ));
        }
        let is_final = |&state: &usize| chart.states[state].kind == Kind::Final;
        let can_be_done = has_run || id != ROOT && chart.within(id)[1..].iter().any(is_final);
        let when = format!("when {}", self.guard(6));
        let done = format!("done if !{}", self.guard(5));
        let triggers = [
            (when.as_str(), self.one_in(3), ""),
            ("after 2 frames", self.one_in(6), "frame!() >= 2"),
            ("after 25ms", self.one_in(6), "elapsed!().as_millis() >= 25"),
            ("every 15ms", self.one_in(6), "elapsed!().as_millis() >= 15"),
            (done.as_str(), can_be_done, ""),
        ];
        for (trigger, _, due) in triggers.into_iter().filter(|trigger| trigger.1) {
            let keyword = trigger.split(' ').next().unwrap();
            let ending = self.ending(id, keyword, due, "Datum::loose()");
            parts.push(format!("{trigger} {ending}"));
        }
        if chart.uses.always && self.one_in(4) {
            // With regions an update may ask `always` once more, so there the guard must have no effect.
            let guard = if chart.uses.regions {
                self.guard(12)
            } else {
                "w.is_at_entry(12)".into()
            };
            let target = self.target(id, "Datum::loose()").text;
            parts.push(format!("always if {guard} => {target};"));
        }
    }

    fn guard(&mut self, odds: u8) -> String {
        let risk = if self.chart.uses.errors {
            "w.risk()? && "
        } else {
            ""
        };
        format!("({risk}w.chance({odds}))")
    }

    /// Statements that use the data in scope, and may raise, fail or panic.
    fn work(&mut self, id: usize) -> String {
        let chart = self.chart;
        let owners = chart.ancestry(id).filter(|&s| chart.states[s].has_data);
        let mut work = names(owners.map(|s| format!("assert_eq!(d{s}.owner, Some({s}));")));
        if chart.uses.raise && self.one_in(5) {
            let event = EVENTS[self.random.usize(..5)].replace("payload", "Datum::loose()");
            work += &format!("if w.chance(2) {{ raise!({event}); }}");
        }
        if self.one_in(8) {
            let other = self.random.usize(1..chart.states.len());
            work += &format!("w.note(format!(\"in {{}}\", in_state!(S{other})));");
        }
        if id != ROOT && self.one_in(10) {
            work += "w.note(format!(\"previous {:?}\", previous!()));";
        }
        work + if chart.uses.errors {
            "w.risk()?;"
        } else {
            "w.chance(1);"
        }
    }

    fn jump(&mut self, id: usize, odds: u8, argument: &str) -> String {
        if self.random.bool() {
            return String::new();
        }
        let target = self.target(id, argument).text;
        format!("if w.chance({odds}) {{ goto!({target}) }}")
    }

    fn ending(&mut self, id: usize, keyword: &str, due: &str, argument: &str) -> String {
        let chart = self.chart;
        let mut block = format!("w.note(\"{keyword} {id}\");");
        if !due.is_empty() {
            block += &format!("assert!({due});");
        }
        if self.one_in(3) {
            return format!(
                "{{ {block} {} {} }}",
                self.work(id),
                self.jump(id, 2, argument)
            );
        }
        let Target { text, exited } = self.target(id, argument);
        if self.one_in(3) {
            return format!("=> {text};");
        }
        let work = self.work(id);
        let is_exited = |s: usize| exited.is_some_and(|exited| chart.contains(exited, s));
        let owners = chart
            .ancestry(id)
            .filter(|&s| chart.states[s].has_data && is_exited(s));
        let take = match self.pick(owners) {
            Some(owner) => format!("if w.chance(2) {{ drop(take!(d{owner})); }}"),
            None => String::new(),
        };
        let kind = text.split(' ').next().unwrap();
        format!("=> {text} {{ {block} w.note({kind:?}); {work} {take} }}")
    }

    fn name(&self, state: usize, argument: &str) -> String {
        match self.chart.states[state].has_parameter {
            true => format!("S{state}({argument})"),
            false => format!("S{state}"),
        }
    }

    fn target(&mut self, source: usize, argument: &str) -> Target {
        let chart = self.chart;
        let all = chart.within(ROOT);
        let scene = chart.ancestry(source).last();
        let is_in_pushed = scene.is_some_and(|scene| chart.states[scene].is_pushed);
        let pushed = self.pick(all.iter().copied().filter(|&s| chart.states[s].is_pushed));
        let anywhere = self.pick(all).unwrap();
        let (text, exited) = match (self.random.u8(..16), pushed) {
            (0 | 1, Some(pushed)) => (format!("push {}", self.name(pushed, argument)), None),
            (2, Some(_)) => ("pop".into(), scene),
            (3 | 4, Some(_)) if is_in_pushed => ("pop".into(), scene),
            (5, Some(_)) => (format!("clear_to {}", self.name(anywhere, argument)), scene),
            (6..=8, _) if chart.uses.back && source != ROOT && !is_in_pushed => {
                ("back".into(), None)
            }
            _ => return self.ordinary_target(source, argument),
        };
        Target { text, exited }
    }

    fn ordinary_target(&mut self, source: usize, argument: &str) -> Target {
        let chart = self.chart;
        // Mostly nearby, so that regions often move without leaving their `parallel`.
        let near = if self.one_in(3) {
            ROOT
        } else {
            chart.states[source].parent
        };
        let mut to = self.pick(chart.within(near)).unwrap();
        if chart.is_end(to) && !self.one_in(4) {
            to = 1;
        }
        let state = &chart.states[to];
        let (parent, text) = if state.has_history && self.random.bool() {
            (to, format!("H{to}"))
        } else if state.kind == Kind::Parallel && self.random.bool() {
            let [first, second] = [0, 1].map(|region| {
                let inside = self.pick(chart.within(state.children[region])).unwrap();
                self.name(inside, [argument, "Datum::loose()"][region])
            });
            (to, format!("({first}, {second})"))
        } else {
            (state.parent, self.name(to, argument))
        };
        let reenters = source != ROOT && (chart.restarts(source, parent) || self.one_in(10));
        let left = chart
            .ancestry(source)
            .take_while(|&s| !chart.contains(s, parent));
        Target {
            text: if reenters {
                format!("reenter {text}")
            } else {
                text
            },
            exited: left.last(),
        }
    }
}
