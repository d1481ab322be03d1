//! Random runs, for a world that cannot be searched.

use std::{cmp::Reverse, time::Duration};

use crate::host::{Host, Move, Stop};
use crate::{Call, Explorer, Failure, Time};

/// With `Time::Step`, the most steps that one wait takes.
const LONGEST_WAIT: u128 = 10_000;

impl<W> Explorer<'_, W> {
    /// Makes `walks` random runs of `length` actions and waits, and shrinks the first that fails.
    ///
    /// `Ok` proves nothing, and [`can_always_reach`](Self::can_always_reach) is not checked.
    pub fn walk(&self, seed: u64, walks: usize, length: usize) -> Result<(), Failure> {
        let (mut host, mut random) = (Host::new(self), fastrand::Rng::with_seed(seed));
        for _ in 0..walks {
            let mut choices = Vec::from_iter((0..length).map(|_| random.u64(..)));
            let mut script = Vec::new();
            let Err(mut stop) = host.wander(&mut choices, &mut script) else {
                continue;
            };
            // Leaves out ever shorter stretches, and begins again whenever the rest still fails.
            let (mut size, mut at) = (choices.len(), 0);
            while size > 0 {
                if at + size > choices.len() {
                    (size, at) = (if size > 4 { size / 2 + 1 } else { size - 1 }, 0);
                    continue;
                }
                let (mut fewer, mut shorter) = (choices.clone(), Vec::new());
                fewer.drain(at..at + size);
                at += size.div_ceil(4);
                if let Err(broken @ Stop::Broken(_)) = host.wander(&mut fewer, &mut shorter) {
                    (size, at, choices, script, stop) = (size.max(4), 0, fewer, shorter, broken);
                }
            }
            return Err(host.failure(stop, &script));
        }
        Ok(())
    }
}

impl<W> Host<'_, W> {
    /// Each choice is the seed of an action or a wait. Those after a failure are dropped.
    fn wander(&mut self, choices: &mut Vec<u64>, script: &mut Vec<Move>) -> Result<(), Stop> {
        let (all, actions) = (std::mem::take(choices), self.explorer.actions.len());
        let mut world = self.play(&[], |_, _, _, _| {})?;
        for choice in all {
            choices.push(choice);
            let mut random = fastrand::Rng::with_seed(choice);
            let mut order = Vec::from_iter(0..self.explorer.machines.len());
            let deadlines = order.iter().map(|&it| self.deadline(&mut world, it));
            let deadline = deadlines.filter_map(|it| it.deadline()).min();
            let deadline = deadline.unwrap_or(Duration::from_secs(1));
            let part = Duration::from_millis(deadline.mul_f64(random.f64()).as_millis() as u64);
            let (mut wait, mut times) = ([deadline, deadline, part][random.usize(..3)], 1);
            let mut calls = Vec::new();
            if actions > 0 && (order.is_empty() || random.u8(..3) > 0) {
                calls.push(Call::Action(random.usize(..actions)));
                (wait, order) = (Duration::ZERO, Vec::new());
            } else if let Time::Step(dt) = self.explorer.time {
                let steps = wait.as_nanos().div_ceil(dt.as_nanos().max(1));
                (wait, times) = (dt, steps.clamp(1, LONGEST_WAIT));
            } else {
                // The others get their time before one that is due can send to them.
                random.shuffle(&mut order);
                order.sort_by_key(|&it| Reverse(self.deadline(&mut world, it)));
            }
            calls.extend(order.iter().map(|&it| Call::Update(it, wait)));
            for _ in 0..times {
                self.marks.clear();
                script.push((wait, calls.clone()));
                self.perform(&mut world, &calls)?;
            }
        }
        Ok(())
    }
}
