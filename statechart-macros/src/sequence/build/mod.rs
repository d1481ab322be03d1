//! Builds the [`Graph`] of a body.

mod control;
mod names;
mod scan;
mod waits;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprMacro, Item, Lifetime, Macro, Pat, PatIdent, Stmt};

use self::names::{Meaning, Names, bindings, ungrouped};
use self::scan::Place;
use super::graph::{
    Block, BlockId, Code, Entry, EntryId, Fixture, FixtureKind, Graph, Jump, Local, Locals, Point,
    PointId, ROOT, Resume, Role, Statement, Thread, ThreadId,
};
use super::liveness;
use super::stored::Host;
use crate::errors::Errors;

/// Each kept local and each `finally!` nests the generated code deeper, and rustc's stack is finite.
const MAX_HELD: usize = 128;

#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Closure {
        context: &'a Ident,
        dt: Option<&'a Ident>,
        /// The names in `move(..)`, which become the first entries.
        moved: &'a [Ident],
    },
    Stored(&'a Host),
}

/// `support` is the path of the runtime's helpers.
pub(super) fn build(
    statements: Vec<Stmt>,
    form: Form,
    support: &TokenStream,
    errors: &mut Errors,
) -> Graph {
    let mut builder = Builder {
        graph: Graph::default(),
        form,
        support: support.clone(),
        errors,
        names: Names::default(),
        targets: Vec::new(),
        thread: ROOT,
        open_threads: Vec::new(),
        scope: None,
        unpinned: Vec::new(),
        seen: Locals::new(),
        held: 0,
        waits: 0,
        for_loops: 0,
    };
    match form {
        Form::Closure { dt, moved, .. } => {
            if let Some(dt) = dt {
                builder.names.declare(dt, Meaning::UpdateOnly);
            }
            for name in moved {
                builder.declare(Local::new(name.clone(), true));
            }
        }
        Form::Stored(host) => {
            for name in &host.lent {
                let meaning = if host.update_only.contains(name) {
                    Meaning::UpdateOnly
                } else if host.state_data.contains(name) {
                    Meaning::StateData
                } else {
                    Meaning::Other
                };
                builder.names.declare(name, meaning);
            }
        }
    }
    builder.thread(statements, Jump::Return);
    let mut graph = builder.graph;
    graph.threads[ROOT].floor = 0;
    liveness::solve(&mut graph);
    check_kept(&graph, errors);
    graph
}

fn check_kept(graph: &Graph, errors: &mut Errors) {
    let mut kept = Locals::new();
    let mut excess = None;
    for point in graph.points.iter().filter(|it| it.role == Role::Stop) {
        kept.extend(&point.live);
        excess = excess.or(point.live.iter().nth(MAX_HELD));
    }
    if let Some(local) = excess.and_then(|&id| graph.local(id)) {
        let message = format!(
            "a wait can keep at most {MAX_HELD} locals; gather some in a struct or an array"
        );
        errors.at(local.name.span(), message);
    }
    for id in 0..graph.entries.len() {
        let local = graph.local(id).filter(|it| it.pinned || kept.contains(&id));
        if let Some(span) = local.and_then(|local| local.condition) {
            errors.at(
                span,
                "a local that is kept across a wait cannot have `#[cfg]`; choose its value with \
                 `cfg!(..)`",
            );
        }
    }
}

struct Builder<'a> {
    graph: Graph,
    form: Form<'a>,
    support: TokenStream,
    errors: &'a mut Errors,
    names: Names,
    targets: Vec<Target<PointId>>,
    thread: ThreadId,
    open_threads: Vec<ThreadId>,
    /// The innermost fixture.
    scope: Option<EntryId>,
    /// The locals in scope that the next wait pins.
    unpinned: Vec<EntryId>,
    /// The locals named so far.
    seen: Locals,
    /// How many fixtures and pinned locals are in scope.
    held: usize,
    waits: usize,
    for_loops: usize,
}

/// A loop or a labelled block.
struct Target<P> {
    label: Option<Ident>,
    /// Where `continue` goes, in a loop.
    head: Option<P>,
    after: P,
}

impl<P> Target<P> {
    fn new(label: Option<&syn::Label>, head: Option<P>, after: P) -> Self {
        let label = label.map(|label| label.name.ident.clone());
        Self { label, head, after }
    }

    fn find<'a>(targets: &'a [Self], name: Option<&Lifetime>) -> Option<&'a Self> {
        targets.iter().rev().find(|target| match name {
            Some(name) => target.label.as_ref() == Some(&name.ident),
            None => target.head.is_some(),
        })
    }
}

/// The ways out of a piece of the body.
#[derive(Default)]
struct Flow {
    jumps: BTreeSet<Jump>,
    /// The jumps that a wait inside the piece leads to.
    resumed: BTreeSet<Jump>,
}

