//! A list of running sequences.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use crate::{Sequence, Status};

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
    counts: Counts,
}

/// How many tasks are not `Ended`, and how many of those are `Cancelled`.
struct Counts {
    present: usize,
    cancelled: usize,
}

struct Task<S: ?Sized> {
    id: TaskId,
    phase: Phase,
    /// `None` once it has ended, and while `update_in` runs it.
    sequence: Option<Box<S>>,
}

impl<S: ?Sized> Task<S> {
    fn end(&mut self, counts: &mut Counts) {
        counts.present -= usize::from(self.phase != Phase::Ended);
        counts.cancelled -= usize::from(self.phase == Phase::Cancelled);
        self.phase = Phase::Ended;
        self.sequence = None;
    }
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
            counts: Counts {
                present: 0,
                cancelled: 0,
            },
        }
    }

    /// Adds a task that is already boxed. It starts on the next update.
    pub fn spawn_boxed(&mut self, sequence: Box<S>) -> TaskId {
        let id = TaskId(self.next_id);
        self.next_id += 1;
        self.counts.present += 1;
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
        self.counts.present
    }

    /// Whether there is nothing left for an update to do.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Cleans up the cancelled tasks, then updates each of the others once.
    pub fn update<C: ?Sized>(&mut self, ctx: &mut C, dt: Duration)
    where
        S: Sequence<C>,
    {
        if self.counts.cancelled > 0 {
            for task in &mut self.tasks {
                if task.phase == Phase::Cancelled
                    && let Some(mut sequence) = task.sequence.take()
                {
                    task.end(&mut self.counts);
                    sequence.cancel(ctx);
                }
            }
        }
        // No task can reach the list, so each runs where it is.
        let mut pass = Pass {
            tasks: &mut self.tasks,
            counts: &mut self.counts,
            index: 0,
        };
        let count = pass.tasks.len();
        while pass.index < count {
            let task = &mut pass.tasks[pass.index];
            if let Some(sequence) = &mut task.sequence
                && let Status::Finished = (**sequence).update(ctx, dt)
            {
                task.end(pass.counts);
            }
            pass.index += 1;
        }
        drop(pass);
        self.remove_ended();
    }

    /// [`update`](Self::update) for a list that lives in its own context, where `list` finds it.
    ///
    /// A running task may spawn and cancel. What it spawns starts on the next update.
    pub fn update_in<C: ?Sized>(
        ctx: &mut C,
        dt: Duration,
        mut list: impl FnMut(&mut C) -> &mut Self,
    ) where
        S: Sequence<C>,
    {
        let end = TaskId(list(ctx).next_id);
        for phase in [Phase::Cancelled, Phase::Active] {
            let mut cursor = Cursor {
                index: 0,
                id: TaskId(0),
            };
            while let Some(mut sequence) = list(ctx).lend_next(&mut cursor, phase, end) {
                let mut loan = Loan {
                    ctx: &mut *ctx,
                    list: &mut list,
                    cursor,
                    unfinished: None,
                };
                if phase == Phase::Cancelled {
                    sequence.cancel(loan.ctx);
                } else if sequence.update(loan.ctx, dt).is_running() {
                    loan.unfinished = Some(sequence);
                }
                cursor.index += 1;
                cursor.id.0 += 1;
            }
        }
        list(ctx).remove_ended();
    }

    fn remove_ended(&mut self) {
        if self.tasks.len() > self.len() {
            self.tasks.retain(|task| task.phase != Phase::Ended);
        }
    }

    /// Takes out the first task in `phase` from `cursor` on, and moves `cursor` to it.
    fn lend_next(&mut self, cursor: &mut Cursor, phase: Phase, end: TaskId) -> Option<Box<S>> {
        if phase == Phase::Cancelled && self.counts.cancelled == 0 {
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
            self.counts.cancelled += 1;
        }
        is_active
    }
}

/// How far `update` has come. If the task at `index` panics, it counts as ended.
struct Pass<'a, S: ?Sized> {
    tasks: &'a mut [Task<S>],
    counts: &'a mut Counts,
    index: usize,
}

impl<S: ?Sized> Drop for Pass<'_, S> {
    fn drop(&mut self) {
        if let Some(task) = self.tasks.get_mut(self.index) {
            task.end(self.counts);
        }
    }
}

/// How far `update_in` has come, in a list that its tasks may change.
#[derive(Clone, Copy)]
struct Cursor {
    index: usize,
    id: TaskId,
}

/// A task that is out of its list while it runs. If it panics, it counts as ended.
struct Loan<'a, S: ?Sized, C: ?Sized, L: FnMut(&mut C) -> &mut TaskList<S>> {
    ctx: &'a mut C,
    list: &'a mut L,
    cursor: Cursor,
    unfinished: Option<Box<S>>,
}

impl<S: ?Sized, C: ?Sized, L: FnMut(&mut C) -> &mut TaskList<S>> Drop for Loan<'_, S, C, L> {
    fn drop(&mut self) {
        let list = (self.list)(self.ctx);
        let index = list.seek(self.cursor);
        let is_lent = |task: &&mut Task<S>| {
            task.id == self.cursor.id && task.sequence.is_none() && task.phase != Phase::Ended
        };
        let Some(task) = list.tasks.get_mut(index).filter(is_lent) else {
            return;
        };
        task.sequence = self.unfinished.take();
        if task.sequence.is_none() {
            task.end(&mut list.counts);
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
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
