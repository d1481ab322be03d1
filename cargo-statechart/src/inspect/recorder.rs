//! The lines of traces to batches.

use std::borrow::Cow;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{env, fs, mem};

use anyhow::{Context, ensure};
use foldhash::{HashMap, HashSet};

use super::batch::{self, Batch, Content, DrawnChart, Feed, Instance, Row, Status};
use super::layers::{self, Layers};
use crate::drawing;
use crate::sources::{Quotes, Sources};
use crate::trace_file::{Chart, Header, Kind, Panic, Reader, Record, Step};

/// Numbers what it reads across all processes, as the page does.
#[derive(Default)]
pub struct Recorder {
    feed: Arc<Feed>,
    batch: Batch,
    /// The workspace's root, if the tool runs the program itself.
    root: Option<PathBuf>,
    charts: Vec<KnownChart>,
    contents: HashMap<Content, u32>,
    texts: HashMap<String, u32>,
    configurations: HashMap<Layers, u32>,
    sources: Sources,
    notices: Vec<String>,
    processes: usize,
    instances: u32,
    steps: usize,
}

/// Programs share a chart only if their source lines are the same too.
#[derive(PartialEq)]
struct KnownChart {
    chart: Chart,
    quotes: Quotes,
}

/// One trace, as far as it has been read.
pub struct Process {
    reader: Reader,
    known: Known,
}

#[derive(Default)]
struct Known {
    place: usize,
    header: Header,
    /// By their numbers in the file.
    charts: HashMap<usize, usize>,
    instances: HashMap<u64, Progress>,
    /// Where the source of a chart was found whole, by the chart's place.
    roots: HashMap<usize, PathBuf>,
    /// The chart, file and line of each wait so far.
    waits: HashSet<(usize, u32, u32)>,
    has_panic_message: bool,
}

struct Progress {
    place: u32,
    chart: usize,
    layers: Layers,
    configuration: u32,
    call: Option<u64>,
}

impl Recorder {
    pub fn new(feed: Arc<Feed>, root: Option<PathBuf>) -> Self {
        Self {
            feed,
            root,
            ..Self::default()
        }
    }

    pub fn open(&self, file: &Path) -> anyhow::Result<Process> {
        Ok(Process {
            reader: Reader::open(file)?,
            known: Known::default(),
        })
    }

    /// Publishes all that the process has written so far.
    pub fn read(&mut self, Process { reader, known }: &mut Process) -> anyhow::Result<()> {
        while let Some(record) = reader.next()? {
            match record {
                Record::Header(header) => self.add_process(header, known),
                Record::Chart(number, chart) => self.add_chart(number, chart, known),
                Record::Step(step) if step.step == Kind::Unknown => {}
                Record::Step(step) => {
                    let is_panic = step.step == Kind::Panic;
                    self.add_step(&step, known)
                        .with_context(|| reader.place())?;
                    if is_panic {
                        self.add_panic(reader.parse()?, self.steps - 1, known);
                    }
                }
                Record::Panic(panic) => self.add_panic(panic, self.steps, known),
            }
            if self.batch.is_full() {
                self.publish();
            }
        }
        if self.batch.has_rows() || !self.batch.news.panics.is_empty() {
            self.publish();
        }
        Ok(())
    }

    /// For when the process will write no more.
    pub fn close(&mut self, Process { reader, .. }: &Process) -> anyhow::Result<()> {
        if reader.is_cut_off()? {
            let place = reader.place();
            self.notice(format!(
                "{place}: the trace is cut off. The page shows the run up to there"
            ));
        }
        Ok(())
    }

