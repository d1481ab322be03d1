//! Builds the [`Graph`] of a body.

mod control;
mod format_strings;
mod kept_locals;
pub(super) mod names;
#[cfg(feature = "serde")]
mod outline;
mod run;
mod scan;
mod statements;
mod statics;
mod syntax;
mod temporaries;
mod waits;

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Lifetime, Pat, PatIdent, Stmt};

use self::kept_locals::{MAX_KEPT, check_conditions, demand_inert, keeps_too_much};
use self::names::{Meaning, Names, starts_with_underscore};
#[cfg(feature = "serde")]
pub(super) use self::outline::Outline;
use self::scan::CodeKind;
use super::graph::{
    Block, BlockId, Code, Entry, EntryId, Graph, Jump, Local, Locals, Point, PointId, ROOT,
    Reprinted, ReprintedKind, Resume, Role, Statement, Thread, ThreadId,
};
use super::stored::Host;
use super::{early_drops, liveness};
use crate::errors::Errors;
use crate::sorted::SortedSet;

/// What a body is part of.
#[derive(Clone, Copy)]
pub(super) struct Form<'a> {
    pub kind: Kind<'a>,
    pub host: &'a Host,
    /// A named sequence's parameters or the names in `move(..)`, which become the first entries.
    pub parameters: &'a [Local],
    /// The `T` of `-> T`.
    pub result: Option<&'a syn::Type>,
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Closure,
    Run,
    Named(&'a Ident),
}

impl<'a> Form<'a> {
    pub fn run(host: &'a Host) -> Self {
        Self {
            kind: Kind::Run,
            host,
            parameters: &[],
            result: None,
        }
    }

    /// Whether the fields are those of a struct, and so need written types.
    pub fn is_stored(self) -> bool {
        !matches!(self.kind, Kind::Closure)
    }
}

pub(super) fn build(statements: Vec<Stmt>, form: Form, errors: &mut Errors) -> Graph {
    let mut builder = Builder {
        graph: Graph::default(),
        form,
        support: form.host.support(),
        errors,
        names: Names::default(),
        break_targets: Vec::new(),
        thread: ROOT,
        open_threads: Vec::new(),
        scope: None,
        underscored_since_wait: Vec::new(),
        block_floor: 0,
        in_branches: Vec::new(),
        named_so_far: Locals::new(),
        pending_count: 0,
        moved: Locals::new(),
        never_moved: Locals::new(),
        static_owners: Vec::new(),
        taken_result: None,
        holders: HashMap::new(),
        for_loops: 0,
        is_too_large: false,
    };
    for name in &form.host.lent {
        let meaning = if form.host.update_only.contains(name) {
            Meaning::UpdateOnly
        } else if form.host.state_data.contains(name) {
            Meaning::StateData
        } else {
            Meaning::Other
        };
        builder.names.declare(name, meaning);
    }
    for parameter in form.parameters {
        builder.declare(parameter.clone());
    }
    let statements = builder.hoist_items(statements);
    builder.thread(statements, Jump::Return);
    let Builder {
        mut graph,
        is_too_large,
        ..
    } = builder;
    graph.threads[ROOT].floor = 0;
    if !is_too_large {
        liveness::solve(&mut graph);
    }
    if is_too_large || keeps_too_much(&graph, errors) {
        // rustc would take long over the body, or overflow its stack, before it showed the error.
        return build(Vec::new(), form, errors);
    }
    check_conditions(&graph, errors);
    let dropped = early_drops::solve(&mut graph, form.parameters.len());
    demand_inert(&mut graph, dropped, errors);
    graph
}

struct Builder<'a> {
    graph: Graph,
    form: Form<'a>,
    support: TokenStream,
    errors: &'a mut Errors,
    names: Names,
    break_targets: Vec<BreakTarget<PointId>>,
    thread: ThreadId,
    open_threads: Vec<ThreadId>,
    /// The innermost reprinted entry.
    scope: Option<EntryId>,
    /// The first entry of the innermost block.
    block_floor: EntryId,
    /// The locals so far of the outermost `all!` or `race!`, each with its branch.
    in_branches: Vec<(ThreadId, EntryId)>,
    /// The locals in scope that are always kept if a wait follows.
    underscored_since_wait: Vec<EntryId>,
    /// The locals named so far.
    named_so_far: Locals,
    /// How many reprinted entries and always kept locals are in scope.
    pending_count: usize,
    /// The locals passed on by value so far, on any path.
    moved: Locals,
    /// The locals whose name a macro or a `#[cfg]` may have given to another.
    never_moved: Locals,
    /// The refusal of each item that has a `static`, should copied code have one of the names that reach it.
    static_owners: Vec<(syn::Error, Vec<String>)>,
    /// What stands for the `run!` in the statement being read, which takes its result.
    taken_result: Option<TokenStream>,
    /// The field of each type of named sequence in each thread, which runs one at a time.
    holders: HashMap<(ThreadId, String), EntryId>,
    for_loops: usize,
    is_too_large: bool,
}