impl Flow {
    fn merge(&mut self, other: Self) {
        self.jumps.extend(other.jumps);
        self.resumed.extend(other.resumed);
    }
}

/// A block under construction.
struct Draft {
    id: BlockId,
    statements: Vec<Statement>,
    flow: Flow,
    /// Whether the next statement can be reached at all, and from a wait in this block.
    reachable: bool,
    resumed: bool,
}

impl Draft {
    fn leave(&mut self, jumps: impl IntoIterator<Item = Jump>) {
        for jump in jumps {
            self.flow.jumps.insert(jump);
            if self.resumed {
                self.flow.resumed.insert(jump);
            }
        }
    }

    fn plain(&mut self, code: Code, binds: Vec<EntryId>) {
        self.leave(code.jumps.iter().copied());
        self.reachable = !code.diverges;
        self.statements.push(Statement::Plain(code, binds));
    }

    /// The statement after the one being built.
    fn following(&self) -> Resume {
        Resume::Block(self.id, self.statements.len() + 1)
    }
}

impl Local {
    fn new(name: Ident, mutable: bool) -> Self {
        Self {
            name,
            mutable,
            ty: None,
            in_pattern: false,
            deferred: false,
            pinned: false,
            condition: None,
        }
    }

    fn bound_by(binding: &PatIdent) -> Self {
        let mutable = binding.mutability.is_some() && binding.by_ref.is_none();
        Self::new(binding.ident.clone(), mutable)
    }
}

