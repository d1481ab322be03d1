//! Builds the [`Graph`] of a body.

mod check;
mod control;
mod names;
mod run;
mod scan;
mod syntax;
mod waits;

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprMacro, Item, Lifetime, Pat, PatIdent, Stmt};

use self::check::{MAX_HELD, check_conditions, keeps_too_much};
use self::names::{Meaning, Names, bindings, ungrouped};
use self::scan::Place;
use self::syntax::{
    attributes, condition, diverges, holds_construct, is_unordered_item, taken_run,
};
use super::graph::{
    Block, BlockId, Code, Entry, EntryId, Graph, Jump, Local, Locals, Point, PointId, ROOT,
    Reprinted, ReprintedKind, Resume, Role, Statement, Thread, ThreadId,
};
use super::liveness;
use super::stored::Host;
use crate::errors::Errors;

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
    fn is_stored(self) -> bool {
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
        targets: Vec::new(),
        thread: ROOT,
        open_threads: Vec::new(),
        scope: None,
        unpinned: Vec::new(),
        seen: Locals::new(),
        held: 0,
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
    let (items, statements): (Vec<_>, Vec<_>) = statements.into_iter().partition(is_unordered_item);
    builder.graph.items = match form.kind {
        // A machine prints the update and the cancellation as two functions.
        Kind::Run => items.iter().map(|item| builder.repeatable(item)).collect(),
        _ => quote!(#(#items)*),
    };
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
    /// The innermost reprinted entry.
    scope: Option<EntryId>,
    /// The locals in scope that the next wait pins.
    unpinned: Vec<EntryId>,
    /// The locals named so far.
    seen: Locals,
    /// How many reprinted entries and pinned locals are in scope.
    held: usize,
    /// What stands for the `run!` in the statement being read, which takes its result.
    taken_result: Option<TokenStream>,
    /// The field of each type of named sequence in each thread, which runs one at a time.
    holders: HashMap<(ThreadId, String), EntryId>,
    for_loops: usize,
    is_too_large: bool,
}

/// A loop or a labelled block.
struct Target<P> {
    label: Option<Ident>,
    /// Where `continue` goes, in a loop.
    head: Option<P>,
    after: P,
    /// A `loop` or a `while`, which may never end.
    is_unbounded: bool,
    /// The value that `break` gives it is the sequence's result.
    gives_result: bool,
}

impl<P> Target<P> {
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
        let can_be_kept = !local.in_pattern || !matches!(self.form.kind, Kind::Run);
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

    fn reprinted(&mut self, draft: &mut Draft, kind: ReprintedKind) {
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
        draft.statements.push(Statement::Reprinted(id));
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
                builder.reprinted(draft, ReprintedKind::Items(items));
            }
            let count = statements.len();
            for (index, statement) in statements.into_iter().enumerate() {
                if !draft.reachable {
                    let message = "this statement is never reached, and is left out; remove it";
                    return builder.errors.warn(statement.span(), message);
                }
                if index + 1 < count {
                    builder.statement(draft, statement, None);
                } else if builder.gives_result(Some(end)) {
                    builder.result_statement(draft, statement);
                } else {
                    builder.statement(draft, statement, Some(end));
                }
            }
            // The end of a block without a value, which rustc then compares with the result's type.
            if draft.reachable && builder.gives_result(Some(end)) {
                let span = builder
                    .form
                    .result
                    .map_or_else(Span::call_site, Spanned::span);
                builder.statement(
                    draft,
                    syn::parse_quote_spanned!(span=> return ();),
                    Some(end),
                );
            }
        })
    }

    /// Whether the value of a block that leads to `end` is the sequence's result.
    fn gives_result(&self, end: Option<Jump>) -> bool {
        end == Some(Jump::Return) && self.form.result.is_some()
    }

    /// The last statement of a block whose value is the sequence's result.
    fn result_statement(&mut self, draft: &mut Draft, statement: Stmt) {
        let end = Some(Jump::Return);
        let (expression, semicolon) = match statement.clone() {
            Stmt::Expr(expression, semicolon) => (expression, semicolon),
            Stmt::Macro(call) => (
                Expr::Macro(ExprMacro {
                    attrs: call.attrs,
                    mac: call.mac,
                }),
                call.semi_token,
            ),
            Stmt::Local(_) | Stmt::Item(_) => return self.statement(draft, statement, None),
        };
        let is_value = semicolon.is_none();
        let value = match ungrouped(&expression) {
            _ if diverges(&expression, true) && !holds_construct(&expression) => {
                return self.statement(draft, statement, end);
            }
            Expr::Return(_) => return self.statement(draft, statement, end),
            Expr::Macro(call) if is_value && call.mac.path.is_ident("run") => expression,
            Expr::Try(_) if is_value => expression,
            Expr::Block(_) | Expr::If(_) | Expr::Loop(_) | Expr::Match(_)
                if is_value && holds_construct(&expression) =>
            {
                return self.statement(draft, statement, end);
            }
            _ if holds_construct(&expression) => return self.statement(draft, statement, None),
            // As a block, a statement that never ends fits any type, and `#[cfg]` may remove it.
            _ if !is_value || condition(attributes(&expression)).is_some() => {
                Expr::Block(syn::ExprBlock {
                    attrs: Vec::new(),
                    label: None,
                    block: syn::Block {
                        brace_token: syn::token::Brace(statement.span()),
                        stmts: vec![statement],
                    },
                })
            }
            _ => expression,
        };
        let exit = syn::ExprReturn {
            attrs: Vec::new(),
            return_token: syn::Token![return](value.span()),
            expr: Some(Box::new(value)),
        };
        self.statement(draft, Stmt::Expr(Expr::Return(exit), None), end);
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
        let taken = taken_run(&statement).cloned();
        if let Some(call) = &taken {
            self.refuse_condition(&syntax::leading_attributes(&statement));
            self.run_for_result(draft, call);
        }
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
                return self.reprinted(draft, ReprintedKind::Items(item));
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
            return self.statement(draft, Stmt::Local(local), end);
        }
        if taken.is_none() && holds_construct(&expression) {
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
