//! A list of running sequences.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use crate::Sequence;

/// A [`TaskList`] of `Send + Sync` sequences over the context `C`.
pub type Tasks<C> = TaskList<dyn Sequence<C> + Send + Sync>;

/// A [`TaskList`] of any sequences over the context `C`.
pub type LocalTasks<C> = TaskList<dyn Sequence<C>>;

/// Names one task of the list that gave it out, and never a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(u64);

/// Sequences that run side by side, in the order spawned, each until it ends or is cancelled.
///
/// Most programs use the alias [`Tasks`] or [`LocalTasks`]. For a context that borrows, write
/// `TaskList<dyn for<'a> Sequence<Stage<'a>>>` and use [`spawn_boxed`](Self::spawn_boxed).
/// Dropping the list drops its tasks and runs no `finally!`.
///
/// ```
/// use core::time::Duration;
/// use statechart_runtime::{Tasks, sequence};
///
/// let mut tasks = Tasks::new();
/// tasks.spawn(sequence!(|score: &mut u32| {
///     wait!(1 frame);
///     *score += 10;
/// }));
///
/// let mut score = 0;
/// while !tasks.is_empty() {
///     tasks.update(&mut score, Duration::from_millis(16));
/// }
/// assert_eq!(score, 10);
/// ```
pub struct TaskList<S: ?Sized> {
    /// In the order of their ids.
    tasks: Vec<Task<S>>,
    next_id: u64,
    /// How many of `tasks` are not `Ended`, and how many are `Cancelled`.
    len: usize,
    cancelled: usize,
}

struct Task<S: ?Sized> {
    id: TaskId,
    phase: Phase,
    /// `None` once it has ended, and while it runs.
    sequence: Option<Box<S>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Active,
    /// Its clean-up has yet to run.
    Cancelled,
    /// It leaves the list at the end of an update.
    Ended,
}

impl<C: ?Sized> Tasks<C> {
    /// Adds a task, which starts on the next update.
    pub fn spawn(&mut self, sequence: impl Sequence<C> + Send + Sync + 'static) -> TaskId {
        self.spawn_boxed(Box::new(sequence))
    }
}

impl<C: ?Sized> LocalTasks<C> {
    /// Adds a task, which starts on the next update.
    pub fn spawn(&mut self, sequence: impl Sequence<C> + 'static) -> TaskId {
        self.spawn_boxed(Box::new(sequence))
    }
}

