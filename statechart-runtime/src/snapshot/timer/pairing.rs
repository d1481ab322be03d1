//! Finding which of a state's timers each saved one is.

use core::marker::PhantomData;

use super::{AMOUNT_HASH, BODY_HASH, IN_FRAMES, IS_PERIODIC, KIND, Timer, TimerSchema};
use crate::snapshot::change::{LostName, Outlook, parse_hash};
use crate::snapshot::read::{self, Reader, Source, refuse};
use crate::snapshot::words::{Progress, TimerKey, Word};

/// A state in which more timers than this have been edited or removed cannot go on.
const MOST_EDITED: usize = 32;

pub struct TimersReader<'a> {
    pub state: &'static str,
    pub known: &'static [TimerSchema],
    /// Takes the saved timer for each of `known`.
    pub timers: &'a mut [Option<Timer>],
    pub outlook: &'a mut Outlook,
    pub is_old: bool,
}

/// A saved timer that has not been paired.
#[derive(Clone, Copy)]
struct Saved {
    id: u64,
    timer: Timer,
    /// The timer that has its name or its id as a name or an alias.
    claimant: Option<usize>,
    name: LostName,
}

impl<'de> Reader<'de> for TimersReader<'_> {
    type Value = ();
    const WHAT: &'static str = "a state's timers";

    #[inline]
    fn read<S: Source<'de>>(mut self, map: &mut S) -> Result<(), S::Error> {
        if !S::IS_PACKED && self.is_old {
            return self.read_old(map);
        }
        let mut first = None;
        self.read_unedited(map, &mut first)?;
        first.map_or(Ok(()), |first| self.pair_edited(first, map))
    }
}

