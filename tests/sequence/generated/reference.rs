//! Runs a body directly, as an `async` function that is polled once for each update.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::body::{Block, Exit, Statement, Value};

const TICK_MILLIS: u32 = 100;

type Outcome = Result<(), Exit>;
type Running<'a> = Pin<Box<dyn Future<Output = Outcome> + 'a>>;

#[derive(Default)]
struct World {
    now: Cell<u32>,
    log: RefCell<String>,
}

/// The log of at most `updates` updates, and of the cancellation after them.
pub fn trace(body: &[Statement], updates: u32) -> String {
    let world = World::default();
    let scope = Scope {
        world: &world,
        locals: Vec::new(),
        loops: 0,
    };
    let mut running = scope.clone().block(body);
    for now in 1..=updates {
        world.now.set(now);
        let poll = running
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()));
        scope.log(if poll.is_ready() { "." } else { "|" }.into());
        if poll.is_ready() {
            break;
        }
    }
    drop(running);
    world.log.take()
}

async fn next_update() {
    let mut asked = false;
    poll_fn(|_| match std::mem::replace(&mut asked, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}

#[derive(Clone)]
struct Scope<'a> {
    world: &'a World,
    locals: Vec<(char, Rc<Cell<u32>>)>,
    loops: usize,
}

/// A block's `finally!`s. Dropping the future is what cancels it.
struct CleanUp<'a> {
    pending: Vec<(Scope<'a>, u32, Option<char>)>,
    cancelled: bool,
}

impl Drop for CleanUp<'_> {
    fn drop(&mut self) {
        for (scope, tag, name) in self.pending.iter().rev() {
            scope.log(format!("{tag}={}:{} ", scope.show(*name), self.cancelled));
        }
    }
}

impl<'a> Scope<'a> {
    fn log(&self, text: String) {
        self.world.log.borrow_mut().push_str(&text);
    }

    fn local(&self, name: char) -> &Cell<u32> {
        &self.locals.iter().rfind(|it| it.0 == name).unwrap().1
    }

    fn show(&self, name: Option<char>) -> String {
        name.map_or(String::new(), |name| self.local(name).get().to_string())
    }

    fn value(&self, value: &Value) -> u32 {
        let local = value.name.map_or(0, |name| self.local(name).get());
        (local + self.world.now.get() + value.offset) % 7
    }

    fn with(&self, name: char, value: u32) -> Self {
        let mut inner = self.clone();
        inner.locals.push((name, Rc::new(Cell::new(value))));
        inner
    }

    fn block(mut self, block: &'a [Statement]) -> Running<'a> {
        Box::pin(async move {
            let mut clean_up = CleanUp {
                pending: Vec::new(),
                cancelled: true,
            };
            let mut outcome = Ok(());
            for statement in block {
                outcome = self.statement(statement, &mut clean_up).await;
                if outcome.is_err() {
                    break;
                }
            }
            clean_up.cancelled = false;
            outcome
        })
    }

    /// Whether the loop goes on.
    async fn round(mut self, body: &'a [Statement]) -> Result<bool, Exit> {
        let own = self.loops;
        self.loops += 1;
        match self.block(body).await {
            Err(exit) if exit == Exit::Break(own) => Ok(false),
            Err(exit) if exit != Exit::Continue(own) => Err(exit),
            _ => Ok(true),
        }
    }

    async fn fork(&self, branches: &'a [Block], race: bool) -> Outcome {
        // Stored last first, which is the order in which they are cancelled.
        let start = |branch: &'a Block| Some(self.clone().block(branch));
        let mut running: Vec<_> = branches.iter().rev().map(start).collect();
        poll_fn(|context| {
            for branch in running.iter_mut().rev() {
                if let Some(Poll::Ready(outcome)) =
                    branch.as_mut().map(|it| it.as_mut().poll(context))
                {
                    *branch = None;
                    if race || outcome.is_err() {
                        return Poll::Ready(outcome);
                    }
                }
            }
            match running.iter().all(Option::is_none) {
                true => Poll::Ready(Ok(())),
                false => Poll::Pending,
            }
        })
        .await
    }

    async fn statement(&mut self, statement: &'a Statement, clean_up: &mut CleanUp<'a>) -> Outcome {
        use Statement::*;
        let wait = async |updates: u32| {
            for _ in 0..updates.max(1) {
                next_update().await;
            }
        };
        match statement {
            Let(name, value) => *self = self.with(*name, self.value(value)),
            Assign(name, value) => self.local(*name).set(self.value(value)),
            Log(tag, name) => self.log(format!("{tag}={} ", self.show(*name))),
            Frames(value) => wait(self.value(value) % 3).await,
            Millis(millis) => wait(millis.div_ceil(TICK_MILLIS)).await,
            Until(value) => {
                next_update().await;
                while self.value(value) >= 4 {
                    next_update().await;
                }
            }
            Step(tag, value) => {
                for f in 1.. {
                    self.log(format!("{tag}@{f} "));
                    let done = f > self.value(value) % 3;
                    next_update().await;
                    if done {
                        break;
                    }
                }
            }
            Over(tag, millis) => {
                for passed in (0..*millis.max(&1)).step_by(TICK_MILLIS as usize) {
                    self.log(format!(
                        "{tag}~{:.2} ",
                        passed as f32 / *millis.max(&1) as f32
                    ));
                    next_update().await;
                }
                self.log(format!("{tag}~1.00 "));
            }
            Run(tag, frames) => {
                let mut inner = CleanUp {
                    pending: vec![(self.clone(), *tag, None)],
                    cancelled: true,
                };
                for _ in 0..*frames {
                    next_update().await;
                }
                inner.cancelled = false;
            }
            Finally(tag, name) => clean_up.pending.push((self.clone(), *tag, *name)),
            Nested(block) => self.clone().block(block).await?,
            If(value, yes, _) if self.value(value) < 4 => self.clone().block(yes).await?,
            If(_, _, no) => self.clone().block(no).await?,
            Match(value, low, name, high) => match self.value(value) {
                0 | 1 => self.clone().block(low).await?,
                bound => self.with(*name, bound).block(high).await?,
            },
            For(name, count, body) => {
                for index in 0..*count {
                    if !self.with(*name, index).round(body).await? {
                        break;
                    }
                }
            }
            While(value, body) => while self.value(value) < 5 && self.clone().round(body).await? {},
            All(branches) => self.fork(branches, false).await?,
            Race(branches) => self.fork(branches, true).await?,
            Leave(value, exit) if self.value(value) < 2 => return Err(*exit),
            Leave(..) => {}
        }
        Ok(())
    }
}
