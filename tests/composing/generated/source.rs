//! Writes a chart as one machine, or with the children of its hosts as inner machines.
//!
//! It leaves out what the two forms are meant to do differently. No target or history crosses the
//! boundary, and an inner machine raises nothing. It also comes to rest before the outer one goes
//! on, so no outer `always` or `on_error` is ready while it has work left.

use fastrand::Rng;

use super::lanes::Lanes;
use crate::support::charts::chart::Chart;
use crate::support::charts::harness::{Kind, ROOT};
use crate::support::charts::hosts::Hosts;
use crate::support::names;

pub struct Writer<'a> {
    chart: &'a Chart,
    hosts: &'a Hosts<'a>,
    lanes: Lanes<'a>,
    /// Whether the inner machines defer `Kept`, or else the outermost one. Two queues have no common order.
    defers_inside: bool,
    moves: bool,
    random: Rng,
    machines: String,
}

impl<'a> Writer<'a> {
    pub fn machines(chart: &'a Chart, hosts: &'a Hosts, seed: u64, moves: bool) -> String {
        let mut writer = Self {
            chart,
            hosts,
            lanes: Lanes { chart, hosts },
            defers_inside: seed.is_multiple_of(2),
            moves,
            random: Rng::with_seed(!seed),
            machines: String::new(),
        };
        let body = writer.body(ROOT);
        writer.add_machine(
            ROOT,
            &format!("stack 3; on_fault(_) {{ w.note(0, \"fault\"); }} {body}"),
        );
        let reload = if writer.is_saved() {
            "*self = serde_json::from_str(&serde_json::to_string(self).unwrap()).unwrap();"
        } else {
            ""
        };
        format!(
            "{}
            impl Subject for M0 {{
                fn update(&mut self, w: &mut World, dt: Duration) -> Result<statechart_runtime::Status, Failure> {{ self.update(w, dt) }}
                fn send(&mut self, w: &mut World, event: Event) -> Result<statechart_runtime::Outcome<Event>, Failure> {{ self.send(w, event) }}
                fn stop(&mut self, w: &mut World) -> Result<(), Failure> {{ self.stop(w) }}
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
                    update(dt: Duration); events: Event; error: Failure; queue 64; view draw(drawn: &mut Vec<usize>);
                    {body}
                }}
            }}\n"
        );
    }

    fn is_inside(&self, state: usize) -> bool {
        self.hosts.machine_of(state) != ROOT
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn guard(&mut self, id: usize, odds: u8, reach: &str) -> String {
        let [risk, chance] = [(); 2].map(|()| self.random.u16(..));
        format!("(w.risk({id}, {risk}, Reach::{reach})? && w.chance({chance}, {odds}))")
    }

    /// A statement that notes `what`, after the depth of its machine.
    fn note(&self, id: usize, what: &str) -> String {
        let (lane, depth) = (self.lanes.of(id), self.hosts.above(id).count());
        format!("w.note({lane}, format!(\"{depth}:{what}\"));")
    }

    /// Statements that note `what` and the state's data, and may fail.
    fn work(&mut self, id: usize, what: &str) -> String {
        let note = self.note(id, &format!("{what} {id} {{n{id}}}"));
        let is_leaving = self.is_inside(id) && matches!(what, "exit" | "finally");
        let reach = if is_leaving { "Nowhere" } else { "Machine" };
        format!(
            "*n{id} += 1; {note} w.risk({id}, {}, Reach::{reach})?;",
            self.random.u16(..)
        )
    }

    /// A condition for a step that follows another: true a few times in a call, but not after a failure.
    fn may_follow(&mut self, id: usize) -> String {
        let Self { chart, lanes, .. } = *self;
        let before = lanes.set(|state| chart.contains(lanes.of(state), id));
        format!("w.may_follow({id}, {before})")
    }

    /// A statement that may make the state's `always` rule ready.
    fn arm(&mut self, id: usize) -> String {
        format!("*ready{id} = w.chance({}, 3);", self.random.u16(..))
    }

    fn body(&mut self, id: usize) -> String {
        let chart = self.chart;
        let state = &chart.states[id];
        let is_host = self.hosts.contains(id);
        let arm = if self.hosts.any_within(id) {
            String::new()
        } else {
            self.arm(id)
        };
        let mut parts = vec![format!(
            "let n{id}: u32 = 0; let ready{id}: bool = false; enter {{ {arm} {} }}",
            self.work(id, "enter")
        )];
        if self.hosts.is_end(id) {
            return parts.concat();
        }
        parts.push(format!(
            "exit {{ {} }} draw {{ drawn.push({id}); }}",
            self.work(id, "exit")
        ));
        if chart.uses.stack && id != ROOT {
            for block in ["pause", "resume"] {
                parts.push(format!("{block} {{ {} }}", self.work(id, block)));
            }
        }
        if self.has_history(id) {
            parts.push(format!("history H{id};"));
        }
        // An inner machine drops a deferred event that it then ignores, where children pass it up.
        let keep = if is_host && self.defers_inside && self.hears_kept(id) {
            "defer Event::Kept(_);"
        } else {
            ""
        };
        parts.push(keep.into());
        if keep.is_empty() {
            self.rule_for_kept(id, &mut parts);
        }
        self.event_rules(id, &mut parts);
        self.error_rule(id, &mut parts);
        self.other_rules(id, &mut parts);
        let children = names(state.children.iter().map(|&child| {
            let keyword = ["state", "parallel", "final"][chart.states[child].kind as usize];
            format!("{keyword} S{child} {{\n{}\n}}", self.body(child))
        }));
        if self.moves && is_host {
            self.add_machine(id, &format!("on_error _ if false {{}} {keep} {children}"));
            parts.push(format!(
                "machine inner{id}: M{id}(w) {{ update(dt); events; view draw(drawn); }}"
            ));
        } else {
            parts.push(children);
        }
        parts.join("\n")
    }

    fn has_history(&self, id: usize) -> bool {
        self.chart.states[id].has_history && !self.is_inside(id) && !self.hosts.contains(id)
    }

    fn hears_kept(&self, id: usize) -> bool {
        let is_inner_parallel =
            |it: usize| self.chart.states[it].kind == Kind::Parallel && self.is_inside(it);
        // Among children, the outer queue would be offered between two regions' updates.
        let is_offered_late = !self.defers_inside && self.chart.ancestry(id).any(is_inner_parallel);
        let is_kept_above = |host: usize| !self.defers_inside || !self.lanes.has_fork(host);
        self.lanes.is_in_first(id)
            && !self.lanes.has_fork(id)
            && !is_offered_late
            && self.hosts.above(id).all(is_kept_above)
    }

    fn rule_for_kept(&mut self, id: usize, parts: &mut Vec<String>) {
        if !self.hears_kept(id) || self.one_in(3) {
            return;
        }
        let may_defer = self.defers_inside == self.is_inside(id);
        if may_defer && (self.hosts.contains(id) || self.random.bool()) {
            parts.push("defer Event::Kept(_);".into());
        } else if may_defer || self.defers_inside || self.random.bool() {
            parts.push(format!(
                "on Event::Kept(turn) {}",
                self.ending(id, "kept {turn}")
            ));
        }
    }

    fn event_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let (is_inside, is_in_lane) = (self.is_inside(id), self.lanes.of(id) != ROOT);
        let mut events = match (self.lanes.has_fork(id), is_in_lane) {
            (true, true) => vec![],
            (true, false) => vec!["D"],
            (false, true) => vec!["A", "B", "C"],
            (false, false) => vec!["A", "B", "C", "D"],
        };
        self.random.shuffle(&mut events);
        for event in events.iter().take(self.random.usize(1..3)) {
            // Outer rules are rarer, so that inner machines live for a while.
            let guard = self.guard(id, if is_inside { 1 } else { 3 }, "Lane");
            let ending = if !is_inside && !self.chart.uses.regions && self.one_in(2) {
                let work = self.work(id, "raise");
                format!("{{ if w.may_raise() {{ raise!(Event::A); }} {work} }}")
            } else {
                self.ending(id, "on")
            };
            parts.push(format!("on Event::{event} if {guard} {ending}"));
        }
        // The last lane always handles `Shared`, so that no `defer` keeps it.
        if self.lanes.is_last_lane(id) {
            parts.push(format!(
                "on Event::Shared {{ {} }}",
                self.note(id, "shared")
            ));
        } else if is_in_lane && self.lanes.is_in_first(id) && !self.lanes.has_fork(id) && is_inside
        {
            parts.push(match self.random.bool() {
                true => "defer Event::Shared;".into(),
                false => format!("on Event::Shared {}", self.ending(id, "on")),
            });
        }
        // In place, a region without a rule would ask the host's though another region has one.
        if is_inside && self.chart.states[id].kind == Kind::Parallel {
            parts.push("on _ {}".into());
        }
    }

    fn error_rule(&mut self, id: usize, parts: &mut Vec<String>) {
        let Self { hosts, lanes, .. } = *self;
        if id != ROOT && self.random.bool() {
            return;
        }
        let lane = lanes.set(|state| lanes.of(state) == lanes.of(id));
        let machine = lanes.set(|state| hosts.machine_of(state) == hosts.machine_of(id));
        let note = self.note(id, &format!("on_error {id} {{error:?}}"));
        let target = self
            .target(id)
            .filter(|it| !it.starts_with("push") && self.random.bool());
        let jump = target.map_or(String::new(), |target| format!("goto!({target})"));
        parts.push(format!(
            "on_error error if error.is_for({lane}, {machine}) {{ {note} {jump} }}"
        ));
    }

    fn other_rules(&mut self, id: usize, parts: &mut Vec<String>) {
        let chart = self.chart;
        let is_host = self.hosts.contains(id);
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
        let odds = if self.is_inside(id) { 4 } else { 12 };
        let triggers = [
            (
                format!("when {}", self.guard(id, odds, "Machine")),
                "when",
                self.one_in(3),
            ),
            ("after 3 frames".into(), "after", self.one_in(odds + 2)),
            ("after 45ms".into(), "after", self.one_in(odds)),
            ("every 25ms".into(), "every", self.one_in(odds)),
            (
                format!("done if {}", self.may_follow(id)),
                if is_host { "host-done" } else { "done" },
                has_run || has_final,
            ),
        ];
        for (trigger, what, _) in triggers.into_iter().filter(|trigger| trigger.2) {
            parts.push(format!("{trigger} {}", self.ending(id, what)));
        }
        if let Some(target) = self.target(id).filter(|_| self.random.bool()) {
            let (guard, work) = (self.may_follow(id), self.work(id, "always"));
            parts.push(format!(
                "always if std::mem::take(ready{id}) && {guard} => {target} {{ {work} }}"
            ));
        }
    }

    fn ending(&mut self, id: usize, what: &str) -> String {
        let work = self.work(id, what);
        match (self.random.u8(..4), self.target(id)) {
            (0, _) | (_, None) => format!("{{ {} {work} }}", self.arm(id)),
            (1, Some(target)) => format!("{{ {work} goto!({target}) }}"),
            (_, Some(target)) => format!("=> {target} {{ {} {work} }}", self.note(id, &target)),
        }
    }

    /// Whether `back` from `source` stays in its machine and its lane.
    fn can_go_back(&self, source: usize) -> bool {
        let chart = self.chart;
        let is_pushed = chart.ancestry(source).any(|it| chart.states[it].is_pushed);
        let (lane, machine) = (self.lanes.of(source), self.hosts.machine_of(source));
        let parent = &chart.states[chart.states[source].parent];
        let is_always_named = parent.kind == Kind::Plain && parent.children[0] != source;
        let stays = if machine == ROOT {
            lane == ROOT
        } else {
            is_always_named && chart.contains(lane, machine)
        };
        source != ROOT && !is_pushed && stays
    }

    /// One in the same machine and lane as `source`, if there is any.
    fn target(&mut self, source: usize) -> Option<String> {
        let Self {
            chart,
            hosts,
            lanes,
            ..
        } = *self;
        if self.can_go_back(source) && self.one_in(4) {
            return Some("back".into());
        }
        let lane = lanes.of(source);
        let mut peers = chart.within(lane);
        peers.retain(|&state| {
            // Restarting a `parallel` could restart the fork around it.
            let is_in_lane = lane == ROOT
                || state != lane && !chart.restarts(source, chart.states[state].parent);
            is_in_lane
                && hosts.machine_of(state) == hosts.machine_of(source)
                && (!chart.is_end(state) || state == 1 || self.one_in(8))
        });
        let pushed = peers
            .iter()
            .copied()
            .filter(|&it| chart.states[it].is_pushed);
        let pushed = self.random.choice(Vec::from_iter(pushed));
        let to = self.random.choice(peers)?;
        let (parent, name) = match (self.random.u8(..8), pushed) {
            (0, Some(pushed)) => return Some(format!("push S{pushed}")),
            (1, Some(_)) => return Some("pop".into()),
            (2..5, _) if self.has_history(to) => (to, format!("H{to}")),
            _ => (chart.states[to].parent, format!("S{to}")),
        };
        Some(if chart.restarts(source, parent) {
            format!("reenter {name}")
        } else {
            name
        })
    }
}