impl TimersReader<'_> {
    /// Formats 1 and 2 know a timer by its keyword and amount alone.
    fn read_old<'de, S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let known = self.known;
        let find = |key: &str| {
            let index = known.iter().position(|timer| timer.aliases.contains(&key));
            let index = index.or_else(|| known.iter().position(|timer| timer.old_key == key));
            let in_frames = key.contains(" frames");
            Ok((
                index.filter(|&it| known[it].in_frames() == in_frames),
                u64::from(in_frames),
            ))
        };
        while let Some((index, id)) = map.next_text(find)? {
            let mut timer = Timer::WAITING;
            map.nested(TimerReader {
                id,
                timer: &mut timer,
                is_old: true,
                on_name: &mut |_| {},
            })?;
            timer.is_edited = index.is_some_and(|it| !known[it].aliases.is_empty());
            if let Some(index) = index
                && self.timers[index].replace(timer).is_some()
            {
                return read::twice(known[index].old_key);
            }
        }
        Ok(())
    }

    /// Pairs the timers that are as they were, until it has read one that is not into `edited`.
    #[inline]
    fn read_unedited<'de, S: Source<'de>>(
        &mut self,
        map: &mut S,
        edited: &mut Option<Saved>,
    ) -> Result<(), S::Error> {
        let known = self.known;
        let id_in = |key: &str| {
            let id = key
                .find('#')
                .and_then(|at| parse_hash(key[at..].split(' ').next()?));
            id.map_or_else(|| refuse!("the timer `{key}` has no id"), Ok)
        };
        let find_id = |key: &str| {
            known
                .iter()
                .find(|it| it.key == key)
                .map_or_else(|| id_in(key), |it| Ok(it.id))
        };
        while let Some(id) = if S::IS_PACKED {
            map.next(PhantomData)?
                .map(|[a, b, c, d, e, f]: [u8; 6]| u64::from_le_bytes([a, b, c, d, e, f, 0, 0]))
        } else {
            map.next_text(find_id)?
        } {
            let is_alias =
                |it: &TimerSchema| it.aliases.iter().any(|alias| parse_hash(alias) == Some(id));
            let (mut timer, mut name, mut claimant) =
                (Timer::WAITING, None, known.iter().position(is_alias));
            let on_name = &mut |saved: &str| {
                let has_name =
                    |it: &TimerSchema| it.name == Some(saved) || it.aliases.contains(&saved);
                claimant = known.iter().position(has_name).or(claimant);
                name = Some(LostName::new(saved, id));
            };
            map.nested(TimerReader {
                id,
                timer: &mut timer,
                is_old: false,
                on_name,
            })?;
            let is_same = |&index: &usize| {
                let is_named_alike = claimant.map_or(
                    known[index].name.is_none() && known[index].aliases.is_empty(),
                    |it| it == index,
                );
                known[index].id == id && self.timers[index].is_none() && is_named_alike
            };
            match (0..known.len()).find(is_same) {
                Some(index) => self.timers[index] = Some(timer),
                None => {
                    *edited = Some(Saved {
                        id,
                        timer,
                        claimant,
                        name: name.unwrap_or_else(|| LostName::new("", id)),
                    });
                    break;
                }
            }
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn pair_edited<'de, S: Source<'de>>(
        mut self,
        first: Saved,
        map: &mut S,
    ) -> Result<(), S::Error> {
        let state = self.state;
        let mut edited = [None; MOST_EDITED];
        let (mut next, mut count) = (Some(first), 0);
        while let Some(saved) = next.take() {
            match edited.get_mut(count) {
                Some(room) => *room = Some(saved),
                None => self.outlook.give_up::<S::Error>(format_args!(
                    "over {MOST_EDITED} timers of `{state}` have changed; keep more as they were"
                ))?,
            }
            count += 1;
            self.read_unedited(map, &mut next)?;
        }
        self.pair(&mut edited);
        let mut fired = edited
            .iter()
            .flatten()
            .filter(|it| it.timer.progress == Progress::Fired);
        if let Some(index) = fired.clone().find_map(|it| it.claimant) {
            return self.outlook.give_up(format_args!(
                "`{}` of `{state}` has the name of an `after` that had fired, but another keyword or unit; keep those",
                self.known[index].old_key
            ));
        }
        let mut all = self.known.iter().zip(&*self.timers);
        let gained = all.find(|(known, timer)| {
            timer.is_none() && known.id & IS_PERIODIC == 0 && known.name.is_none()
        });
        let (Some(Saved { name, .. }), Some((TimerSchema { old_key, .. }, _))) =
            (fired.next(), gained)
        else {
            return Ok(());
        };
        self.outlook.give_up(format_args!(
            "`{state}` has lost an `after` that had fired, and gained `{old_key}`; if that is the same timer give it {name}, \
             and if not `#[serde(rename = \"..\")]`"
        ))
    }

    /// Leaves in `edited` those that the state has lost.
    fn pair(&mut self, edited: &mut [Option<Saved>]) {
        // The bits of the id that must agree, and whether no other timer may agree as well.
        const STAGES: [(u64, bool); 4] = [
            (KIND, false),
            (u64::MAX, false),
            (KIND | BODY_HASH, true),
            (KIND | AMOUNT_HASH, true),
        ];
        for (stage, (bits, must_be_unique)) in STAGES.into_iter().enumerate() {
            for at in 0..edited.len() {
                let Some(saved) = edited[at] else { continue };
                let agrees = |id: u64| (id ^ saved.id) & bits == 0;
                let mut free = (0..self.known.len()).filter(|&index| {
                    self.timers[index].is_none()
                        && agrees(self.known[index].id)
                        && (stage > 0 || saved.claimant == Some(index))
                });
                let (Some(index), second) = (free.next(), free.next()) else {
                    continue;
                };
                let rivals = edited.iter().flatten().filter(|it| agrees(it.id)).count();
                if !must_be_unique || second.is_none() && rivals == 1 {
                    self.timers[index] = Some(Timer {
                        is_edited: true,
                        ..saved.timer
                    });
                    edited[at] = None;
                }
            }
        }
    }
}

/// Needs only the timer's id, so that any format can pass over one that the machine has lost.
struct TimerReader<'a> {
    id: u64,
    timer: &'a mut Timer,
    is_old: bool,
    on_name: &'a mut dyn FnMut(&str),
}

impl<'de> Reader<'de> for TimerReader<'_> {
    type Value = ();
    const WHAT: &'static str = TimerKey::WHAT;

    #[inline]
    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let mut seen = 0;
        while let Some(key) = map.next_key(&mut seen)? {
            let time = match key {
                TimerKey::Name => {
                    map.seeded(read::Text(self.on_name))?;
                    continue;
                }
                TimerKey::Status => {
                    self.timer.progress = map.status()?;
                    continue;
                }
                TimerKey::Left => &mut self.timer.left,
                TimerKey::Late => &mut self.timer.late,
                TimerKey::Amount => &mut self.timer.amount,
            };
            *time = Some(if self.id & IN_FRAMES != 0 {
                map.value::<u32>()?.into()
            } else {
                map.time(self.is_old)?.0
            });
        }
        Ok(())
    }
}
