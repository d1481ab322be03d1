//! Writes a random chart in which all that is timed reports to the oracle.

use std::fmt::Write;

use fastrand::Rng;

/// A chart, less the header that says how it gets its time.
pub struct Chart {
    /// Its inner machines and named sequences.
    pub items: String,
    /// The root's body. `slow!(..)` marks where an async machine awaits.
    pub body: String,
}

pub const DECLARATIONS: &str = "events: Event; queue 8;";

/// Where a state stands.
#[derive(Clone, Default)]
struct Place {
    depth: u32,
    /// How many machines are around its own.
    machines: u32,
    /// Where its rules may lead.
    targets: Vec<String>,
    is_coverable: bool,
}

struct Writer {
    random: Rng,
    last_number: u32,
    items: String,
    /// The limit of every `defer .. for`, in microseconds.
    limit: u64,
}

impl Chart {
    pub fn new(seed: u64) -> Self {
        let mut writer = Writer {
            random: Rng::with_seed(seed),
            last_number: 0,
            items: String::new(),
            limit: 0,
        };
        writer.limit = writer.length();
        let root = writer.number();
        let body = writer.root(root, Place::default(), seed.is_multiple_of(2));
        let items = writer.items;
        Self { items, body }
    }
}

impl Writer {
    fn number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    /// In microseconds. Round lengths make ties common.
    fn length(&mut self) -> u64 {
        match self.one_in(3) {
            true => self.random.u64(5_000..90_000),
            false => 10_000 * self.random.u64(1..9),
        }
    }

    /// An inner machine is plain, and so is never slow.
    fn slow(&mut self, place: &Place, at: &str) -> String {
        match place.machines == 0 && self.one_in(4) {
            true => format!("slow!({at});"),
            false => String::new(),
        }
    }

    /// Only some states read their clock, since that changes when an update gives them its time.
    fn elapsed(&mut self, state: u32) -> String {
        match self.one_in(3) {
            true => format!("elapsed({state}, elapsed!());"),
            false => String::new(),
        }
    }

    fn root(&mut self, root: u32, place: Place, has_stack: bool) -> String {
        let mut within = Place {
            is_coverable: place.is_coverable || has_stack,
            ..place.clone()
        };
        let mut states = String::new();
        if has_stack {
            let cover = self.number();
            within.targets.push(format!("push S{cover}"));
            let layer = Place {
                depth: 1,
                targets: vec!["pop".into()],
                ..Place::default()
            };
            states = self.state(cover, &layer, "on Event::C => pop;");
        } else if place.machines > 0 && self.one_in(2) {
            within.targets.push("End".into());
            states = "final End;".into();
        }
        let (children, _) = self.children(&within);
        let rules = self.rules(root, &place, &[], String::new());
        format!("{rules} {children} {states} on Event::Keep(event) if sees(event) {{}}\n")
    }

    /// Two states that lead to each other, and their names.
    fn children(&mut self, place: &Place) -> (String, Vec<String>) {
        let numbers = [self.number(), self.number()];
        let names = numbers.map(|number| format!("S{number}"));
        let mut text = String::new();
        for (number, sibling) in numbers.into_iter().zip(names.iter().rev()) {
            let mut place = place.clone();
            place
                .targets
                .extend([sibling.clone(), format!("reenter S{number}")]);
            let event = ["A", "B"][(place.depth + place.machines) as usize % 2];
            let guard = if self.one_in(2) {
                "true"
            } else {
                "elapsed!().as_millis() > 20"
            };
            let leave = format!("on Event::{event} if {guard} => {sibling};");
            text += &self.state(number, &place, &leave);
        }
        (text, names.into())
    }

    fn state(&mut self, number: u32, place: &Place, leave: &str) -> String {
        let within = Place {
            depth: place.depth + 1,
            ..place.clone()
        };
        let room = place.depth + 2 * place.machines;
        let (mut keyword, mut targets) = ("state", place.targets.clone());
        let mut done = String::new();
        if let Some(target) = self.random.choice(&targets) {
            done = format!("done => {target};");
        }
        let mut paused = vec![number];
        let contents = match self.random.u32(..4 + 2 * room) {
            0 | 1 if room == 0 => {
                keyword = "parallel";
                done.clear();
                let region = Place {
                    targets: Vec::new(),
                    ..within
                };
                [(); 2].map(|()| self.region(&region)).concat()
            }
            1 | 2 if room < 2 => {
                let (children, names) = self.children(&within);
                targets.extend(names);
                done.clear();
                children
            }
            0 | 3 if place.machines < 2 && room < 3 => {
                // A root has no `pause`, so its holder speaks for it.
                let root = self.number();
                paused.push(root);
                self.inner_machine(root, place) + &std::mem::take(&mut done)
            }
            _ => String::new(),
        };
        let mut rules = self.rules(number, place, &targets, done);
        if place.is_coverable {
            let elapsed = self.elapsed(number);
            let [pause, resume] =
                ["pause", "resume"].map(|call| format!("{paused:?}.map({call});"));
            write!(rules, "pause {{ {elapsed} {pause} }} resume {{ {resume} }}").unwrap();
        }
        format!("{keyword} S{number} {{ {leave} {rules} {contents} }}\n")
    }

    fn region(&mut self, place: &Place) -> String {
        let number = self.number();
        self.state(number, place, "")
    }

    fn inner_machine(&mut self, root: u32, place: &Place) -> String {
        let name = format!("Inner{root}");
        let inside = Place {
            machines: place.machines + 1,
            is_coverable: place.is_coverable,
            ..Place::default()
        };
        let body = self.root(root, inside, false);
        let machine =
            format!("{name}(cx: &mut u8) {{ update(dt: Duration); {DECLARATIONS} {body} }}");
        self.items += &format!("state_machine! {{ #[allow(unused)] machine {machine} }}\n");
        format!("machine inner: {name}(cx) {{ update(dt); events; }}")
    }