impl<S: ?Sized> TaskList<S> {
    /// An empty list.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            tasks: Vec::new(),
            next_id: 0,
            len: 0,
            cancelled: 0,
        }
    }

    /// Adds a task that is already boxed. It starts on the next update.
    pub fn spawn_boxed(&mut self, sequence: Box<S>) -> TaskId {
        let id = TaskId(self.next_id);
        self.next_id += 1;
        self.len += 1;
        self.tasks.push(Task {
            id,
            phase: Phase::Active,
            sequence: Some(sequence),
        });
        id
    }

    /// Stops a task from advancing again. Its `finally!`s run at the start of the next update.
    ///
    /// Returns `false`, and does nothing, if the task has already ended or been cancelled.
    pub fn cancel(&mut self, id: TaskId) -> bool {
        self.find(id).is_some_and(|index| self.cancel_at(index))
    }

    /// [Cancels](Self::cancel) every task.
    pub fn cancel_all(&mut self) {
        for index in 0..self.tasks.len() {
            self.cancel_at(index);
        }
    }

    /// Whether the task is in the list. A cancelled task is, until its clean-up runs.
    #[must_use]
    pub fn contains(&self, id: TaskId) -> bool {
        self.find(id)
            .is_some_and(|index| self.tasks[index].phase != Phase::Ended)
    }

    /// How many tasks there are. A cancelled task counts until its clean-up runs.
    #[must_use]
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there is nothing left for an update to do.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Cleans up the cancelled tasks, then updates each of the others once.
    pub fn update<C: ?Sized>(&mut self, ctx: &mut C, dt: Duration)
    where
        S: Sequence<C>,
    {
        Self::drive(&mut (self, ctx), dt, |both| both.0, |both| both.1);
    }

    /// [`update`](Self::update) for a list that lives in its own context, where `list` finds it.
    ///
    /// A running task may spawn and cancel. What it spawns starts on the next update.
    pub fn update_in<C: ?Sized>(ctx: &mut C, dt: Duration, list: impl FnMut(&mut C) -> &mut Self)
    where
        S: Sequence<C>,
    {
        Self::drive(ctx, dt, list, |ctx| ctx);
    }

    fn drive<W: ?Sized, C: ?Sized>(
        world: &mut W,
        dt: Duration,
        mut list: impl FnMut(&mut W) -> &mut Self,
        context: impl Fn(&mut W) -> &mut C,
    ) where
        S: Sequence<C>,
    {
        let end = TaskId(list(world).next_id);
        for phase in [Phase::Cancelled, Phase::Active] {
            let mut cursor = Cursor {
                index: 0,
                id: TaskId(0),
            };
            while let Some(mut sequence) = list(world).lend_next(&mut cursor, phase, end) {
                let mut loan = Loan {
                    world: &mut *world,
                    list: &mut list,
                    cursor,
                    unfinished: None,
                };
                if phase == Phase::Cancelled {
                    sequence.cancel(context(loan.world));
                } else if sequence.update(context(loan.world), dt).is_running() {
                    loan.unfinished = Some(sequence);
                }
                cursor = Cursor {
                    index: cursor.index + 1,
                    id: TaskId(cursor.id.0 + 1),
                };
            }
        }
        let list = list(world);
        if list.tasks.len() > list.len {
            list.tasks.retain(|task| task.phase != Phase::Ended);
        }
    }

    /// Takes out the first task in `phase` from `cursor` on, and moves `cursor` to it.
    fn lend_next(&mut self, cursor: &mut Cursor, phase: Phase, end: TaskId) -> Option<Box<S>> {
        if phase == Phase::Cancelled && self.cancelled == 0 {
            return None;
        }
        let start = self.seek(*cursor);
        let rest = self.tasks.iter_mut().enumerate().skip(start);
        let (index, task) = rest
            .take_while(|(_, task)| task.id < end)
            .find(|(_, task)| task.phase == phase && task.sequence.is_some())?;
        *cursor = Cursor { index, id: task.id };
        task.sequence.take()
    }

    /// Where the first task from `cursor` on is. Its index is stale if a task has updated or
    /// replaced its own list.
    fn seek(&self, cursor: Cursor) -> usize {
        let before = cursor
            .index
            .checked_sub(1)
            .map(|index| self.tasks.get(index));
        let is_fresh = before.is_none_or(|task| task.is_some_and(|task| task.id < cursor.id));
        if is_fresh {
            cursor.index
        } else {
            self.tasks.partition_point(|task| task.id < cursor.id)
        }
    }

    fn find(&self, id: TaskId) -> Option<usize> {
        self.tasks.binary_search_by_key(&id, |task| task.id).ok()
    }

    fn cancel_at(&mut self, index: usize) -> bool {
        let task = &mut self.tasks[index];
        let is_active = task.phase == Phase::Active;
        if is_active {
            task.phase = Phase::Cancelled;
            self.cancelled += 1;
        }
        is_active
    }
}

#[derive(Clone, Copy)]
struct Cursor {
    index: usize,
    id: TaskId,
}

/// A task that is out of its list while it runs. If it panics, it counts as ended.
struct Loan<'a, S: ?Sized, W: ?Sized, L: FnMut(&mut W) -> &mut TaskList<S>> {
    world: &'a mut W,
    list: &'a mut L,
    cursor: Cursor,
    unfinished: Option<Box<S>>,
}

impl<S: ?Sized, W: ?Sized, L: FnMut(&mut W) -> &mut TaskList<S>> Drop for Loan<'_, S, W, L> {
    fn drop(&mut self) {
        let list = (self.list)(self.world);
        let index = list.seek(self.cursor);
        let is_lent = |task: &&mut Task<S>| {
            task.id == self.cursor.id && task.sequence.is_none() && task.phase != Phase::Ended
        };
        let Some(task) = list.tasks.get_mut(index).filter(is_lent) else {
            return;
        };
        task.sequence = self.unfinished.take();
        if task.sequence.is_none() {
            list.cancelled -= usize::from(task.phase == Phase::Cancelled);
            list.len -= 1;
            task.phase = Phase::Ended;
        }
    }
}

impl<S: ?Sized> Default for TaskList<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: ?Sized> fmt::Debug for TaskList<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("TaskList")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}
