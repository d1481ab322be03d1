//! Finds, for each point, the locals that some path from there names.

use super::graph::{
    BlockId, Code, EntryId, Graph, Jump, Locals, PointId, ROOT, Statement, ThreadId, Wait, WaitKind,
};

pub(super) fn solve(graph: &mut Graph) {
    let mut solver = Solver {
        graph,
        points: vec![Locals::new(); graph.points.len()],
        branches: vec![Branch::default(); graph.threads.len()],
        thread: ROOT,
        last_used: Locals::new(),
        grew: true,
    };
    while std::mem::take(&mut solver.grew) {
        solver.last_used.clear();
        solver.thread(ROOT);
    }
    let Solver {
        points,
        branches,
        last_used,
        ..
    } = solver;
    graph.consumable.extend(last_used);
    for (point, live) in graph.points.iter_mut().zip(points) {
        point.live = live;
    }
    for (thread, branch) in graph.threads.iter_mut().zip(branches) {
        thread.live_at_wait = branch.at_wait;
        thread.live_at_escape = branch.at_escape;
        thread.live_at_end = branch.at_end;
    }
}

/// What other threads need from a branch.
#[derive(Clone, Default)]
struct Branch {
    at_wait: Locals,
    at_escape: Locals,
    at_end: Locals,
}

struct Solver<'a> {
    graph: &'a Graph,
    points: Vec<Locals>,
    branches: Vec<Branch>,
    thread: ThreadId,
    /// The locals that some statement names, and no path from there does.
    last_used: Locals,
    grew: bool,
}

impl Solver<'_> {
    fn thread(&mut self, thread: ThreadId) -> Locals {
        let outer = std::mem::replace(&mut self.thread, thread);
        let live = self.block(self.graph.threads[thread].body);
        self.record(self.graph.threads[thread].points[0], &live);
        self.thread = outer;
        live
    }

    fn record(&mut self, point: PointId, live: &Locals) {
        let known = self.points[point].len();
        self.points[point].extend(live);
        self.grew |= self.points[point].len() > known;
    }

    fn block(&mut self, block: BlockId) -> Locals {
        let block = &self.graph.blocks[block];
        let mut scope = block.scope;
        let mut live = block
            .end
            .map_or_else(Locals::new, |end| self.jump(end, scope));
        for statement in block.statements.iter().rev() {
            match statement {
                Statement::Plain(code, binds) => {
                    live.retain(|local| !binds.contains(local));
                    self.code(code, scope, &mut live);
                }
                Statement::Reprinted(id) => {
                    scope = self.graph.reprinted(*id).and_then(|it| it.outer)
                }
                Statement::Choice(choice) => {
                    if let Some(after) = choice.after {
                        self.record(after, &live);
                    }
                    live.clear();
                    for arm in choice.arms.iter().rev() {
                        live.extend(self.block(arm.body));
                        self.code(&arm.head, scope, &mut live);
                        live.retain(|local| !arm.binds.contains(local));
                    }
                    if let Some(scrutinee) = &choice.scrutinee {
                        self.code(scrutinee, scope, &mut live);
                    }
                }
                Statement::Loop { head, body, after } => {
                    self.record(*after, &live);
                    live = self.block(*body);
                    self.record(*head, &live);
                }
                Statement::Wait(wait) => live = self.wait(wait, scope, live),
            }
        }
        live
    }

    /// Turns what is live after `code` into what is live before it.
    fn code(&mut self, code: &Code, scope: Option<EntryId>, live: &mut Locals) {
        for &jump in code.jumps.keys() {
            live.extend(self.jump(jump, scope));
        }
        self.last_used.extend(code.uses.difference(live));
        live.extend(&code.uses);
        for local in &code.assigns {
            live.remove(local);
        }
    }

    fn jump(&self, jump: Jump, scope: Option<EntryId>) -> Locals {
        let mut live = self.graph.pending(scope);
        let branch = &self.branches[self.thread];
        if let Some(&escape) = self.graph.threads[self.thread].escapes.get(&jump) {
            live.extend(&self.points[escape]);
            live.extend(&branch.at_escape);
        } else if let Jump::To(point) = jump {
            live.extend(&self.points[point]);
        } else if jump == Jump::End {
            live.extend(&branch.at_end);
        }
        live
    }

    fn wait(&mut self, wait: &Wait, scope: Option<EntryId>, mut live: Locals) -> Locals {
        live.extend(self.graph.pending(scope));
        live.extend(&self.branches[self.thread].at_wait);
        match &wait.kind {
            WaitKind::Fork { race, branches } => {
                self.record(wait.next, &live);
                live = self.fork(*race, branches, scope, &live);
            }
            WaitKind::Step => {
                self.record(wait.next, &live);
                live.extend(&wait.poll.uses);
                self.code(&wait.poll, scope, &mut live);
            }
            // What these hold while they wait lasts into the statements that follow.
            _ => {
                live.extend(&wait.poll.uses);
                self.code(&wait.poll, scope, &mut live);
                self.record(wait.next, &live);
            }
        }
        self.record(wait.stop, &live);
        self.code(&wait.setup, scope, &mut live);
        live
    }

    fn fork(
        &mut self,
        race: bool,
        branches: &[ThreadId],
        scope: Option<EntryId>,
        after: &Locals,
    ) -> Locals {
        let threads = &self.graph.threads;
        let around = &self.graph.pending(scope) | &self.branches[self.thread].at_wait;
        let mut live = around.clone();
        for &id in branches {
            let thread = &threads[id];
            for (&jump, &escape) in &thread.escapes {
                self.record(escape, &self.jump(jump, scope));
            }
            let mut branch = Branch {
                at_wait: around.clone(),
                at_escape: Locals::new(),
                at_end: after.clone(),
            };
            for sibling in branches.iter().filter(|&&other| other != id) {
                let sibling = &threads[*sibling];
                branch.at_wait.extend(&self.points[sibling.points[0]]);
                branch.at_escape.extend(&sibling.finally_uses);
                if !race {
                    let from_sibling = &sibling.assigns - &thread.assigns;
                    branch.at_end.retain(|local| !from_sibling.contains(local));
                }
            }
            // A branch cannot lose a local that it never names.
            branch.at_wait = &branch.at_wait & &thread.uses;
            branch.at_escape = &branch.at_escape & &thread.uses;
            branch.at_end.extend(if race {
                &branch.at_escape
            } else {
                &branch.at_wait
            });
            self.branches[id] = branch;
            live.extend(self.thread(id));
        }
        live
    }
}
