//! How long deferred events keep, in a machine with `defer .. for`. Its list of limits has one for each
//! deferred event, at the same index.

use super::{List, Reply, StoredTime};

/// What a deferred event has left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Limit {
    /// A plain `defer` kept it.
    None,
    Frames(u32),
    Time(StoredTime),
}

impl Limit {
    /// `None` once it is past.
    #[inline]
    fn aged(self, frames: u32, dt: StoredTime) -> Option<Self> {
        match self {
            Self::None => Some(self),
            Self::Frames(left) => left.checked_sub(frames).map(Self::Frames),
            Self::Time(left) => left.checked_subtract(dt).map(Self::Time),
        }
    }
}

/// Ages the events from `floor` on, and hands those that are past their limits to `expire`.
#[inline]
pub fn age_deferred<E, const N: usize>(
    events: &mut List<E, N>,
    limits: &mut List<Limit, N>,
    floor: u16,
    frames: u32,
    dt: StoredTime,
    mut expire: impl FnMut(E),
) {
    let mut index = floor.into();
    while let Some(limit) = limits.get_mut(index) {
        if let Some(left) = limit.aged(frames, dt) {
            *limit = left;
            index += 1;
        } else {
            limits.remove(index);
            events.remove(index).map(&mut expire);
        }
    }
}

/// The limit of the event that is being offered: the one that it has, or else that of the first
/// `defer` to select it. Lives for one call.
pub struct Keeping(Option<Limit>);

impl Keeping {
    pub const EMPTY: Self = Self(None);

    /// Before an event is offered. `index` is its place, if it is a deferred one.
    #[inline]
    pub fn begin<const N: usize>(&mut self, index: Option<usize>, limits: &mut List<Limit, N>) {
        self.0 = index.and_then(|index| limits.remove(index));
    }

    #[inline]
    pub fn is_undecided(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn is_limited(&self) -> bool {
        self.0.is_some_and(|limit| limit != Limit::None)
    }

    #[inline]
    pub fn decide(&mut self, limit: Limit) {
        self.0 = Some(limit);
    }

    /// Stores the limit of an event that stays. One that has a limit stays even if it was ignored.
    #[inline]
    pub fn end<E, const N: usize>(
        &mut self,
        reply: Reply<E>,
        index: Option<usize>,
        limits: &mut List<Limit, N>,
    ) -> Reply<E> {
        let reply = match reply {
            Reply::Ignored(event) if index.is_some() && self.is_limited() => Reply::Defer(event),
            reply => reply,
        };
        if let (Reply::Defer(_), Some(limit)) = (&reply, self.0.take()) {
            // It finds no room only if the event finds none.
            let _ = limits.insert(index.unwrap_or(limits.len()), limit);
        }
        reply
    }
}
