//! A `run` in formats 1 and 2: the text of its shape, and a map of its struct's fields.

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, value};

use super::load::{Locals, RunReader};
use super::{LoadRun, Run, Thread, abandon, is_active};
use crate::machine::Nanos;
use crate::snapshot::primitive::Value;
use crate::snapshot::read::{self, LONGEST_LENT_TEXT, LongText, Reader, Source, Text, refuse};
use crate::snapshot::words::RunKey;

/// `key` is the first key of `map`, which has been read.
pub fn read<'de, L: Locals<'de>, S: Source<'de>>(
    mut reader: RunReader<'_, L>,
    mut key: Option<RunKey>,
    mut seen: u32,
    map: &mut S,
) -> Result<(), S::Error> {
    let owner = reader.owner;
    let schema = reader.run.run().schema();
    // The position of having ended, in a shape that is not today's.
    let mut other_end = None;
    let mut position = 0;
    while let Some(known) = key {
        match known {
            RunKey::Shape => {
                let compare = &mut |saved: &str| {
                    other_end = (saved != schema.old_shape).then(|| count_stops(saved) + 1)
                };
                map.seeded(LongText(
                    Text(compare),
                    schema.old_shape.len() > LONGEST_LENT_TEXT,
                ))?;
            }
            RunKey::Values => {
                position = map.nested(Values {
                    reader: &mut reader,
                    other_end,
                })?
            }
            _ => return owner.impossible(),
        }
        key = map.next_key(&mut seen)?;
    }
    read::require_key::<_, S::Error>(seen, RunKey::Shape)?;
    read::require_key::<_, S::Error>(seen, RunKey::Values)?;
    match other_end {
        Some(end) if position == end => abandon(reader.run.run_mut()),
        Some(_) if position > 0 => reader.outlook.give_up::<S::Error>(format_args!(
            "{owner} has changed its shape or is gone, and a save of version 1 or 2 cannot be followed through that; put it back as it was"
        ))?,
        _ => {}
    }
    restore_nones(&mut reader);
    owner.finish(reader.run.run_mut(), other_end.is_some(), reader.outlook)
}

/// The places where the body of that shape can rest.
fn count_stops(shape: &str) -> usize {
    let mut depth = 0usize;
    let words = shape.split_inclusive([';', '{', '}', '(', ')']);
    let stops = words.map(|word| {
        let is_in_body = depth == 0;
        depth =
            (depth + usize::from(word.ends_with('('))).saturating_sub(word.ends_with(')').into());
        match word {
            _ if !is_in_body => 0,
            "step;" => 2,
            "frames;" | "time;" | "until;" | "over;" | "run;" | "all(" | "race(" => 1,
            _ => word.starts_with("run ").into(),
        }
    });
    stops.sum()
}

/// TOML leaves out a key whose value is `None`. This puts back those that the run needs where it is.
fn restore_nones<'de>(reader: &mut RunReader<'_, impl Locals<'de>>) {
    fn from<'de>(reader: &mut RunReader<'_, impl Locals<'de>>, index: usize) {
        if index == reader.run.run().schema().locals.len() {
            return;
        }
        let fill = |reader: &mut RunReader<'_, _>| {
            Local(reader, index)
                .deserialize(Value::Missing("").given::<value::Error>())
                .is_ok()
        };
        let was_missing = !reader.run.run().local(index).0 && fill(reader);
        from(reader, index + 1);
        if was_missing {
            reader.run.run_mut().clear(index);
            if !reader.run.run().is_consistent() {
                fill(reader);
            }
        }
    }
    if !reader.run.run().is_consistent() {
        from(reader, 0);
    }
}

/// Until [`restore_lateness`], the time left of an overdue wait is how late it is, with its bits inverted.
fn lateness(left: Nanos) -> Option<Nanos> {
    Some(Nanos(!left.0)).filter(|late| (1..1 << 56).contains(&late.0))
}

