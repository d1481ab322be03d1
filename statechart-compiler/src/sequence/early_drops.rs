//! Finds the locals that would be dropped before the end of their scope.
//!
//! Where a body waits, such a local must be inert. At a join, which no save shows, it is kept
//! instead if it has a field and nothing can have moved it.

use std::collections::BTreeSet;

use super::graph::{
    BlockId, Code, EntryId, Graph, Jump, Locals, PointId, ROOT, Role, Statement, ThreadId, Wait,
    WaitKind,
};

/// Adds to what the joins keep, and returns the locals that are still dropped early. The first
/// `parameters` entries have a value from the start.
pub(super) fn solve(graph: &mut Graph, parameters: usize) -> Locals {
    let stops = graph.points.iter().filter(|it| it.role == Role::Stop);
    let mut solver = Solver {
        graph,
        with_field: stops.flat_map(|it| &it.live).copied().collect(),
        arrivals: vec![Values::default(); graph.points.len() + 2 * graph.threads.len()],
        thread: ROOT,
        dropped: Locals::new(),
        extended: BTreeSet::new(),
        passed_under_cfg: Locals::new(),
        grew: true,
    };
    let start = Values {
        held: (0..parameters).collect(),
        maybe_moved: Locals::new(),
    };
    while std::mem::take(&mut solver.grew) {
        solver.block(graph.threads[ROOT].body, None, start.clone());
    }
    let Solver {
        dropped, extended, ..
    } = solver;
    for (boundary, id) in extended.into_iter().filter(|(_, id)| !dropped.contains(id)) {
        match boundary {
            Boundary::Point(point) => graph.points[point].live.insert(id),
            Boundary::End(thread) => graph.threads[thread].live_at_end.insert(id),
            Boundary::Cancel(thread) => graph.threads[thread].live_at_wait.insert(id),
        };
    }
    dropped
}

/// Where control may leave an arm of the generated code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    Point(PointId),
    /// The end of a branch.
    End(ThreadId),
    Cancel(ThreadId),
}

/// What is true of the locals on some path to a place.
#[derive(Clone, Default)]
struct Values {
    held: Locals,
    /// The locals that code of the present arm may have consumed.
    maybe_moved: Locals,
}

struct Solver<'a> {
    graph: &'a Graph,
    with_field: Locals,
    arrivals: Vec<Values>,
    thread: ThreadId,
    dropped: Locals,
    /// The locals that a place keeps though nothing names them again.
    extended: BTreeSet<(Boundary, EntryId)>,
    /// The always kept locals that a statement with `#[cfg]` passes on, after which no wait keeps them.
    passed_under_cfg: Locals,
    grew: bool,
}

