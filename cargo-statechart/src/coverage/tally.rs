//! Counts how often each state was entered, and each rule and `goto!` taken.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use crate::trace_file::{Chart, Kind, Place, Reader, Record, Step};

pub struct Tally {
    /// By file and line.
    pub machines: Vec<Machine>,
}

/// One `state_machine!` in the source.
pub struct Machine {
    /// Several, if `cfg`s give it different parts in different builds.
    pub builds: Vec<Build>,
    /// Of all its builds.
    pub parts: Vec<(Part, u64)>,
    pub has_started: bool,
}

/// A chart, and for each of its states, rules and edges the place in [`Machine::parts`] that counts it.
pub struct Build {
    pub chart: Chart,
    pub states: Vec<Option<usize>>,
    pub rules: Vec<Option<usize>>,
    /// Only the `goto!`s. A `=>` is counted as its rule.
    pub edges: Vec<Option<usize>>,
}

/// Something that a test can reach.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub file: String,
    pub line: u32,
    pub is_state: bool,
    /// A state's name, or a rule's state and text.
    pub text: String,
    /// How many alike come before it on its line.
    repeat: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Share {
    pub reached: usize,
    pub all: usize,
}

impl Tally {
    pub fn new(mut charts: Vec<Chart>) -> Self {
        charts.sort_by(|a, b| place(a).cmp(&place(b)));
        let machines = charts.chunk_by(|a, b| place(a) == place(b));
        Self {
            machines: machines.map(Machine::new).collect(),
        }
    }

    /// Adds a trace's steps, except those of machines from elsewhere, such as documentation.
    pub fn count(&mut self, path: &Path) -> anyhow::Result<()> {
        let mut reader = Reader::open(path)?;
        let mut charts = HashMap::new();
        let mut instances = HashMap::new();
        while let Some(record) = reader.next()? {
            match record {
                Record::Header(_) | Record::Panic(_) => {}
                Record::Chart(number, chart) => {
                    charts.extend(self.find(&chart).map(|found| (number, found)));
                }
                Record::Step(step) => {
                    if let Some(&found) = step.chart.and_then(|chart| charts.get(&chart)) {
                        instances.insert(step.instance, found);
                    }
                    if let Some(&(machine, build)) = instances.get(&step.instance) {
                        self.machines[machine].count(build, &step);
                    }
                }
            }
        }
        Ok(())
    }

    /// The places of a machine and its build.
    fn find(&self, chart: &Chart) -> Option<(usize, usize)> {
        let compare = |machine: &Machine| place(machine.chart()).cmp(&place(chart));
        let machine = self.machines.binary_search_by(compare).ok()?;
        let mut builds = self.machines[machine].builds.iter();
        let build = builds.position(|build| has_same_parts(&build.chart, chart))?;
        Some((machine, build))
    }

    pub fn states(&self) -> Share {
        self.machines.iter().map(Machine::states).sum()
    }

    pub fn rules(&self) -> Share {
        self.machines.iter().map(Machine::rules).sum()
    }
}

/// The module is no part of it, since several crates may include one file.
fn place(chart: &Chart) -> (&str, u32, u32, &str) {
    (&chart.file, chart.line, chart.column, &chart.name)
}

fn has_same_parts(a: &Chart, b: &Chart) -> bool {
    a.states == b.states && a.rules == b.rules && a.edges == b.edges
}

impl Machine {
    fn new(charts: &[Chart]) -> Self {
        let mut places = BTreeMap::new();
        let mut builds: Vec<Build> = Vec::new();
        for chart in charts {
            if !builds.iter().any(|b| has_same_parts(&b.chart, chart)) {
                builds.push(Build::new(chart, &mut places));
            }
        }
        builds.sort_by_key(|build| {
            let Chart { states, rules, .. } = &build.chart;
            std::cmp::Reverse(states.len() + rules.len())
        });
        let mut parts = Vec::from_iter(places);
        parts.sort_by_key(|&(_, place)| place);
        Self {
            builds,
            parts: parts.into_iter().map(|(part, _)| (part, 0)).collect(),
            has_started: false,
        }
    }

    /// That of the build with the most parts.
    pub fn chart(&self) -> &Chart {
        &self.builds[0].chart
    }