/// A loop or a labelled block.
struct BreakTarget<P> {
    label: Option<Ident>,
    /// Where `continue` goes, in a loop.
    head: Option<P>,
    after: P,
    /// A `loop` or a `while`, which may never end.
    is_unbounded: bool,
    /// The value that `break` gives it is the sequence's result.
    gives_result: bool,
}

impl<P> BreakTarget<P> {
    fn new(label: Option<&syn::Label>, head: Option<P>, after: P) -> Self {
        let label = label.map(|label| label.name.ident.clone());
        Self {
            label,
            head,
            after,
            is_unbounded: false,
            gives_result: false,
        }
    }

    fn find<'a>(break_targets: &'a [Self], name: Option<&Lifetime>) -> Option<&'a Self> {
        break_targets.iter().rev().find(|target| match name {
            Some(name) => target.label.as_ref() == Some(&name.ident),
            None => target.head.is_some(),
        })
    }
}

/// The ways out of a part of the body.
#[derive(Default)]
struct WaysOut {
    jumps: SortedSet<Jump>,
    /// The jumps that a wait inside the part leads to.
    resumed: SortedSet<Jump>,
}

impl WaysOut {
    fn merge(&mut self, other: Self) {
        self.jumps.extend(other.jumps);
        self.resumed.extend(other.resumed);
    }
}

/// A block under construction.
struct OpenBlock {
    id: BlockId,
    statements: Vec<Statement>,
    ways_out: WaysOut,
    /// Whether the next statement can be reached at all, and from a wait in this block.
    reachable: bool,
    resumed: bool,
    /// Whether a later statement of this block waits.
    wait_follows: bool,
}

impl OpenBlock {
    fn leave(&mut self, jumps: impl IntoIterator<Item = Jump>) {
        for jump in jumps {
            self.ways_out.jumps.insert(jump);
            if self.resumed {
                self.ways_out.resumed.insert(jump);
            }
        }
    }

    fn add_plain(&mut self, code: Code, binds: Vec<EntryId>) {
        self.leave(code.jumps.keys().copied());
        self.reachable = !code.diverges;
        self.statements.push(Statement::Plain(code, binds));
    }

    /// The statement after the one being built.
    fn following(&self) -> Resume {
        Resume::Block(self.id, self.statements.len() + 1)
    }
}

impl Local {
    fn bound_by(binding: &PatIdent) -> Self {
        let mutable = binding.mutability.is_some() && binding.by_ref.is_none();
        Self::new(binding.ident.clone(), mutable)
    }
}

