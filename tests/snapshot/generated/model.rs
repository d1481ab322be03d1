//! A machine that goes through its states once. Each thing that it does has an id, which it tells the world.

use fastrand::Rng;

/// A `run` ends no sooner, so that every `after` of its state has fired.
const LEAST_FRAMES: u32 = 7;

#[derive(Clone)]
pub struct Machine {
    pub states: Vec<State>,
    pub has_on_changed: bool,
    /// How many edits so far have added, removed or moved something in a `run`.
    pub rearrangements: u32,
}

#[derive(Clone)]
pub struct State {
    pub id: u32,
    pub name: String,
    pub aliases: Vec<String>,
    pub data: Vec<Datum>,
    pub timers: Vec<Timer>,
    pub run: Vec<Node>,
    /// Whether it has a parent with an `enter` and an `exit`, and whether that has an `on_load`.
    pub parent: Option<bool>,
    pub has_children: bool,
}

#[derive(Clone)]
pub struct Datum {
    pub id: u32,
    pub name: String,
    pub aliases: Vec<String>,
}

#[derive(Clone)]
pub struct Timer {
    pub id: u32,
    pub frames: u32,
    pub wording: u32,
    pub is_computed: bool,
    pub is_periodic: bool,
}

#[derive(Clone)]
pub struct Node {
    pub id: u32,
    pub kind: Kind,
    /// Changes its text and not what it does.
    pub wording: u32,
    pub blocks: Vec<Vec<Node>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Statement,
    Finally,
    Wait,
    For,
    While,
    /// An odd wording negates its condition.
    If,
    /// The wording rotates its arms.
    Match,
    All,
    /// A local that is kept across its block.
    Kept,
    /// A named sequence.
    Call,
}

/// An id, the loops around it, its wording, and for a timer its amount.
pub type Fact = (u32, u32, u32, u32);

pub struct Maker {
    pub random: Rng,
    last_id: u32,
}

impl Maker {
    pub fn new(random: Rng) -> Self {
        Self { random, last_id: 0 }
    }

    pub fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    pub fn machine(&mut self) -> Machine {
        Machine {
            states: vec![self.state(), self.state()],
            has_on_changed: self.random.bool(),
            rearrangements: 0,
        }
    }

    pub fn state(&mut self) -> State {
        let id = self.id();
        State {
            id,
            name: format!("S{id}"),
            aliases: Vec::new(),
            data: (0..self.random.u8(..3)).map(|_| self.datum()).collect(),
            timers: (0..self.random.u8(..4)).map(|_| self.timer()).collect(),
            run: self.block(0),
            parent: None,
            has_children: false,
        }
    }

    pub fn datum(&mut self) -> Datum {
        let id = self.id();
        Datum {
            id,
            name: format!("d{id}"),
            aliases: Vec::new(),
        }
    }

    pub fn timer(&mut self) -> Timer {
        Timer {
            id: self.id(),
            frames: self.frames(),
            wording: 0,
            is_computed: self.random.u8(..6) == 0,
            is_periodic: self.random.u8(..5) == 0,
        }
    }

    pub fn frames(&mut self) -> u32 {
        self.random.u32(1..LEAST_FRAMES - 1)
    }

    pub fn leaf(&mut self, kind: Kind) -> Node {
        Node {
            id: self.id(),
            kind,
            wording: self.random.u32(..9),
            blocks: Vec::new(),
        }
    }

    /// A construct, or a wait with what leads up to it.
    pub fn step(&mut self, depth: u32) -> Vec<Node> {
        use Kind::*;
        if depth < 2 && self.random.u8(..3) == 0 {
            let kind = self
                .random
                .choice([For, For, While, If, If, Match, All, Kept, Call])
                .unwrap();
            let count = if matches!(kind, If | Match | All) {
                2
            } else {
                1
            };
            return vec![Node {
                blocks: (0..count).map(|_| self.block(depth + 1)).collect(),
                ..self.leaf(kind)
            }];
        }
        let before: &[Kind] = self
            .random
            .choice([
                &[][..],
                &[Statement],
                &[Statement],
                &[Statement, Statement],
                &[Statement, Finally],
            ])
            .unwrap();
        before
            .iter()
            .chain(&[Wait])
            .map(|&kind| self.leaf(kind))
            .collect()
    }

    fn block(&mut self, depth: u32) -> Vec<Node> {
        let steps = if depth == 0 {
            self.random.u8(2..5)
        } else {
            self.random.u8(1..3)
        };
        let mut block = Vec::from_iter((0..steps).flat_map(|_| self.step(depth)));
        block.extend(self.random.bool().then(|| self.leaf(Kind::Statement)));
        block
    }
}

fn aliases(names: &[String]) -> String {
    names
        .iter()
        .map(|name| format!("#[serde(alias = {name:?})] "))
        .collect()
}

fn block_source(block: &[Node], sequences: &mut String) -> String {
    block
        .iter()
        .map(|node| node.source(sequences) + "\n")
        .collect()
}