impl Builder<'_> {
    fn thread(&mut self, statements: Vec<Stmt>, end: Jump) -> (ThreadId, Flow) {
        let id = self.graph.threads.len();
        self.graph.threads.push(Thread {
            floor: self.graph.entries.len(),
            ..Thread::default()
        });
        let outer = std::mem::replace(&mut self.thread, id);
        self.open_threads.push(id);
        let start = self.point(Resume::Block(self.graph.blocks.len(), 0));
        self.place(start, Role::Start);
        let (body, flow) = self.block(statements, end);
        self.graph.threads[id].body = body;
        self.open_threads.pop();
        self.thread = outer;
        (id, flow)
    }

    /// A point in the present scope. It is inline until [`Self::place`] gives it another role.
    fn point(&mut self, resume: Resume) -> PointId {
        self.graph.points.push(Point {
            thread: self.thread,
            role: Role::Inline,
            resume,
            floor: self.graph.entries.len(),
            scope: self.scope,
            live: Locals::new(),
        });
        self.graph.points.len() - 1
    }

    fn place(&mut self, point: PointId, role: Role) {
        self.graph.points[point].role = role;
        self.graph.threads[self.thread].points.push(point);
    }

    fn note_uses(&mut self, code: &Code, place: Place) {
        self.seen.extend(code.uses.iter().chain(&code.assigns));
        for &id in self.open_threads.iter().skip(1) {
            let thread = &mut self.graph.threads[id];
            let outer = ..thread.floor;
            thread.uses.extend(code.uses.range(outer));
            thread.assigns.extend(code.assigns.range(outer));
            if matches!(place, Place::Finally | Place::RunArguments) {
                thread.finally_uses.extend(code.uses.range(outer));
            }
        }
    }

    /// Stands for code that has been refused, and fits any type.
    fn placeholder(&self) -> TokenStream {
        quote!(::core::unreachable!())
    }

    fn declare(&mut self, local: Local) -> EntryId {
        let id = self.graph.entries.len();
        self.names.declare(&local.name, Meaning::Local(id));
        let can_be_kept = !local.in_pattern || matches!(self.form, Form::Closure { .. });
        if can_be_kept && local.name.unraw().to_string().starts_with('_') {
            self.unpinned.push(id);
        }
        self.graph.entries.push(Entry::Local(local));
        id
    }

    fn declare_pattern(&mut self, pattern: &mut Pat) -> Vec<EntryId> {
        let locals = bindings(pattern).into_iter().map(|binding| Local {
            in_pattern: true,
            ..Local::bound_by(&binding)
        });
        locals.map(|local| self.declare(local)).collect()
    }

    fn hold(&mut self, span: Span) {
        self.held += 1;
        if self.held == MAX_HELD + 1 {
            let message = format!(
                "at most {MAX_HELD} `finally!`s and `_` locals can be pending at once; merge some"
            );
            self.errors.at(span, message);
        }
    }

    fn fixture(&mut self, draft: &mut Draft, kind: FixtureKind) {
        let mut pending = self.graph.pending(self.scope);
        if let FixtureKind::Finally(code) = &kind {
            pending.extend(&code.uses);
        }
        let id = self.graph.entries.len();
        self.graph.entries.push(Entry::Fixture(Fixture {
            kind,
            outer: self.scope.replace(id),
            pending,
        }));
        draft.statements.push(Statement::Fixture(id));
    }

    fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, floor) = (self.names.mark(), self.graph.entries.len());
        let (scope, held) = (self.scope, self.held);
        let built = build(self);
        self.names.forget(mark);
        self.unpinned.retain(|&id| id < floor);
        (self.scope, self.held) = (scope, held);
        built
    }

    /// A block whose statements `fill` adds, and whose end leads to `end`.
    fn block_with(
        &mut self,
        end: Jump,
        fill: impl FnOnce(&mut Self, &mut Draft),
    ) -> (BlockId, Flow) {
        let id = self.graph.blocks.len();
        self.graph.blocks.push(Block {
            statements: Vec::new(),
            end: None,
            scope: None,
        });
        self.scoped(|builder| {
            let mut draft = Draft {
                id,
                statements: Vec::new(),
                flow: Flow::default(),
                reachable: true,
                resumed: false,
            };
            fill(builder, &mut draft);
            let end = draft.reachable.then_some(end);
            draft.leave(end);
            builder.graph.blocks[id] = Block {
                statements: draft.statements,
                end,
                scope: builder.scope,
            };
            (id, draft.flow)
        })
    }

    fn block(&mut self, statements: Vec<Stmt>, end: Jump) -> (BlockId, Flow) {
        self.block_with(end, |builder, draft| {
            let (items, mut statements): (Vec<_>, Vec<_>) =
                statements.into_iter().partition(is_unordered_item);
            statements.retain(|it| !matches!(it, Stmt::Expr(Expr::Verbatim(e), _) if e.is_empty()));
            if !items.is_empty() {
                let items = items.iter().map(|item| builder.repeatable(item)).collect();
                builder.fixture(draft, FixtureKind::Items(items));
            }
            let count = statements.len();
            for (index, statement) in statements.into_iter().enumerate() {
                if !draft.reachable {
                    let message = "this statement is never reached, and is left out; remove it";
                    return builder.errors.warn(statement.span(), message);
                }
                builder.statement(draft, statement, (index + 1 == count).then_some(end));
            }
        })
    }

    /// An item as it is printed at each place where its block resumes.
    fn repeatable(&mut self, item: &Stmt) -> TokenStream {
        if !matches!(
            item,
            Stmt::Item(
                Item::Use(_) | Item::Const(_) | Item::Fn(_) | Item::Type(_) | Item::Macro(_)
            )
        ) {
            self.errors.over(
                item,
                "only `use`, `const`, `fn`, `type` and `macro_rules!` items can stand in this \
                 block, since it waits; move the item out",
            );
        }
        quote!(#[allow(unused)] #item)
    }

    /// `end` is given for the last statement of a block.
    fn statement(&mut self, draft: &mut Draft, statement: Stmt, end: Option<Jump>) {
        let mut expression = match statement {
            Stmt::Local(local) => return self.local(draft, local),
            Stmt::Item(ref item) => {
                if let Item::Macro(definition) = item
                    && let Some(name) = &definition.ident
                {
                    let code = self.scan(Place::Body, |scan| {
                        scan.mention_all(definition.mac.tokens.clone());
                        TokenStream::new()
                    });
                    self.names.declare(name, Meaning::Macro(code.uses));
                }
                let item = self.repeatable(&statement);
                self.hold(item.span());
                return self.fixture(draft, FixtureKind::Items(item));
            }
            Stmt::Macro(call) => Expr::Macro(ExprMacro {
                attrs: call.attrs,
                mac: call.mac,
            }),
            Stmt::Expr(expression, _) => expression,
        };
        // The `$statement:stmt` of a user's macro.
        if let inner @ Expr::Let(_) = ungrouped(&expression)
            && let Ok(Stmt::Local(local)) = syn::parse2(quote!(#inner;))
        {
            return self.local(draft, local);
        }
        if holds_construct(&expression) {
            while let Expr::Group(group) = expression {
                expression = *group.expr;
            }
            self.refuse_condition(attributes(&expression));
            return self.construct(draft, expression, end);
        }
        let diverges = diverges(&expression, end.is_some());
        let mut code = self.expression(Place::Body, expression);
        code.tokens.extend(quote!(;));
        draft.plain(Code { diverges, ..code }, Vec::new());
    }

    fn refuse_condition(&mut self, attributes: &[Attribute]) {
        if let Some(span) = condition(attributes) {
            let message =
                "`#[cfg]` cannot remove a wait or a `finally!`; write `if cfg!(..) { .. }`";
            self.errors.at(span, message);
        }
    }

    fn local(&mut self, draft: &mut Draft, mut local: syn::Local) {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(typed.ty.to_token_stream())),
            pattern => (pattern, None),
        };
        let is_refutable = local.init.as_ref().is_some_and(|it| it.diverge.is_some());
        let plain = match pattern {
            Pat::Ident(name) if name.by_ref.is_none() && !is_refutable => Some(name.clone()),
            _ => None,
        };
        let plain = plain.filter(|name| name.subpat.is_none());
        let code = self.scan(Place::Body, |scan| {
            if let Some(init) = &mut local.init {
                if plain.is_some() {
                    scan.whole(&mut init.expr);
                } else {
                    scan.visit_local_init_mut(init);
                }
            }
            // A local without a value is declared only in the pieces of code that name it.
            local.init.iter().map(|_| local.to_token_stream()).collect()
        });
        let binds = match plain {
            Some(name) => vec![self.declare(Local {
                ty,
                ..Local::bound_by(&name)
            })],
            None => self.declare_pattern(&mut local.pat),
        };
        for &id in &binds {
            if let Entry::Local(declared) = &mut self.graph.entries[id] {
                declared.deferred = local.init.is_none();
                declared.condition = condition(&local.attrs);
            }
        }
        draft.plain(code, binds);
    }
}