/// Sets all the waits of `run` back to when the first was due, and has it owe the time since. A run
/// without `#[carry_time]` can owe none.
#[inline]
pub fn restore_lateness<'de, T: LoadRun<'de>>(mut run: T, is_old: bool) -> T {
    if is_old {
        let mut owed = Nanos::ZERO;
        run.each_run(&mut |run| {
            let active = (0..run.schema().threads.len()).filter(|&index| is_active(run, index));
            owed = active
                .filter_map(|index| lateness(run.thread(index).left))
                .fold(owed, Nanos::max);
        });
        run.set_thread(
            0,
            Thread {
                owed,
                ..run.thread(0)
            },
        );
        let owed = run.thread(0).owed;
        run.each_run(&mut |run| set_back(run, owed));
    }
    run
}

fn set_back(run: &mut dyn Run, by: Nanos) {
    for index in 0..run.schema().threads.len() {
        let thread = run.thread(index);
        let left = lateness(thread.left).map_or(thread.left.plus(by), |late| by.less(late));
        run.set_thread(index, Thread { left, ..thread });
    }
}

struct Local<'a, 'r, L>(&'a mut RunReader<'r, L>, usize);

impl<'de, L: Locals<'de>> DeserializeSeed<'de> for Local<'_, '_, L> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.0.run.load_local(self.1, from, self.0.outlook)
    }
}

enum ValueKey {
    Local(usize),
    /// The thread, and the index of what follows `wait` in [`COUNTERS`].
    Counter(usize, usize),
    Gone,
}

const COUNTERS: [&str; 5] = ["", "_frames", "_time_left", "_time_total", "_is_overdue"];

fn parse_counter(key: &str) -> Option<ValueKey> {
    let (thread, counter) = match key.strip_prefix("branch_") {
        Some(rest) => rest
            .split_once('_')
            .and_then(|(thread, rest)| Some((thread.parse().ok()?, rest)))?,
        None => (0, key),
    };
    let counter = counter.strip_prefix("wait")?;
    Some(ValueKey::Counter(
        thread,
        COUNTERS.iter().position(|it| *it == counter)?,
    ))
}

/// Gives the body's position.
struct Values<'a, 'r, L> {
    reader: &'a mut RunReader<'r, L>,
    other_end: Option<usize>,
}

impl<'de, L: Locals<'de>> Reader<'de> for Values<'_, '_, L> {
    type Value = usize;
    const WHAT: &'static str = "the values of a `run`";

    fn read<S: Source<'de>>(self, map: &mut S) -> Result<usize, S::Error> {
        let Self { reader, other_end } = self;
        let schema = reader.run.run().schema();
        let find = |key: &str| {
            let local = schema
                .locals
                .iter()
                .position(|local| local.old_key == key)
                .map(ValueKey::Local);
            match local.or_else(|| parse_counter(key)) {
                None if other_end.is_none() => refuse!("unknown key `{key}` in {}", Self::WHAT),
                found => Ok(found.unwrap_or(ValueKey::Gone)),
            }
        };
        let mut position = None;
        while let Some(key) = map.next_text(find)? {
            match key {
                ValueKey::Local(index) => map.seeded(Local(reader, index))?,
                ValueKey::Gone => _ = map.value::<IgnoredAny>()?,
                ValueKey::Counter(index, counter) => {
                    let mut thread = reader.run.run().thread(index);
                    let end = other_end
                        .filter(|_| index == 0)
                        .or(schema.threads.get(index).map(|it| it.marks.len()));
                    match COUNTERS[counter] {
                        "" if end > Some(u8::MAX.into()) => {
                            thread.position = map.value::<u16>()?.into()
                        }
                        "" => thread.position = map.value::<u8>()?.into(),
                        "_frames" => thread.frames = map.value()?,
                        "_time_left" => {
                            thread.left.0 ^= match map.time(true)? {
                                left if lateness(left).is_some() => Nanos::NEVER.0,
                                left => left.0,
                            }
                        }
                        "_time_total" => thread.total = map.time(true)?,
                        // This key may come before the time or after it.
                        _ if map.value()? => thread.left.0 = !thread.left.0,
                        _ => {}
                    }
                    position = position.or((index == 0 && counter == 0).then_some(thread.position));
                    if other_end.is_none() {
                        reader.run.run_mut().set_thread(index, thread);
                    }
                }
            }
        }
        position.map_or_else(|| refuse!("`wait` is missing from {}", Self::WHAT), Ok)
    }
}