impl Node {
    fn source(&self, sequences: &mut String) -> String {
        let Self { id, wording, .. } = *self;
        let blocks = Vec::from_iter(
            self.blocks
                .iter()
                .map(|block| block_source(block, sequences)),
        );
        match (self.kind, &blocks[..]) {
            (Kind::Statement, _) => format!("w.did({id}, {wording});"),
            (Kind::Finally, _) => format!("finally!({{ w.did({id}, {wording}); }});"),
            // Few texts, so that a body has several waits that are written alike.
            (Kind::Wait, _) => match wording % 9 {
                0 | 1 => "wait!(2 frames);".into(),
                2 => "wait!(150ms);".into(),
                3 => "wait!(250ms);".into(),
                4 => "wait!(until w.frame % 2 == 0);".into(),
                5 => "step!(|f| f == 2);".into(),
                6 | 7 => format!("run!(errand({id}));"),
                _ => format!("over!(150ms, |t| if t == 1.0 {{ w.did({id}, 0) }});"),
            },
            (Kind::For, [body]) => format!("for round in 0..2usize {{ {body} w.note(round); }}"),
            (Kind::While, [body]) => format!("while w.twice({id}) {{ {body} }}"),
            (Kind::If, [yes, no]) if wording % 2 == 0 => {
                format!("if w.is_even({id}) {{ {yes} }} else {{ {no} }}")
            }
            (Kind::If, [yes, no]) => format!("if !w.is_even({id}) {{ {no} }} else {{ {yes} }}"),
            (Kind::Match, [yes, no]) if wording % 2 == 0 => {
                format!("match w.is_even({id}) {{ true => {{ {yes} }} false => {{ {no} }} }}")
            }
            (Kind::Match, [yes, no]) => {
                format!("match w.is_even({id}) {{ false => {{ {no} }} true => {{ {yes} }} }}")
            }
            (Kind::All, [one, other]) => format!("all!({{ {one} }}, {{ {other} }});"),
            (Kind::Kept, [body]) => {
                format!("let kept_{id}: u32 = {id}; {body} assert_eq!(kept_{id}, {id});")
            }
            (_, body) => {
                *sequences += &format!(
                    "sequence! {{ #[snapshot] fn part_{id}() |w: &mut World| {{ {} }} }}\n",
                    body.concat()
                );
                format!("run!(part_{id}());")
            }
        }
    }

    fn facts(&self, loops: u32, facts: &mut Vec<Fact>) {
        facts.push((self.id, loops, self.wording, 0));
        let inside = if matches!(self.kind, Kind::For | Kind::While) {
            loops.wrapping_mul(1009) + self.id
        } else {
            loops
        };
        self.blocks
            .iter()
            .flatten()
            .for_each(|node| node.facts(inside, facts));
    }
}

impl State {
    fn source(&self, next: &str, sequences: &mut String) -> String {
        let Self { id, name, .. } = self;
        let (mut items, mut enter, mut exit) = (String::new(), String::new(), String::new());
        for Datum {
            id,
            name,
            aliases: old,
        } in &self.data
        {
            items += &format!("{}let {name}: u32 = 0;\n", aliases(old));
            enter += &format!("*{name} = {id};");
            exit += &format!("if *{name} != 0 {{ w.did(*{name}, 0); }}");
        }
        for &Timer {
            id,
            frames,
            wording,
            is_computed,
            is_periodic,
        } in &self.timers
        {
            let amount = if is_computed {
                format!("({frames} + 0)")
            } else {
                frames.to_string()
            };
            items += &match is_periodic {
                true => format!("every {amount} frames {{ w.note({id} + {wording}); }}\n"),
                false => format!("after {amount} frames {{ w.did({id}, {wording}); }}\n"),
            };
        }
        if self.has_children {
            items += &format!(
                "parallel Both{id} {{ state Left{id} {{ let new: u8 = 1; }} state Right{id}; }}"
            );
        }
        let state = format!(
            "{}state {name} {{ {items} enter {{ {enter} }} exit {{ {exit} w.did({id}, 0); }}
                run {{ {} wait!(until frame!() >= {LEAST_FRAMES}); }} done => {next}; }}\n",
            aliases(&self.aliases),
            block_source(&self.run, sequences),
        );
        let Some(has_on_load) = self.parent else {
            return state;
        };
        let on_load = if has_on_load {
            "on_load { w.is_lit = true; }"
        } else {
            ""
        };
        format!(
            "state Around{id} {{ enter {{ w.is_lit = true; }} {on_load} exit {{ assert!(std::mem::take(&mut w.is_lit)); }} {state} }}"
        )
    }
}

impl Machine {
    pub fn source(&self) -> String {
        let mut sequences = String::from(
            "sequence! { #[snapshot] fn errand(id: u32) |w: &mut World| { w.did(id, 0); wait!(2 frames); } }\n",
        );
        let next = self
            .states
            .iter()
            .skip(1)
            .map(|state| &*state.name)
            .chain(["End"]);
        let states = String::from_iter(
            self.states
                .iter()
                .zip(next)
                .map(|(state, next)| state.source(next, &mut sequences)),
        );
        let way_out = if self.has_on_changed {
            "on_changed => End { w.is_rescued = true; }"
        } else {
            ""
        };
        format!(
            "{sequences} state_machine! {{ #[snapshot] pub machine Quest(w: &mut World) {{ update(dt: Duration); {way_out} {states} final End; }} }}"
        )
    }

    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for state in &self.states {
            let plain = state.data.iter().map(|datum| datum.id).chain([state.id]);
            facts.extend(plain.map(|id| (id, 0, 0, 0)));
            facts.extend(
                state
                    .timers
                    .iter()
                    .map(|timer| (timer.id, 0, timer.wording, timer.frames)),
            );
            state.run.iter().for_each(|node| node.facts(0, &mut facts));
        }
        facts
    }
}
