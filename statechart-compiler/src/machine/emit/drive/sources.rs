//! The futures of the active states' `await` rules and `async` blocks, as one future.
//!
//! They are nested like the states. So each piece of the user's code is printed once, and states that
//! are never active together can borrow the same thing and share their storage.
//!
//! rustc checks a function in time that grows with its closures times its calls, so `turns` has as few as it can.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::firing;
use crate::machine::chart::{Code, Intrinsic, StateId, Trigger};
use crate::machine::emit::base::hooks::running::Block;
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, around, futures, names, number, only_if};
use crate::machine::emit::storage;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::{blocks, intrinsics};
use crate::machine::plan::{Drive, Level, RecordField, Source, Waiting};

/// How many of a state's lighter children one future chooses among.
const CHILDREN_PER_FUTURE: usize = 8;

/// Gives the number of the source that has ended, and the runtime's `Fired`.
pub fn future(cx: &Context, drive: &Drive) -> TokenStream {
    let binding = &firing::binding(cx, drive);
    let sources = Sources {
        cx,
        drive,
        binding,
        results: 0..binding.len(),
    };
    drive
        .level
        .as_ref()
        .map_or(quote!(__rt::drive::pending()), |root| {
            let wait = sources.level(root, TokenStream::new());
            let tag = only_if(
                cx.plan.listeners.trace,
                || quote!(let __tag = &__core.tag.0;),
            );
            quote!(async { #tag #wait })
        })
}

struct Sources<'a> {
    cx: &'a Context<'a>,
    drive: &'a Drive,
    binding: &'a [&'a Source],
    /// The part of the tree of `binding`'s results that the future being printed gives.
    results: Range<usize>,
}

