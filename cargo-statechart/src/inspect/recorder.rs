//! The lines of traces to batches.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{env, fs, mem};

use anyhow::Context;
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
    panics: usize,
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
    /// The places of the panics, by their numbers in the file.
    panics: HashMap<u64, usize>,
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
                    let panic =
                        (step.step == Kind::Panic).then(|| self.add_panic(step.to_panic(), known));
                    self.add_step(&step, panic, known)
                        .with_context(|| reader.place())?;
                }
                Record::Panic(panic) => _ = self.add_panic(panic, known),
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

    /// Gives its place. The calls that one panic has cut short share that.
    fn add_panic(&mut self, written: Panic, known: &mut Known) -> usize {
        let place = (written.number).map_or(self.panics, |number| {
            *known.panics.entry(number).or_insert(self.panics)
        });
        if place < self.panics {
            return place;
        }
        self.panics += 1;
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
            step: self.steps,
            source,
        });
        place
    }

    fn add_step(
        &mut self,
        step: &Step,
        panic: Option<usize>,
        known: &mut Known,
    ) -> anyhow::Result<()> {
        if step.step == Kind::Appear {
            self.add_instance(step, known)?;
        }
        let progress = (known.instances.get_mut(&step.instance))
            .with_context(|| format!("instance {} has not appeared", step.instance))?;
        let chart = &self.charts[progress.chart].chart;
        let subject = step.subject(chart)?;
        let text = match step.step {
            Kind::Wait => first_filled([&step.file, &chart.file]),
            _ => first_filled([
                &step.name,
                &step.event,
                &step.error,
                &step.fault,
                &step.panic,
            ]),
        };
        let detail = first_filled([&step.from, &step.why, &step.block]);
        let news = &mut self.batch.news;
        let text_place = place_of(text, &mut self.texts, &mut news.texts);
        if let (Kind::Wait, Some(line)) = (step.step, step.line)
            && known.waits.insert((progress.chart, text_place, line))
            && let Some(root) = known.roots.get(&progress.chart)
            && let Some(source) = self.sources.wait(chart, root, text, line)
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
            detail: place_of(detail, &mut self.texts, &mut news.texts),
            panic,
            rule: step.rule,
            line: step.line,
            answer: step.answer,
            failed: step.failed,
            kept: step.kept,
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

fn first_filled<const N: usize>(texts: [&str; N]) -> &str {
    texts
        .into_iter()
        .find(|text| !text.is_empty())
        .unwrap_or("")
}