impl Builder<'_> {
    fn thread(&mut self, statements: Vec<Stmt>, end: Jump) -> (ThreadId, WaysOut) {
        let id = self.graph.threads.len();
        self.graph.threads.push(Thread {
            floor: self.graph.entries.len(),
            ..Thread::default()
        });
        let outer = std::mem::replace(&mut self.thread, id);
        self.open_threads.push(id);
        let start = self.point(Resume::Block(self.graph.blocks.len(), 0));
        self.set_role(start, Role::Start);
        let (body, ways_out) = self.block(statements, end);
        self.graph.threads[id].body = body;
        self.open_threads.pop();
        self.thread = outer;
        (id, ways_out)
    }

    /// A point in the present scope. It is inline until [`Self::set_role`] gives it another role.
    fn point(&mut self, resume: Resume) -> PointId {
        self.graph.points.push(Point {
            thread: self.thread,
            role: Role::Inline,
            resume,
            floor: self.graph.entries.len(),
            scope: self.scope,
            live: Locals::new(),
            offered: match self.form.host.is_for_editor {
                true => self.names.locals(),
                false => Locals::new(),
            },
        });
        self.graph.points.len() - 1
    }

    fn set_role(&mut self, point: PointId, role: Role) {
        self.graph.points[point].role = role;
        self.graph.threads[self.thread].points.push(point);
    }

    fn note_uses(&mut self, code: &Code, kind: CodeKind) {
        self.moved.extend(&code.plain_moves);
        self.named_so_far
            .extend(code.uses.iter().chain(&code.assigns));
        for &id in self.open_threads.iter().skip(1) {
            let thread = &mut self.graph.threads[id];
            let outer = ..thread.floor;
            thread.uses.extend(code.uses.range(outer));
            thread.assigns.extend(code.assigns.range(outer));
            if matches!(kind, CodeKind::Finally | CodeKind::RunArguments) {
                thread.finally_uses.extend(code.uses.range(outer));
            }
        }
    }

    fn namesakes(&self, name: &Ident) -> u32 {
        let shadowed = match self.names.of(name) {
            Some(&Meaning::Local(older)) => Some((older, older < self.block_floor)),
            _ => None,
        };
        let beside = self.in_branches.iter().filter(|it| it.0 != self.thread);
        let all = beside.map(|&(_, id)| (id, true)).chain(shadowed);
        let counts = all.filter_map(|(id, is_apart)| {
            let other = self.graph.local(id).filter(|it| it.name == *name)?;
            Some(other.namesakes + u32::from(is_apart))
        });
        counts.max().unwrap_or(0)
    }

    fn declare(&mut self, mut local: Local) -> EntryId {
        let id = self.graph.entries.len();
        local.namesakes = self.namesakes(&local.name);
        self.in_branches
            .extend((self.thread != ROOT).then_some((self.thread, id)));
        let name = &local.name;
        if let Some(&Meaning::Local(older)) =
            self.names.of(name).filter(|_| !local.conditions.is_empty())
        {
            local.alternative = Some(older);
        }
        self.names.declare(name, Meaning::Local(id));
        // A `run` needs a `let` after the pattern, and saves know that one's field by this name.
        if starts_with_underscore(name)
            && !(local.in_pattern && matches!(self.form.kind, Kind::Run))
        {
            self.underscored_since_wait.push(id);
        }
        self.graph.entries.push(Entry::Local(local));
        id
    }

    /// The locals that `pattern` binds, yet to be declared.
    fn locals_of(&mut self, pattern: &mut Pat, irrefutable: bool) -> Vec<Local> {
        // Without captures, a name that is wrongly taken for a constant is simply not found.
        let irrefutable = irrefutable && !self.form.is_stored();
        let (variables, constants) = self.names.bindings(pattern, irrefutable);
        for constant in constants.iter().filter(|it| it.ident != "None") {
            self.names
                .declare(&constant.ident, Meaning::Constant(self.graph.waits.len()));
        }
        let local = |binding: PatIdent| Local {
            in_pattern: true,
            ..Local::bound_by(&binding)
        };
        variables.into_iter().map(local).collect()
    }

    /// Refuses the macros in `pattern` that may bind a name, since a wait follows in its scope.
    fn refuse_binding_macros(&mut self, pattern: &mut Pat) {
        for call in syntax::pattern_macros(pattern) {
            let mut words = names::mentions(call.tokens.clone()).into_iter();
            if words.any(|it| !it.name.starts_with(char::is_uppercase)) {
                let message = "a wait cannot keep what a macro binds; write this pattern out";
                self.errors.over(call, message);
            }
        }
    }

    fn declare_pattern(
        &mut self,
        pattern: &mut Pat,
        irrefutable: bool,
        waits: bool,
    ) -> Vec<EntryId> {
        if waits {
            self.refuse_binding_macros(pattern);
        }
        let locals = self.locals_of(pattern, irrefutable);
        locals
            .into_iter()
            .map(|local| self.declare(local))
            .collect()
    }

    fn count_pending(&mut self, span: Span) {
        self.pending_count += 1;
        if self.pending_count == MAX_KEPT + 1 {
            let message = format!(
                "at most {MAX_KEPT} `finally!`s and `_` locals can be pending at once; merge some"
            );
            self.errors.at(span, message);
            self.is_too_large = true;
        }
    }

    fn reprinted(&mut self, open: &mut OpenBlock, kind: ReprintedKind) {
        let mut pending = self.graph.pending(self.scope);
        if let ReprintedKind::Finally(code) = &kind {
            pending.extend(&code.uses);
        }
        let id = self.graph.entries.len();
        self.graph.entries.push(Entry::Reprinted(Reprinted {
            kind,
            outer: self.scope.replace(id),
            pending,
        }));
        open.statements.push(Statement::Reprinted(id));
    }

    fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.names.mark();
        let floor = self.graph.entries.len();
        let scope = self.scope;
        let pending_count = self.pending_count;
        let outer_floor = std::mem::replace(&mut self.block_floor, floor);
        let built = build(self);
        self.block_floor = outer_floor;
        self.names.forget(mark);
        self.underscored_since_wait.retain(|&id| id < floor);
        self.scope = scope;
        self.pending_count = pending_count;
        built
    }

    /// A block whose statements `fill` adds, and whose end leads to `end`.
    fn block_with(
        &mut self,
        end: Jump,
        fill: impl FnOnce(&mut Self, &mut OpenBlock),
    ) -> (BlockId, WaysOut) {
        let id = self.graph.blocks.len();
        self.graph.blocks.push(Block::default());
        self.scoped(|builder| {
            let mut open = OpenBlock {
                id,
                statements: Vec::new(),
                ways_out: WaysOut::default(),
                reachable: true,
                resumed: false,
                wait_follows: false,
            };
            fill(builder, &mut open);
            let end = open.reachable.then_some(end);
            open.leave(end);
            builder.graph.blocks[id] = Block {
                statements: open.statements,
                end,
                scope: builder.scope,
                ties: TokenStream::new(),
            };
            (id, open.ways_out)
        })
    }
}