    fn count(&mut self, build: usize, step: &Step) {
        let build = &self.builds[build];
        let (places, number) = match step.step {
            Kind::Enter => (&build.states, step.state),
            Kind::Fire => (&build.rules, step.rule),
            Kind::Take => (&build.edges, step.edge),
            _ => return,
        };
        self.has_started = true;
        if let Some(place) = number.and_then(|number| *places.get(number)?) {
            self.parts[place].1 += 1;
        }
    }

    pub fn states(&self) -> Share {
        self.share(|part| part.is_state)
    }

    /// With the `goto!`s.
    pub fn rules(&self) -> Share {
        self.share(|part| !part.is_state)
    }

    fn share(&self, is_counted: fn(&Part) -> bool) -> Share {
        let counted = self.parts.iter().filter(|(part, _)| is_counted(part));
        let share = |&(_, count): &(Part, u64)| Share {
            reached: usize::from(count > 0),
            all: 1,
        };
        counted.map(share).sum()
    }

    /// With their places, in the order of the source, and on one line the state first.
    pub fn unreached(&self) -> Vec<(usize, &Part)> {
        let unreached = self
            .parts
            .iter()
            .enumerate()
            .filter(|(_, (_, count))| *count == 0);
        let mut parts = Vec::from_iter(unreached.map(|(place, (part, _))| (place, part)));
        parts.sort_by_key(|(_, part)| (&part.file, part.line));
        parts
    }
}

impl Build {
    /// Adds the chart's parts to `places`, unless another build has.
    fn new(chart: &Chart, places: &mut BTreeMap<Part, usize>) -> Self {
        let mut repeats = BTreeMap::new();
        let mut place = |place: &Place, is_state, text| {
            let mut part = Part {
                file: chart.file_of(place).to_owned(),
                line: place.line,
                is_state,
                text,
                repeat: 0,
            };
            part.repeat = *(repeats.entry(part.clone()))
                .and_modify(|repeat| *repeat += 1)
                .or_insert(0);
            let next = places.len();
            *places.entry(part).or_insert(next)
        };
        let in_state = |rule: usize| {
            let rule = &chart.rules[rule];
            format!("{}: {}", chart.states[rule.state].name, rule.text)
        };
        let arrows = chart.edges.iter().filter(|edge| !edge.goto);
        let targets: HashMap<_, _> = arrows.map(|edge| (edge.rule, &edge.target)).collect();

        let states = chart
            .states
            .iter()
            .map(|state| (state.parent).map(|_| place(&state.place, true, state.name.clone())));
        let states = states.collect();
        let rules = chart.rules.iter().enumerate().map(|(number, rule)| {
            let text = match targets.get(&number) {
                Some(target) => format!("{} => {target}", in_state(number)),
                None => in_state(number),
            };
            (!rule.is_plain_block()).then(|| place(&rule.place, false, text))
        });
        let rules = rules.collect();
        let edges = chart.edges.iter().map(|edge| {
            let text = format!("{} {{ goto!({}) }}", in_state(edge.rule), edge.target);
            edge.goto.then(|| place(&edge.place, false, text))
        });
        Self {
            chart: chart.clone(),
            states,
            rules,
            edges: edges.collect(),
        }
    }
}

impl Part {
    pub fn verdict(&self) -> &'static str {
        if self.is_state {
            "never entered"
        } else {
            "never taken"
        }
    }
}

impl Share {
    pub fn percent(self) -> f64 {
        match self.all {
            0 => 100.0,
            all => (100 * self.reached) as f64 / all as f64,
        }
    }

    /// Rounded down, so that it is 100% only if nothing is missing.
    pub fn percent_text(self) -> String {
        let tenths = (1000 * self.reached).checked_div(self.all).unwrap_or(1000);
        format!("{}.{}%", tenths / 10, tenths % 10)
    }
}

impl std::iter::Sum for Share {
    fn sum<I: Iterator<Item = Self>>(shares: I) -> Self {
        shares.fold(Self::default(), |sum, share| Self {
            reached: sum.reached + share.reached,
            all: sum.all + share.all,
        })
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.reached, self.all)
    }
}
