//! Builds the [`Graph`] of a body.

mod check;
mod control;
mod names;
mod scan;
mod syntax;
mod waits;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprMacro, Item, Lifetime, Pat, PatIdent, Stmt};

use self::check::{MAX_HELD, check_conditions, keeps_too_much};
use self::names::{Meaning, Names, bindings, ungrouped};
use self::scan::Place;
pub(super) use self::syntax::is_unordered_item;
use self::syntax::{attributes, condition, diverges, holds_construct};
use super::graph::{
    Block, BlockId, Code, Entry, EntryId, Fixture, FixtureKind, Graph, Jump, Local, Locals, Point,
    PointId, ROOT, Resume, Role, Statement, Thread, ThreadId,
};
use super::liveness;
use super::stored::Host;
use crate::errors::Errors;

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
        is_too_large: false,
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
    let (mut graph, is_too_large) = (builder.graph, builder.is_too_large);
    graph.threads[ROOT].floor = 0;
    if !is_too_large {
        liveness::solve(&mut graph);
    }
    if is_too_large || keeps_too_much(&graph, errors) {
        // rustc would take long over the body, or overflow its stack, before it showed the error.
        return build(Vec::new(), form, support, errors);
    }
    check_conditions(&graph, errors);
    graph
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
    is_too_large: bool,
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
            self.is_too_large = true;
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