impl Sources<'_> {
    /// Statements that wait for the sources of an active state and of its descendants, after those that `polls` poll.
    fn level(&self, level: &Level, mut polls: TokenStream) -> TokenStream {
        if let Some(index) = self.sole_source(level).filter(|_| polls.is_empty()) {
            let (number, future) = (number(index), self.sole_future(level));
            return quote!(let __sole = __rt::drive::pin!(async { #future }); __order.wait_for(#number, __sole).await);
        }
        let bind = self.bind(level);
        let mut pins = TokenStream::new();
        for &index in &level.sources {
            let local = format_ident!("__source_{index}");
            let (lints, statements) = source(self.cx, self.drive, index);
            let fired = self.fired(index);
            let running = Block::of_rule(self.cx, self.drive.sources[index].rule, "body")
                .begin(self.cx, quote!(__tag));
            let number = number(index);
            pins.extend(quote!(#lints let mut #local = __rt::drive::pin!(async { #statements });));
            polls.extend(quote! {
                if let __rt::drive::Poll::Ready(__result) = { #running __order.poll(#number, #local.as_mut(), __context) } {
                    return __rt::drive::Poll::Ready((#number, #fired));
                }
            });
        }
        let Some((last, earlier)) = level.below.split_last() else {
            let wait = wait_for(&polls);
            return quote!(#bind #pins #wait);
        };
        for region in earlier {
            let wait = self.active_child(region, TokenStream::new());
            pins.extend(join(
                region.in_line[0].state,
                (quote!(async { #wait }), quote!(__ended)),
                &mut polls,
            ));
        }
        let wait = self.active_child(last, polls);
        quote!(#bind #pins #wait)
    }

    fn bind(&self, level: &Level) -> TokenStream {
        let data = level.data.iter().map(|name| (level.state, name));
        TokenStream::from_iter([
            bind_record(self.cx, level),
            access::bind_names(data, Access::Write),
        ])
    }

    /// The level's source, if there is no other at or below it and no trace has to note each poll.
    fn sole_source(&self, level: &Level) -> Option<usize> {
        let is_sole = level.sources.len() == 1 && level.below.is_empty();
        (is_sole && !self.cx.plan.listeners.trace).then(|| level.sources[0])
    }

    /// Statements that wait for the level's sole source, and give its number and its `Fired`.
    fn sole_future(&self, level: &Level) -> TokenStream {
        let (bind, index) = (self.bind(level), level.sources[0]);
        let (lints, statements) = source(self.cx, self.drive, index);
        let (number, fired) = (number(index), self.fired(index));
        quote!(#bind #lints let __result = { #statements }; (#number, #fired))
    }

    fn active_child(
        &self,
        Waiting { in_line, others }: &Waiting,
        mut polls: TokenStream,
    ) -> TokenStream {
        let arms = TokenStream::from_iter(in_line.iter().map(|child| {
            let (state, wait) = (child.state, self.level(child, polls.clone()));
            quote!(if __leaves.is_active(#state) { #wait } else)
        }));
        let others = only_if(!others.is_empty(), || {
            join(others[0].state, self.choice(others), &mut polls)
        });
        let wait = wait_for(&polls);
        quote!(#arms { #others #wait })
    }

    /// The future of whichever of `children` is active, and its output `__ended` as this future gives it.
    /// It gives as little of the tree of results as it can, since rustc walks that type at each of its expressions.
    fn choice(&self, children: &[Level]) -> (TokenStream, TokenStream) {
        let chart = self.cx.chart;
        let last = chart.states[children[children.len() - 1].state].last;
        let state = |source: &&Source| chart.rules[source.rule].state;
        let start = (self.binding).partition_point(|it| state(it) < children[0].state);
        let end = self.binding.partition_point(|it| state(it) <= last);
        let (results, result) = subtree(self.results.clone(), &(start..end));
        let inner = Sources { results, ..*self };
        let future = inner.one_of(children);
        let ended = match inner.results == self.results {
            true => quote!(__ended),
            false => quote!((__ended.0, __rt::drive::Fired::map(__ended.1, |__result| #result))),
        };
        (future, ended)
    }

    /// Sole sources share one future, since rustc's time grows with their number.
    fn one_of(&self, children: &[Level]) -> TokenStream {
        let slot = self.cx.plan.layout.slots[children[0].state].start;
        let size = CHILDREN_PER_FUTURE.pow((children.len() - 1).max(1).ilog(CHILDREN_PER_FUTURE));
        let leaves = Vec::from_iter(children.chunks(size).map(|group| {
            let (first, last) = (group[0].state, group[group.len() - 1].state);
            let last = self.cx.chart.states[last].last;
            quote!(#first..=#last)
        }));
        let by_leaf = |arms: Vec<TokenStream>, otherwise| quote!(match __leaves.leaf(#slot) { #(#leaves => { #arms })* _ => #otherwise });
        let never = quote!(__rt::drive::pending().await);
        let sole = children.iter().map(|child| self.sole_source(child));
        if let Some(sources) = Option::<Vec<_>>::from_iter(sole).filter(|_| size == 1) {
            let futures = children.iter().map(|child| self.sole_future(child));
            let future = by_leaf(futures.collect(), never);
            let numbers = sources
                .iter()
                .map(|&index| number(index).into_token_stream());
            let number = by_leaf(numbers.collect(), quote!(0));
            return quote!(async { let __sole = __rt::drive::pin!(async { #future }); __order.wait_for(#number, __sole).await });
        }
        let arms = children.chunks(size).map(|group| {
            if let [only] = group {
                return self.level(only, TokenStream::new());
            }
            let (future, ended) = self.choice(group);
            quote!(let __ended = #future.await; #ended)
        });
        let wait = by_leaf(arms.collect(), never);
        quote!(async { #wait })
    }

    /// The `Fired` for the `__result` of a source.
    fn fired(&self, index: usize) -> TokenStream {
        let rule = self.drive.sources[index].rule;
        let Some(position) = self.binding.iter().position(|source| source.rule == rule) else {
            return quote!(__rt::drive::Fired::Plain(__result));
        };
        let (_, result) = subtree(self.results.clone(), &(position..position + 1));
        quote!(__rt::drive::Fired::Bound(#result))
    }
}

/// The smallest part of the balanced `tree` that holds `leaves`, and a `__result` of that part as one of the whole.
fn subtree(tree: Range<usize>, leaves: &Range<usize>) -> (Range<usize>, TokenStream) {
    let middle = tree.start + tree.len() / 2;
    let (side, half) = match leaves {
        _ if leaves.is_empty() => return (tree, quote!(__result)),
        _ if leaves.end <= middle => (quote!(Ok), tree.start..middle),
        _ if leaves.start >= middle && tree.len() > 1 => (quote!(Err), middle..tree.end),
        _ => return (tree, quote!(__result)),
    };
    let (part, result) = subtree(half, leaves);
    (part, quote!(::core::result::Result::#side(#result)))
}

/// A statement that pins `future`, which `polls` then also poll. `state` keeps its name apart.
fn join(
    state: StateId,
    (future, ended): (TokenStream, TokenStream),
    polls: &mut TokenStream,
) -> TokenStream {
    let local = format_ident!("__beside_{state}");
    polls.extend(quote! {
        if let __rt::drive::Poll::Ready(__ended) = __rt::drive::Future::poll(#local.as_mut(), __context) { return __rt::drive::Poll::Ready(#ended); }
    });
    quote!(let mut #local = __rt::drive::pin!(#future);)
}

fn wait_for(polls: &TokenStream) -> TokenStream {
    quote!(__rt::drive::poll_fn(move |__context| { #polls __rt::drive::Poll::Pending }).await)
}

/// The holder that it is in has been bound by the level of its owner.
fn bind_record(cx: &Context, level: &Level) -> TokenStream {
    only_if(!level.fields.is_empty(), || {
        let Level { state, fields, .. } = level;
        let (_, holder) = access::holder_place(cx, cx.plan.layout.records.of[state].home);
        let variant = storage::record_variant(cx, *state);
        let locals = fields.iter().map(|&field| names::local(*state, field));
        quote!(let #variant { #(#fields: #locals,)* .. } = &mut #holder else { __rt::vacant() };)
    })
}

/// The lints of a source, and the statements that wait for it.
fn source(cx: &Context, drive: &Drive, index: usize) -> (TokenStream, TokenStream) {
    let rule = &cx.chart.rules[drive.sources[index].rule];
    let lints = blocks::lints(cx, rule.state, &rule.attributes.lints);
    let future = rule.awaited().map(|code| match rule.trigger {
        Trigger::Async => async_block(cx, code),
        _ => rule_future(cx, code, rule.binds()),
    });
    (lints, future.unwrap_or_default())
}

/// The expression is evaluated at the first poll, and its temporaries last as long as the future.
fn rule_future(cx: &Context, code: &Code, binds: bool) -> TokenStream {
    let borrows = futures::exclusive_borrows(cx, code);
    let clocks = read_clocks(code);
    let inner = access::bind_inner(cx, code.state, &[code]);
    let future = intrinsics::plain_rust(cx.chart, cx.plan, code);
    let span = around(code.span);
    let result = quote_spanned!(span=> (#future).await);
    let result = if binds {
        result
    } else {
        quote!(let _ = #result; true)
    };
    quote_spanned!(span=> #borrows #clocks #inner #result)
}

/// It gives whether it has ended without an error. A `goto!` leaves its edge in the turn's `__chosen`.
fn async_block(cx: &Context, block: &Code) -> TokenStream {
    let state = block.state;
    let clocks = read_clocks(block);
    let go = only_if(
        !block.gotos.is_empty(),
        || quote!(let __go = &mut __chosen;),
    );
    let borrows = futures::exclusive_borrows(cx, block);
    let statement = blocks::statement(cx, block);
    let has_started = local(state, RecordField::HasStarted);
    let run = match &cx.chart.header.error {
        Some(error) => {
            let future = futures::block(
                quote!(::core::result::Result<(), #error>),
                quote!(#borrows #statement ::core::result::Result::Ok(())),
            );
            blocks::note_error(cx, state, quote!(#future.await.map(|()| true)))
        }
        None => {
            let future = futures::block(quote!(()), quote!(#borrows #statement));
            quote!(#future.await; true)
        }
    };
    quote! {
        if __block != #state { __rt::drive::pending::<()>().await; }
        #has_started.0 = true;
        #clocks #go #run
    }
}

fn read_clocks(code: &Code) -> TokenStream {
    let [frames, elapsed] =
        [RecordField::Frames, RecordField::Elapsed].map(|field| names::local(code.state, field));
    let frames = only_if(
        code.uses(Intrinsic::Frame),
        || quote!(let __frames = *#frames;),
    );
    let elapsed = only_if(
        code.uses(Intrinsic::Elapsed),
        || quote!(let __elapsed = #elapsed.get();),
    );
    quote!(#frames #elapsed)
}