    /// The blocks and rules of a state or a root. `done` is the rule for the end of its `run`.
    fn rules(&mut self, state: u32, place: &Place, targets: &[String], done: String) -> String {
        let (mut rules, mut begins) = (Vec::new(), String::new());
        for _ in 0..self.random.u8(..3) {
            rules.push(self.timer(state, place, targets, &mut begins));
        }
        if self.one_in(3) {
            let (start, mut data) = (self.number(), String::new());
            write!(begins, "begin(Kind::Start, {state}, {start}, 0);").unwrap();
            let body = self.waits(state, "Wait", 0, Some(&mut data));
            let length = self.wait(state, "Wait");
            rules.push(match self.one_in(2) {
                true => format!("{data} run {{ end({start}); loop {{ {body} {length} }} }}"),
                false => format!("{data} run {{ end({start}); {body} {length} }} {done}"),
            });
        }
        match self.random.u8(..6) {
            0 | 1 => {
                let limit = self.limit;
                rules.push(format!(
                    "defer Event::Keep(event) for {limit}us if keeps(event, {limit});"
                ));
            }
            2 if !targets.is_empty() => {
                rules.push("on Event::Keep(event) if true { take(event); }".into())
            }
            _ => {}
        }
        if let Some(push) = targets.iter().find(|target| target.starts_with("push")) {
            rules.push(format!("on Event::C if true => {push};"));
        }
        if !targets.is_empty() && self.one_in(6) {
            let slow = self.slow(place, "PlainBlock");
            rules.push(format!(
                "execute {{ elapsed({state}, elapsed!()); {slow} }}"
            ));
        }
        self.random.shuffle(&mut rules);

        let [entry, exit] = ["Entry", "Transition"].map(|at| self.slow(place, at));
        let elapsed = self.elapsed(state);
        format!(
            "enter {{ {entry} enter({state}); {begins} }} exit {{ {elapsed} exit({state}); {exit} }}\n{}\n",
            rules.join("\n")
        )
    }

    /// An `after` or an `every`. One with a literal length adds its beginning to `begins`.
    fn timer(
        &mut self,
        state: u32,
        place: &Place,
        targets: &[String],
        begins: &mut String,
    ) -> String {
        let number = self.number();
        let target = self.random.choice(targets).filter(|_| self.random.bool());
        let is_every = self.one_in(2);
        let is_zero = !is_every && target.is_none() && self.one_in(4);
        let length = if is_zero { 0 } else { self.length() };
        let (keyword, kind) = if is_every {
            ("every", "Every")
        } else {
            ("after", "After")
        };
        let begin = format!("begin(Kind::{kind}, {state}, {number}, {length})");
        let time = match self.one_in(3) {
            true if is_every => {
                format!("(period({state}, {number}, [{length}, {}]))", self.length())
            }
            true => format!("({begin})"),
            false => {
                write!(begins, "{begin};").unwrap();
                format!("{length}us")
            }
        };
        // The guard reports, since the action runs after the state has exited.
        let ending = match target {
            Some(target) if target.starts_with("push") => format!("=> {target};"),
            Some(target) => format!("=> {target} {{ {} }}", self.slow(place, "Transition")),
            None => format!("{{ {} }}", self.slow(place, "PlainBlock")),
        };
        format!("{keyword} {time} if {{ end({number}); true }} {ending}")
    }

    fn wait(&mut self, state: u32, kind: &str) -> String {
        let (number, length) = (self.number(), self.length());
        let begin = format!("begin(Kind::{kind}, {state}, {number}, {length})");
        match self.random.u8(..3) {
            0 => format!("{begin}; over!({length}us, |t| progress({number}, t)); end({number});"),
            1 => format!("wait!({begin}); end({number});"),
            _ => format!("{begin}; wait!({length}us); end({number});"),
        }
    }

    /// Statements that wait. Only those of a `run` itself have the `data` of a state to add to.
    fn waits(&mut self, state: u32, kind: &str, depth: u32, data: Option<&mut String>) -> String {
        let number = self.number();
        match (self.random.u32(..6 + 3 * depth), data) {
            (0 | 1, Some(data)) => {
                let body = self.waits(state, "Boxed", depth + 1, None);
                let script = format!("Box::new(sequence!(|cx: &mut u8| {{ {body} }}))");
                self.items +=
                    &format!("fn script_{number}() -> Box<dyn Sequence<u8>> {{ {script} }}\n");
                write!(
                    data,
                    "let script_data_{number}: Box<dyn Sequence<u8>> = script_{number}();"
                )
                .unwrap();
                format!("run!(script_data_{number}, cx);")
            }
            (0..=3, _) if depth < 2 && self.one_in(2) => {
                let body = self.waits(state, "Named", depth + 1, None) + &self.wait(state, "Named");
                self.items +=
                    &format!("sequence! {{ fn named_{number}() |cx: &mut u8| {{ {body} }} }}\n");
                format!("run!(named_{number}(), cx);")
            }
            (0..=3, _) if depth < 2 => {
                let [first, second] = [(); 2].map(|()| self.waits(state, kind, depth + 1, None));
                let (name, last) = (self.random.choice(["all", "race"]).unwrap(), self.number());
                format!("{name}!({{ {first} }}, {{ {second} }}); cancel({number}..{last});")
            }
            (4, _) => format!("wait!(begin(Kind::{kind}, {state}, {number}, 0)); end({number});"),
            _ => self.wait(state, kind),
        }
    }
}