    /// Tells the page now, and the terminal at the end, since until then that is the program's.
    pub fn notice(&mut self, notice: String) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice.clone());
            self.batch.news.notices.push(notice);
            self.publish();
        }
    }

    pub fn set_status(&mut self, status: Status) {
        self.batch.news.status = Some(status);
        self.publish();
    }

    pub fn end(&mut self, status: Status) {
        self.set_status(status);
        for notice in &self.notices {
            eprintln!("warning: {notice}");
        }
    }

    pub fn summary(&self) -> String {
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let steps = counted(self.steps, "step");
        format!(
            "{steps} of {}",
            counted(self.instances as usize, "instance")
        )
    }

    fn publish(&mut self) {
        self.feed.publish(&mem::take(&mut self.batch));
    }

    fn add_process(&mut self, header: Header, known: &mut Known) {
        self.batch.news.processes.push(batch::Process {
            program: header.program.clone(),
            id: header.process,
        });
        known.header = header;
        known.place = self.processes;
        self.processes += 1;
    }

    fn add_chart(&mut self, number: usize, chart: Chart, known: &mut Known) {
        // A chart's paths start at the workspace's root. That is at or above the folder in which the
        // program ran or, for a trace from elsewhere, the current one.
        let here = env::current_dir().unwrap_or_default();
        let roots = (known.header.directory.ancestors())
            .chain(self.root.as_deref())
            .chain(here.ancestors());
        let (quotes, root) = self.sources.quote(&chart, roots);
        let new = KnownChart { chart, quotes };
        let place = self.charts.iter().position(|other| *other == new);
        let place = place.unwrap_or_else(|| {
            self.batch.news.charts.push(DrawnChart {
                svg: drawing::svg(&new.chart),
                chart: new.chart.clone(),
                quotes: new.quotes.clone(),
            });
            self.charts.push(new);
            self.charts.len() - 1
        });
        known.charts.insert(number, place);
        known.roots.extend(root.map(|root| (place, root)));
    }

    /// Where panics have messages, a step without one is only of a call that such a panic has left.
    fn add_panic(&mut self, written: Panic, step: usize, known: &mut Known) {
        if written.message.is_none() && known.has_panic_message {
            return;
        }
        known.has_panic_message |= written.message.is_some();
        let started = Duration::from_millis(known.header.started);
        let source = known.roots.values().find_map(|root| {
            let path = root.join(written.file.as_ref()?);
            let started = SystemTime::UNIX_EPOCH.checked_add(started)?;
            let is_in_project = fs::canonicalize(&path)
                .ok()?
                .starts_with(fs::canonicalize(root).ok()?);
            self.sources
                .line_as_of(&path, written.line?, started)
                .filter(|_| is_in_project)
        });
        self.batch.news.panics.push(batch::Panic {
            written,
            process: known.place,
            step,
            source,
        });
    }

    fn add_step(&mut self, step: &Step, known: &mut Known) -> anyhow::Result<()> {
        if step.step == Kind::Appear {
            self.add_instance(step, known)?;
        }
        let progress = (known.instances.get_mut(&step.instance))
            .with_context(|| format!("instance {} has not appeared", step.instance))?;
        let chart = &self.charts[progress.chart].chart;
        let (subject, text, detail) = essentials(step, chart)?;
        let news = &mut self.batch.news;
        let text_place = place_of(text, &mut self.texts, &mut news.texts);
        if let (Kind::Wait, Some(line)) = (step.step, step.line)
            && known.waits.insert((progress.chart, text_place, line))
            && let Some(root) = known.roots.get(&progress.chart)
            && let Some(source) = self.sources.wait(&root.join(text), line)
        {
            news.waits.push(batch::Wait {
                chart: progress.chart,
                file: text.to_owned(),
                line,
                source,
            });
        }
        if layers::apply(step, &mut progress.layers) {
            progress.configuration = place_of(
                &progress.layers,
                &mut self.configurations,
                &mut news.configurations,
            );
        }
        let content = Content {
            kind: step.step,
            chart: progress.chart,
            subject,
            detail: place_of(&*detail, &mut self.texts, &mut news.texts),
        };
        let row = Row {
            time: step.time,
            frame: step.frame,
            instance: progress.place,
            content: place_of(&content, &mut self.contents, &mut news.contents),
            text: text_place,
            configuration: progress.configuration,
            begins_call: progress.call.replace(step.call) != Some(step.call),
        };
        self.batch.push(&row);
        self.steps += 1;
        Ok(())
    }

    fn add_instance(&mut self, step: &Step, known: &mut Known) -> anyhow::Result<()> {
        let number = step.chart.context("missing field `chart`")?;
        let &chart = (known.charts.get(&number))
            .with_context(|| format!("chart {number} has not been described"))?;
        for &state in step.layers.iter().flatten() {
            subject("state", Some(state), self.charts[chart].chart.states.len())?;
        }
        // A program forgets an instance that has rested for long, which may then appear again.
        if known
            .instances
            .get(&step.instance)
            .is_some_and(|it| it.chart == chart)
        {
            return Ok(());
        }
        self.batch.news.instances.push(Instance {
            process: known.place,
            number: step.instance,
            chart,
            outer: step.outer,
            outer_state: step.outer_state,
            copy_of: step.copy_of,
        });
        let progress = Progress {
            place: self.instances,
            chart,
            layers: Layers::new(),
            configuration: 0,
            call: None,
        };
        known.instances.insert(step.instance, progress);
        self.instances += 1;
        Ok(())
    }
}

