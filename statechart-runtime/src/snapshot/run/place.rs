//! Putting the threads of a `run` where a save of format 3 has them.

use core::marker::PhantomData;

use super::outline::{self, Resumption};
use super::{ENDED, Owner, Run, Thread, is_active};
use crate::snapshot::Outlook;
use crate::snapshot::read::{self, LongText, Reader, Source, Text};
use crate::snapshot::words::{ThreadKey, Word};

/// An edited body cannot go on from a wait with more branches under way than this.
const MOST_MARKS: usize = 64;

/// Ends a run without its `finally!`s.
pub fn abandon(run: &mut dyn Run) {
    let schema = run.schema();
    (0..schema.locals.len()).for_each(|index| run.clear(index));
    (0..schema.threads.len()).for_each(|index| run.set_thread(index, Thread::UNSTARTED));
    place(run, ENDED, Thread::UNSTARTED);
}

/// Puts the thread that has `mark` there, if there is one.
fn place(run: &mut dyn Run, mark: u32, counters: Thread) -> Option<()> {
    let mut threads = run.schema().threads.iter().enumerate();
    let (index, at) = threads.find_map(|(index, thread)| {
        Some((index, thread.marks.iter().position(|&it| it == mark)?))
    })?;
    run.set_thread(
        index,
        Thread {
            position: at + 1,
            ..counters
        },
    );
    Some(())
}

/// Reads the marks, the outline and the threads, and says whether the body has been edited.
pub fn read_place<'de, S: Source<'de>>(
    owner: Owner,
    run: &mut dyn Run,
    outlook: &mut Outlook,
    list: &mut S,
) -> Result<bool, S::Error> {
    let mut room = [0; MOST_MARKS];
    let count = list.nested(Marks(&mut room))?;
    let marks = &room[..count.min(MOST_MARKS)];
    let is_long = S::IS_PACKED && list.value()?;
    let schema = run.schema();
    let mut compare = |saved: &str| -> Result<Option<Resumption>, S::Error> {
        if saved == schema.outline {
            return Ok(None);
        } else if let [] | [ENDED] = marks {
            return Ok(Some(Resumption::Shifted(0)));
        }
        let found = outline::resume(saved, marks, schema).filter(|_| count <= MOST_MARKS);
        match (schema.outline, outline::alias(saved, marks[0])) {
            _ if matches!(found, Some(Resumption::Misnamed)) => outlook.give_up(format_args!(
                "in {owner}, the wait that has the saved one's name has become another `run!`, `all!` or `race!`, or is in another `for`; \
                 keep its kind, its branches and the loops around it"
            )),
            _ if found.is_some() => return Ok(found),
            (_, None) => owner.impossible(),
            ("-", _) => outlook.give_up(format_args!("the save is in the middle of {owner}, which no longer has one; put it back")),
            (_, Some(alias)) => outlook.give_up(format_args!(
                "{owner} has changed, and none of its waits is surely the saved one; put `#[serde(alias = \"{alias}\")]` on that wait"
            )),
        }
        .map(|()| Some(Resumption::Nowhere))
    };
    let mut resumption = Ok(None);
    list.seeded(LongText(
        Text(&mut |saved| resumption = compare(saved)),
        is_long,
    ))?;
    let resumption = resumption?;
    list.nested(Threads {
        owner,
        run,
        marks,
        resumption,
    })?;
    let mut active = (0..schema.threads.len()).filter(|&thread| is_active(run, thread));
    if resumption.is_none()
        && marks
            .iter()
            .any(|&it| active.next().and_then(|thread| super::mark(run, thread)) != Some(it))
    {
        return owner.impossible();
    }
    Ok(resumption.is_some())
}

/// Gives how many there are, also if they do not all have room.
struct Marks<'a>(&'a mut [u32]);

impl<'de> Reader<'de> for Marks<'_> {
    type Value = usize;
    const WHAT: &'static str = "the marks of a `run`";
    const IS_LIST: bool = true;

    fn read<S: Source<'de>>(self, list: &mut S) -> Result<usize, S::Error> {
        let mut count = 0;
        while let Some(mark) = list.next(PhantomData)? {
            if let Some(room) = self.0.get_mut(count) {
                *room = mark;
            }
            count += 1;
        }
        Ok(count)
    }
}

struct Threads<'a> {
    owner: Owner,
    run: &'a mut dyn Run,
    marks: &'a [u32],
    /// `None` if the body is as it was.
    resumption: Option<Resumption>,
}

impl<'de> Reader<'de> for Threads<'_> {
    type Value = ();
    const WHAT: &'static str = "the waits of a `run`";
    const IS_LIST: bool = true;

    fn read<S: Source<'de>>(self, list: &mut S) -> Result<(), S::Error> {
        while let Some(SavedThread(mark, counters)) =
            list.next_nested(SavedThread(0, Thread::UNSTARTED))?
        {
            let (mark, counters) = match self.resumption {
                None => (mark, counters),
                Some(Resumption::Shifted(by)) if self.marks.contains(&mark) => {
                    (mark.wrapping_add(by), counters)
                }
                // The time left passes between a `wait!` and an `over!`. Any other count ends in the next update.
                Some(Resumption::Recast(new)) if self.marks.first() == Some(&mark) => {
                    let total = counters.total.max(counters.left);
                    (
                        new,
                        Thread {
                            frames: 1,
                            total,
                            ..counters
                        },
                    )
                }
                Some(_) => continue,
            };
            place(self.run, mark, counters)
                .map_or_else(|| self.owner.impossible::<_, S::Error>(), Ok)?;
        }
        Ok(())
    }
}

/// With its mark.
struct SavedThread(u32, Thread);

impl<'de> Reader<'de> for SavedThread {
    type Value = Self;
    const WHAT: &'static str = ThreadKey::WHAT;

    fn read<S: Source<'de>>(mut self, map: &mut S) -> Result<Self, S::Error> {
        let mut seen = 0;
        while let Some(key) = map.next_key(&mut seen)? {
            match key {
                ThreadKey::At => self.0 = map.value()?,
                ThreadKey::Frames => self.1.frames = map.value()?,
                ThreadKey::Left => self.1.left = map.time(false)?,
                ThreadKey::Owed => self.1.owed = map.time(false)?,
                ThreadKey::Total => self.1.total = map.time(false)?,
            }
        }
        read::require_key(seen, ThreadKey::At).map(|()| self)
    }
}
