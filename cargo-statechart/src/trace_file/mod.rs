//! Reading a trace, also while it is being written.

mod records;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use self::records::*;

const VERSION: u64 = 1;
/// A file that is no trace may have no line break at all.
const LONGEST_HEADER: usize = 1 << 16;

/// The `.jsonl` files in a folder, by name.
pub fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| cannot_read(folder))? {
        let path = entry.with_context(|| cannot_read(folder))?.path();
        if path.extension().is_some_and(|ending| ending == "jsonl") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// Whether the file begins as a trace of any version does, however damaged.
pub fn is_trace(path: &Path) -> bool {
    let first_line = || {
        let mut reader = Reader::open(path).ok()?;
        reader.read_line().ok()?.then_some(reader.line)
    };
    let has_key = |line: Vec<u8>| memchr::memmem::find(&line, br#""statechart_trace""#).is_some();
    path.is_file() && first_line().is_some_and(has_key)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub struct Reader {
    path: PathBuf,
    input: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    /// The last line read, or as much of the next as has been written.
    line: Vec<u8>,
    is_line_whole: bool,
    line_number: usize,
    /// Those after the last line read, which have been skipped.
    blank_lines: usize,
    has_header: bool,
}

impl Reader {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let file = File::open(path).with_context(|| cannot_read(path))?;
        let text = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file);
        Ok(Self {
            path: path.to_owned(),
            input: BufReader::with_capacity(1 << 16, text),
            line: Vec::new(),
            is_line_whole: false,
            line_number: 0,
            blank_lines: 0,
            has_header: false,
        })
    }

    /// `None` at the end of what has been written so far. Lines of unknown kinds are skipped.
    #[inline(always)]
    pub fn next(&mut self) -> anyhow::Result<Option<Record<'_>>> {
        while self.read_line()? {
            if !self.has_header {
                return self.header().map(|header| Some(Record::Header(header)));
            }
            let line = self.line.trim_ascii_start();
            // Only a tool that has rewritten the file puts other text before the key.
            let key = if line.starts_with(br#"{"step":"#) {
                Key::Step
            } else {
                self.parse::<Keys>()?.key()
            };
            match key {
                Key::Step => return self.parse().map(|step| Some(Record::Step(step))),
                Key::Panic => return self.parse().map(|panic| Some(Record::Panic(panic))),
                Key::Chart(number) => {
                    let chart: Chart = self.parse()?;
                    check(&chart).with_context(|| self.place())?;
                    return Ok(Some(Record::Chart(number, chart)));
                }
                Key::Header => bail!(
                    "{}: another trace begins here. Keep each in its own file, and open their folder",
                    self.place()
                ),
                Key::Other => {}
            }
        }
        Ok(None)
    }

    /// For when `next` has given `None` and nothing more will be written: fails if the file was no
    /// trace, and otherwise says whether it ends in the middle of a line.
    pub fn is_cut_off(&self) -> anyhow::Result<bool> {
        ensure!(self.has_header, self.no_header());
        Ok(!self.line.trim_ascii().is_empty())
    }

    /// The file and the line last read, for a message.
    pub fn place(&self) -> String {
        format!("{}, line {}", self.path.display(), self.line_number)
    }

    /// Whether there was a whole line that is not blank.
    fn read_line(&mut self) -> anyhow::Result<bool> {
        loop {
            if std::mem::take(&mut self.is_line_whole) {
                self.line.clear();
            }
            let begins_line = self.line.is_empty();
            self.read_to_break()
                .with_context(|| cannot_read(&self.path))?;
            if begins_line && !self.line.is_empty() {
                self.line_number += 1 + std::mem::take(&mut self.blank_lines);
            }
            self.is_line_whole = self.ends_line().with_context(|| cannot_read(&self.path))?;
            if !self.is_line_whole || !self.line.trim_ascii().is_empty() {
                return Ok(self.is_line_whole);
            }
        }
    }

    /// As `read_until` does, whose search is several times slower.
    fn read_to_break(&mut self) -> io::Result<()> {
        while self.has_header || self.line.len() < LONGEST_HEADER {
            let buffer = self.input.fill_buf()?;
            let found = memchr::memchr(b'\n', buffer);
            let length = found.map_or(buffer.len(), |at| at + 1);
            self.line.extend_from_slice(&buffer[..length]);
            self.input.consume(length);
            if found.is_some() || length == 0 {
                break;
            }
        }
        Ok(())
    }

    /// The last line goes by its text, since an editor may add or drop breaks after it.
    fn ends_line(&mut self) -> io::Result<bool> {
        let has_break = self.line.ends_with(b"\n");
        while has_break && let Some(&next) = self.input.fill_buf()?.first() {
            if !next.is_ascii_whitespace() {
                return Ok(true);
            }
            self.blank_lines += usize::from(next == b'\n');
            self.input.consume(1);
        }
        Ok(
            match serde_json::from_slice::<Keys>(self.line.trim_ascii_end()) {
                Ok(_) => true,
                Err(error) => has_break && !error.is_eof(),
            },
        )
    }

    fn header(&mut self) -> anyhow::Result<Header> {
        let keys = self.parse::<Keys>().ok();
        let version =
            (keys.and_then(|keys| keys.statechart_trace)).ok_or_else(|| self.no_header())?;
        ensure!(
            version <= VERSION,
            "{} is a trace of version {version}, and this cargo-statechart reads up to version \
             {VERSION}. Install a later one",
            self.path.display()
        );
        self.has_header = true;
        self.parse()
    }

    fn no_header(&self) -> anyhow::Error {
        if self.line.starts_with(br#"{"statechart_trace""#)
            && let Err(damage) = self.parse::<Keys>()
        {
            return damage;
        }
        anyhow!(
            "{} is not a trace: it does not begin with a line like {{\"statechart_trace\":{VERSION}}}. \
             A program writes one when STATECHART_TRACE names a folder",
            self.path.display()
        )
    }

    /// The line last read, as a `T`. A step is large, and each call that returns it copies it.
    #[inline(always)]
    fn parse<'a, T: Deserialize<'a>>(&'a self) -> anyhow::Result<T> {
        let line = str::from_utf8(&self.line)
            .map_err(|_| anyhow!("{}: the text is not UTF-8", self.place()))?;
        serde_json::from_str(line.trim_ascii_end()).map_err(|error| {
            // serde_json counts lines in the text that it was given, which is only this one.
            let cause = error.to_string().replace(" at line 1 column", " at column");
            anyhow!("{}: {cause}", self.place())
        })
    }
}

/// The keys that tell what a line is.
#[derive(Deserialize)]
struct Keys {
    statechart_trace: Option<u64>,
    step: Option<IgnoredAny>,
    panic: Option<IgnoredAny>,
    chart: Option<usize>,
    states: Option<IgnoredAny>,
}

enum Key {
    Header,
    Step,
    Panic,
    Chart(usize),
    Other,
}

impl Keys {
    fn key(self) -> Key {
        match self {
            Self {
                statechart_trace: Some(_),
                ..
            } => Key::Header,
            Self { step: Some(_), .. } => Key::Step,
            Self { panic: Some(_), .. } => Key::Panic,
            Self {
                chart: Some(number),
                states: Some(_),
                ..
            } => Key::Chart(number),
            _ => Key::Other,
        }
    }
}