impl Solver<'_> {
    fn at(&mut self, boundary: Boundary) -> &mut Values {
        let points = self.graph.points.len();
        &mut self.arrivals[match boundary {
            Boundary::Point(point) => point,
            Boundary::End(thread) => points + 2 * thread,
            Boundary::Cancel(thread) => points + 2 * thread + 1,
        }]
    }

    /// Adds a path to `place`, and gives the values that go on from there.
    fn arrive(&mut self, boundary: Boundary, values: &Values) -> Values {
        let graph = self.graph;
        let floor = match boundary {
            Boundary::Point(point) => graph.points[point].floor,
            Boundary::End(thread) | Boundary::Cancel(thread) => graph.threads[thread].floor,
        };
        let known = self.at(boundary);
        let size = known.held.len() + known.maybe_moved.len();
        known.held.extend(values.held.range(..floor));
        known.maybe_moved.extend(values.maybe_moved.range(..floor));
        let mut values = known.clone();
        self.grew |= values.held.len() + values.maybe_moved.len() > size;

        let (thread, kept, can_extend) = match boundary {
            Boundary::Point(point) if graph.points[point].role == Role::Inline => return values,
            Boundary::Point(point) => {
                let point = &graph.points[point];
                (point.thread, &point.live, point.role == Role::Join)
            }
            // In an `all!`, a branch that has ended waits for the others.
            Boundary::End(id) => (id, &graph.threads[id].live_at_end, graph.threads[id].races),
            Boundary::Cancel(id) => (id, &graph.threads[id].live_at_wait, true),
        };
        let thread = &graph.threads[thread];
        for id in &values.held - kept {
            let Some(local) = graph.local(id) else {
                continue;
            };
            let is_named =
                id >= thread.floor || thread.uses.contains(&id) || thread.assigns.contains(&id);
            if !is_named || local.is_always_kept && !self.passed_under_cfg.contains(&id) {
                continue;
            }
            let is_intact = !local.has_late_value && !values.maybe_moved.contains(&id);
            if can_extend && is_intact && self.with_field.contains(&id) {
                self.extended.insert((boundary, id));
            } else {
                self.dropped.insert(id);
                values.held.remove(&id);
            }
        }
        values.maybe_moved.clear();
        values
    }

    fn after(&mut self, point: PointId) -> Values {
        self.arrive(Boundary::Point(point), &Values::default())
    }

    fn bind(&self, binds: &[EntryId], values: &mut Values) {
        let locals = binds
            .iter()
            .filter_map(|&id| Some((id, self.graph.local(id)?)));
        let with_value = locals.filter(|(_, local)| !local.has_late_value && !local.is_counter);
        values.held.extend(with_value.map(|(id, _)| id));
    }

    /// `scope` is the innermost reprinted entry.
    fn block(&mut self, block: BlockId, mut scope: Option<EntryId>, mut values: Values) {
        let block = &self.graph.blocks[block];
        for statement in &block.statements {
            match statement {
                Statement::Plain(code, binds) => {
                    self.code(code, scope, &mut values);
                    self.bind(binds, &mut values);
                }
                Statement::Reprinted(id) => scope = Some(*id),
                Statement::Choice(choice) => {
                    if let Some(scrutinee) = &choice.scrutinee {
                        self.code(scrutinee, scope, &mut values);
                    }
                    for arm in &choice.arms {
                        self.code(&arm.head, scope, &mut values);
                        let mut inside = values.clone();
                        self.bind(&arm.binds, &mut inside);
                        self.block(arm.body, scope, inside);
                    }
                    values = choice.after.map(|it| self.after(it)).unwrap_or_default();
                }
                Statement::Loop { head, body, after } => {
                    let inside = self.arrive(Boundary::Point(*head), &values);
                    self.block(*body, scope, inside);
                    values = self.after(*after);
                }
                Statement::Wait(wait) => values = self.wait(wait, scope, values),
            }
        }
        if let Some(end) = block.end {
            self.jump(end, scope, values);
        }
    }

    fn code(&mut self, code: &Code, scope: Option<EntryId>, values: &mut Values) {
        let graph = self.graph;
        let has_late_value = |id: &&EntryId| graph.is_local(**id, |it| it.has_late_value);
        let written = code.writes.iter().chain(&code.assigns);
        // A macro may give a late local its value.
        values
            .held
            .extend(written.chain(code.uses.iter().filter(has_late_value)));
        let named = &code.uses | &code.writes;
        values.maybe_moved.extend(&named & &graph.consumable);
        self.passed_under_cfg
            .extend(&code.plain_moves - &(&code.moves | &code.writes));
        for (&jump, moved) in code.jumps.iter() {
            let mut leaving = values.clone();
            leaving.held.retain(|id| !moved.contains(id));
            self.jump(jump, scope, leaving);
        }
        values.held.retain(|id| !code.moves.contains(id));
    }

    fn jump(&mut self, jump: Jump, mut scope: Option<EntryId>, mut values: Values) {
        let graph = self.graph;
        let floor = graph.floor(self.thread, jump);
        while let Some(left) = scope
            .filter(|&id| id >= floor)
            .and_then(|id| graph.reprinted(id))
        {
            scope = left.outer;
            if let Some(code) = left.finally() {
                self.code(code, scope, &mut values);
            }
        }
        let boundary = match (jump, graph.threads[self.thread].escapes.get(&jump)) {
            (_, Some(&point)) | (Jump::To(point), None) => Boundary::Point(point),
            (Jump::End, None) => Boundary::End(self.thread),
            (Jump::Cancel, None) => Boundary::Cancel(self.thread),
            (Jump::Return | Jump::Abort, None) => return,
        };
        self.arrive(boundary, &values);
    }

    fn wait(&mut self, wait: &Wait, scope: Option<EntryId>, mut values: Values) -> Values {
        self.code(&wait.setup, scope, &mut values);
        values = self.arrive(Boundary::Point(wait.stop), &values);
        if self.thread != ROOT {
            self.jump(Jump::Cancel, scope, values.clone());
        }
        self.code(&wait.poll, scope, &mut values);
        if let WaitKind::Fork { race, branches } = &wait.kind {
            values = self.fork(*race, branches, scope, &values);
        }
        self.arrive(Boundary::Point(wait.next), &values)
    }

    fn fork(
        &mut self,
        race: bool,
        branches: &[ThreadId],
        scope: Option<EntryId>,
        start: &Values,
    ) -> Values {
        let threads = &self.graph.threads;
        let assigned = branches.iter().flat_map(|&it| &threads[it].assigns);
        let assigned: Locals = assigned.copied().collect();
        let mut ends = Vec::new();
        for &id in branches {
            let outer = std::mem::replace(&mut self.thread, id);
            self.block(threads[id].body, scope, start.clone());
            self.thread = outer;
            for (&jump, &escape) in threads[id].escapes.iter() {
                let mut values = self.after(escape);
                values.held.extend(&assigned);
                self.jump(jump, scope, values);
            }
            ends.push(self.arrive(Boundary::End(id), &Values::default()).held);
        }
        let merge = |a: Locals, b: Locals| if race { &a | &b } else { &a & &b };
        Values {
            held: &ends.into_iter().reduce(merge).unwrap_or_default() | &assigned,
            maybe_moved: Locals::new(),
        }
    }
}
