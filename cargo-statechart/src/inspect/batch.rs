//! A run as the page gets it: a list of batches, each of which adds to those before. `batch.js`
//! reads them.
//!
//! A batch is the length of its JSON and that of its rows, as little-endian `u32`s, then [`News`] as
//! JSON, then a [`Row`] for each step. What many steps share is in the news once, and rows give its
//! place among all of its kind.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;

use super::layers::Layers;
use crate::sources::Quotes;
use crate::trace_file::{self, Chart, Kind};

#[derive(Default)]
pub struct Batch {
    pub news: News,
    rows: Vec<u8>,
}

#[derive(Default, Serialize)]
pub struct News {
    /// One for each trace.
    pub processes: Vec<Process>,
    pub charts: Vec<DrawnChart>,
    pub instances: Vec<Instance>,
    pub contents: Vec<Content>,
    pub texts: Vec<String>,
    pub configurations: Vec<Layers>,
    pub waits: Vec<Wait>,
    pub panics: Vec<Panic>,
    pub notices: Vec<String>,
    pub status: Option<Status>,
}

#[derive(Serialize)]
pub struct Process {
    pub program: String,
    pub id: Option<u32>,
}

/// The source line at which a `run` of a chart waits.
#[derive(Serialize)]
pub struct Wait {
    pub chart: usize,
    pub file: String,
    pub line: u32,
    pub source: String,
}

#[derive(Serialize)]
pub struct Panic {
    #[serde(flatten)]
    pub written: trace_file::Panic,
    pub process: usize,
    /// How many steps come before it.
    pub step: usize,
    pub source: Option<String>,
}

#[derive(Serialize)]
pub struct DrawnChart {
    #[serde(flatten)]
    pub chart: Chart,
    pub quotes: Quotes,
    /// The error is why there is none.
    pub svg: Result<String, String>,
}

/// `number`, `outer` and `copy_of` are the numbers that instances have in their process.
#[derive(Serialize)]
pub struct Instance {
    pub process: usize,
    pub number: u64,
    pub chart: usize,
    pub outer: Option<u64>,
    pub outer_state: Option<usize>,
    pub copy_of: Option<u64>,
}

/// A step without its time, instance and text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Content {
    pub kind: Kind,
    pub chart: usize,
    /// The state, rule or edge, where the kind has one.
    pub subject: usize,
    /// A text: where an event is from, why it was ignored, or the block of an error, a fault or a panic.
    pub detail: u32,
    /// Its place among the panics.
    pub panic: Option<usize>,
    // The rest are the step's keys.
    pub rule: Option<usize>,
    pub line: Option<u32>,
    pub answer: Option<bool>,
    pub failed: bool,
    pub kept: bool,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
pub enum Status {
    Building,
    Running,
    /// With the compiler's errors. This and those below are only in the last batch.
    BuildFailed(String),
    Recorded,
    /// With the exit status.
    Ended(String),
    Failed(String),
}

pub struct Row {
    pub time: u64,
    pub frame: u64,
    pub instance: u32,
    pub content: u32,
    /// The event, error, fault, panic or name, or the file of a wait.
    pub text: u32,
    /// The instance's active states after the step.
    pub configuration: u32,
    /// Whether it is the instance's first step in a `send` or an `update`.
    pub begins_call: bool,
}

impl Batch {
    const FULL_BYTES: usize = 1 << 20;

    pub fn push(&mut self, row: &Row) {
        for number in [row.time, row.frame] {
            self.rows.extend((number as f64).to_le_bytes());
        }
        let text_and_flag = row.text << 1 | u32::from(row.begins_call);
        for word in [row.instance, row.content, row.configuration, text_and_flag] {
            self.rows.extend(word.to_le_bytes());
        }
    }

    pub fn has_rows(&self) -> bool {
        !self.rows.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= Self::FULL_BYTES
    }

    fn encode(&self) -> Arc<[u8]> {
        let news = serde_json::to_vec(&self.news).expect("the news has no map");
        let lengths = [news.len(), self.rows.len()].map(|length| (length as u32).to_le_bytes());
        [lengths.as_flattened(), &news, &self.rows].concat().into()
    }
}

/// The batches so far.
#[derive(Default)]
pub struct Feed {
    batches: Mutex<Vec<Arc<[u8]>>>,
    has_grown: Condvar,
}

impl Feed {
    pub fn publish(&self, batch: &Batch) {
        let bytes = batch.encode();
        self.lock().push(bytes);
        self.has_grown.notify_all();
    }

    /// The batches from the place `first` on. Waits up to `patience` for there to be one.
    pub fn since(&self, first: usize, patience: Duration) -> Vec<Arc<[u8]>> {
        let (batches, _) = (self.has_grown)
            .wait_timeout_while(self.lock(), patience, |batches| batches.len() <= first)
            .unwrap_or_else(PoisonError::into_inner);
        batches.get(first..).unwrap_or_default().to_vec()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<[u8]>>> {
        self.batches.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
