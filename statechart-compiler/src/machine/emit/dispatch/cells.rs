//! `react` and `always` for a machine without regions.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::quote;

use super::{awaiting, settle};
use crate::machine::chart::StateId;
use crate::machine::emit::base::{Context, Extra, hooks, number, only_if};
use crate::machine::emit::step::selection;
use crate::machine::emit::step::selection::Endings;
use crate::machine::plan::{Cell, Cells, CoreField, Function, Handler};
use crate::machine::self_type;

pub fn functions(cx: &Context, cells: &Cells) -> TokenStream {
    let events = only_if(cx.types.event.is_some(), || {
        let handlers = cells
            .handlers
            .iter()
            .enumerate()
            .map(|(index, it)| handler(cx, index, it));
        handlers.chain([react(cx, look_up(cx, cells))]).collect()
    });
    let always = only_if(cx.plan.layout.has_always, || always(cx, cells));
    quote!(#events #always)
}

/// Defines `react`. Its `body` has `__event`, and that event's `__column`.
pub fn react(cx: &Context, body: TokenStream) -> TokenStream {
    let event = &cx.types.event;
    let column = match (cx.chart.header.event_variants(), &cx.plan.columns[..]) {
        (Some(variants), [Some(_), ..]) => {
            let name = cx.chart.header.item_name("Event");
            let variants = variants.iter().map(|variant| &variant.ident);
            let columns = (0..cx.plan.columns.len()).map(number);
            quote!(match __event { #(#name::#variants { .. } => #columns,)* })
        }
        (None, [Some(_), ..]) => column_by_path(cx),
        _ => quote!(0),
    };
    let allowed = allowed_lints(cx);
    let forget = only_if(
        cx.plan.layout.core.contains(&CoreField::Keepers),
        || quote!(__core.keepers.0 = __rt::StateSet::EMPTY;),
    );
    let body = quote! {
        #forget
        if !__core.top.leaves.is_running() { return __rt::Reply::Ignored(__event); }
        #allowed
        let __column: usize = #column;
        #body
    };
    cx.define(
        Function::React,
        &Extra::giving(quote!(__rt::Reply<#event>)).with(quote!(__event), event),
        body,
    )
}

/// What any state or rule allows, since its pattern's path is also matched here.
fn allowed_lints(cx: &Context) -> TokenStream {
    let of_states = cx
        .chart
        .states
        .iter()
        .skip(1)
        .map(|state| &state.attributes);
    let lints = of_states
        .chain(cx.chart.rules.iter().map(|rule| &rule.attributes))
        .flat_map(|it| &it.lints);
    let allowing = lints.filter(|it| {
        !cx.chart.event_paths.is_empty()
            && (it.path().is_ident("allow") || it.path().is_ident("expect"))
    });
    let lists = allowing.filter_map(|it| Some(&it.meta.require_list().ok()?.tokens));
    let lists = Vec::from_iter(lists);
    only_if(
        !lists.is_empty(),
        || quote!(#[allow(clippy::duplicated_attributes)] #(#[allow(#lists)])*),
    )
}

/// The column of an event of an existing type: that of the path that matches it, or the one for none.
/// Two paths can match one value, as a constant and a variant do, so they are tried in both orders.
fn column_by_path(cx: &Context) -> TokenStream {
    let paths = &cx.chart.event_paths;
    let rest = number(paths.len());
    let overlap = number(paths.len() + 1);
    // The guard keeps rustc from calling a path unreachable.
    let arms = Vec::from_iter(paths.iter().enumerate().map(|(column, path)| {
        let path = self_type::in_code(path.clone(), &cx.chart.header);
        let column = number(column);
        quote!(#path if true => #column,)
    }));
    let reversed = arms.iter().rev();
    quote!({
        let __first: ::core::primitive::u8 = match __event { #(#arms)* _ => #rest };
        let __last = match __event { #(#reversed)* _ => #rest };
        ::core::convert::From::from(if __first == __last { __first } else { #overlap })
    })
}

fn handler_extra(cx: &Context) -> Extra {
    let event = &cx.types.event;
    Extra::giving(quote!((__rt::Leaves<__State, 1>, __rt::Reply<#event>)))
        .with(quote!(__event), event)
}

/// Statements that call the cell for `column` in a table of `columns`, and return unless it ignores `__event`.
fn call_cell(
    cx: &Context,
    cells: &Cells,
    columns: Range<usize>,
    column: TokenStream,
) -> TokenStream {
    let rows = cx.chart.states.len() - 1;
    let width = columns.len();
    let table = cx.chart.state_ids().map(|state| {
        let entries = cells.rows[state][columns.clone()]
            .iter()
            .map(|cell| match *cell {
                Cell::Call(handler) => cx.entry(Some(Function::Handler(handler))),
                _ => cx.entry(None),
            });
        quote!([#(#entries),*])
    });
    let pointer = handler_extra(cx).pointer(&cx.with_event);
    let arguments = &cx.with_event.arguments;
    let call = match cx.plan.reads_by_constant(rows * width) {
        true => quote!(call_constant_cell),
        false => quote!(call_cell),
    };
    quote! {
        let __table: &[[__Option<#pointer>; #width]; #rows] = const { &[#(#table),*] };
        let __reply = __rt::#call(
            __table, __core, #[inline(always)] |__core| &mut __core.top.leaves, #column, __event,
            #[inline(always)] |__function, __core, __event| __function(#arguments __event),
        );
        let __event = match __reply {
            __rt::Reply::Ignored(__event) => __event,
            __reply => return __reply,
        };
    }
}

fn look_up(cx: &Context, cells: &Cells) -> TokenStream {
    if cx.chart.header.is_async() {
        return awaiting::call_cell(cx, cells);
    }
    let columns = cells.overlap_column.unwrap_or(cx.plan.columns.len());
    let calls = only_if(!cells.handlers.is_empty(), || {
        let overlap = cells.overlap_column.map(|last| {
            let call = call_cell(cx, cells, last..last + 1, quote!(0));
            quote!(if __column == #last { #call return __rt::Reply::Ignored(__event); })
        });
        let call = call_cell(cx, cells, 0..columns, quote!(__column));
        quote!(#overlap #call)
    });
    if !cells.has_jumps() {
        return quote!(#calls __rt::Reply::Ignored(__event));
    }
    let table = (0..columns).map(|column| {
        let jumps = cx
            .chart
            .state_ids()
            .map(|state| match cells.rows[state][column] {
                Cell::Jump { next, .. } => quote!((#next, true)),
                _ => quote!((#state, false)),
            });
        quote!([#(#jumps),*])
    });
    let restart = hooks::clocks::restart_for_jump(cx, cells);
    quote! {
        let __row = __core.top.leaves.row();
        #calls
        #restart
        __rt::jump(const { &[#(#table),*] }, &mut __core.top.leaves, __row, __column, __event)
    }
}

/// How the selection of a rule for `__event` ends. `reply` returns a variant of the runtime's `Reply`.
pub fn endings(reply: impl Fn(TokenStream) -> TokenStream) -> Endings {
    Endings {
        moved: reply(quote!(Handled(true))),
        stayed: reply(quote!(Handled(false))),
        no_room: reply(quote!(NoRoom(__event))),
        failed: reply(quote!(Failed(__event))),
        refused: reply(quote!(Failed(__event))),
        kept: reply(quote!(Kept)),
        deferred: reply(quote!(Defer(__event))),
        ..Endings::default()
    }
}

fn handler(cx: &Context, index: usize, handler: &Handler) -> TokenStream {
    let reply = |reply: TokenStream| quote!(return (__core.top.leaves, __rt::Reply::#reply););
    let endings = endings(reply);
    let tries = selection::list(cx, &handler.tries, &endings);
    let rest = match handler.then {
        _ if handler.tries.last().is_some_and(|last| last.gate.is_sure()) => quote!(),
        Some(then) => cx.call(Function::Handler(then), quote!(__event)),
        None => reply(quote!(Ignored(__event))),
    };
    cx.define(
        Function::Handler(index),
        &handler_extra(cx),
        quote!(#tries #rest),
    )
}

/// A state's function says whether a rule was selected, and otherwise asks its nearest ancestor's.
fn always(cx: &Context, cells: &Cells) -> TokenStream {
    let nearest = |state: StateId| {
        cells
            .nearest_always(cx.chart, state)
            .map(Function::AlwaysOf)
    };
    let extra = Extra::giving(quote!(bool));
    let endings = settle::endings(quote!(return true;));
    let functions = cells.always.iter().map(|(&state, own)| {
        let own = selection::list(cx, own, &endings);
        let above = cx
            .chart
            .ancestry(state)
            .nth(1)
            .filter(|_| !cx.chart.header.is_async())
            .and_then(nearest);
        let above = above.map_or(quote!(false), |above| cx.call(above, quote!()));
        cx.define(Function::AlwaysOf(state), &extra, quote!(#own #above))
    });
    let call = match cx.chart.header.is_async() {
        true => awaiting::try_always(cx, cells),
        false => cx.call_leaf(nearest, &extra),
    };
    let always = cx.procedure(
        Function::Always,
        quote!(let __row = __core.top.leaves.row(); let _: bool = #call;),
    );
    functions.chain([always]).collect()
}