/// Whether `statement` is an item that its whole block can see.
pub(super) fn is_unordered_item(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Item(item) if !matches!(item, Item::Macro(_)))
}

fn condition(attributes: &[Attribute]) -> Option<Span> {
    let found = attributes.iter().find(|it| it.path().is_ident("cfg"));
    found.map(|attribute| attribute.path().span())
}

/// The attributes of the kinds of expression that the lowering takes apart or replaces.
fn attributes(expression: &Expr) -> &[Attribute] {
    match expression {
        Expr::Block(it) => &it.attrs,
        Expr::Break(it) => &it.attrs,
        Expr::Continue(it) => &it.attrs,
        Expr::ForLoop(it) => &it.attrs,
        Expr::If(it) => &it.attrs,
        Expr::Loop(it) => &it.attrs,
        Expr::Macro(it) => &it.attrs,
        Expr::Match(it) => &it.attrs,
        Expr::Return(it) => &it.attrs,
        Expr::Try(it) => &it.attrs,
        Expr::While(it) => &it.attrs,
        _ => &[],
    }
}

fn is_named(call: &Macro, names: &[&str]) -> bool {
    names.iter().any(|name| call.path.is_ident(name))
}

/// Whether `call` is a wait or a `finally!`.
fn is_construct(call: &Macro) -> bool {
    is_named(
        call,
        &["wait", "step", "over", "run", "all", "race", "finally"],
    )
}

/// Whether a wait or a `finally!` stands in `expression` as a statement.
fn holds_construct(expression: &Expr) -> bool {
    let in_block = |block: &syn::Block| {
        block.stmts.iter().any(|statement| match statement {
            Stmt::Macro(call) => is_construct(&call.mac),
            Stmt::Expr(expression, _) => holds_construct(expression),
            Stmt::Local(_) | Stmt::Item(_) => false,
        })
    };
    match ungrouped(expression) {
        Expr::Macro(call) => is_construct(&call.mac),
        Expr::Block(it) => in_block(&it.block),
        Expr::ForLoop(it) => in_block(&it.body),
        Expr::Loop(it) => in_block(&it.body),
        Expr::While(it) => in_block(&it.body),
        Expr::Match(it) => it.arms.iter().any(|arm| holds_construct(&arm.body)),
        Expr::If(it) => {
            let otherwise = it.else_branch.as_ref();
            in_block(&it.then_branch) || otherwise.is_some_and(|(_, it)| holds_construct(it))
        }
        _ => false,
    }
}

/// Whether `expression` plainly never ends. A panic counts only as the `last` statement of its
/// block, so that the code after a `todo!()` is still compiled.
fn diverges(expression: &Expr, last: bool) -> bool {
    let panics = |call: &Macro| last && is_named(call, &["panic", "unreachable", "todo"]);
    let ends = |call: &Macro| panics(call) || call.path.is_ident("__abort_run");
    let in_block = |block: &syn::Block| match block.stmts.last() {
        Some(Stmt::Expr(expression, _)) => diverges(expression, last),
        Some(Stmt::Macro(call)) => call.attrs.is_empty() && ends(&call.mac),
        _ => false,
    };
    let expression = ungrouped(expression);
    condition(attributes(expression)).is_none()
        && match expression {
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => true,
            Expr::Macro(call) => ends(&call.mac),
            Expr::Block(it) => it.label.is_none() && in_block(&it.block),
            Expr::Match(it) => it.arms.iter().all(|arm| diverges(&arm.body, last)),
            Expr::If(it) => {
                let otherwise = it.else_branch.as_ref();
                in_block(&it.then_branch) && otherwise.is_some_and(|(_, it)| diverges(it, last))
            }
            _ => false,
        }
}