/// The place of `value` among all of its kind. The first time, it is added to `news`.
fn place_of<T>(value: &T, places: &mut HashMap<T::Owned, u32>, news: &mut Vec<T::Owned>) -> u32
where
    T: ?Sized + Eq + Hash + ToOwned<Owned: Eq + Hash>,
{
    if let Some(&place) = places.get(value) {
        return place;
    }
    let place = places.len() as u32;
    places.insert(value.to_owned(), place);
    news.push(value.to_owned());
    place
}

/// The step's subject, text and detail, as [`Content`] and [`Row`] describe them.
fn essentials<'a>(
    step: &'a Step,
    chart: &'a Chart,
) -> anyhow::Result<(usize, &'a str, Cow<'a, str>)> {
    let state = || subject("state", step.state, chart.states.len());
    let rule = || subject("rule", step.rule, chart.rules.len());
    let (subject, text, detail): (usize, &str, &str) = match step.step {
        Kind::Appear | Kind::Name => (0, &step.name, ""),
        Kind::Offer => (0, &step.event, &step.from),
        Kind::Ignored if step.kept => {
            return Ok((0, &step.event, format!("{} kept", step.why).into()));
        }
        Kind::Handled | Kind::Deferred | Kind::Ignored | Kind::Expired => {
            (0, &step.event, &step.why)
        }
        Kind::Guard => {
            let answer = step.answer.context("missing field `answer`")?;
            (rule()?, "", if answer { "true" } else { "false" })
        }
        Kind::Fire | Kind::Hold => (rule()?, "", ""),
        Kind::Take => (subject("edge", step.edge, chart.edges.len())?, "", ""),
        Kind::Exit | Kind::Enter | Kind::Ran => (state()?, "", ""),
        Kind::Wait => {
            let line = step.line.context("missing field `line`")?.to_string();
            let file: &str = if step.file.is_empty() {
                &chart.file
            } else {
                &step.file
            };
            return Ok((state()?, file, line.into()));
        }
        Kind::Error => (state()?, &step.error, ""),
        Kind::Fault => (state()?, &step.fault, ""),
        Kind::Finish => {
            let mut last = 0;
            for &state in &step.states {
                last = subject("state", Some(state), chart.states.len())?;
            }
            (last, "", "")
        }
        Kind::Panic => {
            step.rule.map(|_| rule()).transpose()?;
            (step.state.map_or(Ok(0), |_| state())?, &step.panic, "")
        }
        Kind::Push | Kind::Pop | Kind::Clear | Kind::Unknown => (0, "", ""),
    };
    Ok((subject, text, detail.into()))
}

/// The value of `key`, which must be a place in a list of `length`.
fn subject(key: &str, value: Option<usize>, length: usize) -> anyhow::Result<usize> {
    let place = value.with_context(|| format!("missing field `{key}`"))?;
    ensure!(place < length, "the chart has no {key} {place}");
    Ok(place)
}
