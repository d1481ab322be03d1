//! Dispatch among functions that give futures. Those cannot sit in a table of pointers, so a `match` takes its place.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, Extra, number, tables};
use crate::machine::plan::{Cell, Cells, Function};

/// An entry of a table: a pointer to the function, or in an async machine its `row`.
pub fn entry(cx: &Context, function: Option<Function>, row: usize) -> TokenStream {
    let row = number(row);
    match function {
        Some(_) if cx.chart.header.is_async() => quote!(__Some(#row)),
        _ => cx.entry(function),
    }
}

/// The reply to `__event` of the active leaf's handler for `__column`. Each transition of an async
/// machine has an op, so no cell is a jump.
pub fn call_cell(cx: &Context, cells: &Cells) -> TokenStream {
    let count = cells.handlers.len();
    let rows = cx.chart.states.len() - 1;
    let columns = cx.plan.columns.len();
    let table = cx.chart.state_ids().map(|state| {
        let handlers = cells.rows[state].iter().map(|cell| match *cell {
            Cell::Call(handler) => number(handler),
            _ => number(count),
        });
        quote!([#(#handlers),*])
    });
    let id = if count <= u16::MAX.into() {
        quote!(u16)
    } else {
        quote!(u32)
    };
    let handlers = Vec::from_iter((0..count).map(|handler| Some(Function::Handler(handler))));
    let otherwise = quote!((__core.top.leaves, __rt::Reply::Ignored(__event)));
    let call = tables::choose(
        cx,
        &handlers,
        &quote!(__handler),
        &quote!(__event),
        &otherwise,
    );
    quote! {
        let __handler = {
            let __table: &[[::core::primitive::#id; #columns]; #rows] = const { &[#(#table),*] };
            __table[__core.top.leaves.row()][__column]
        };
        let (_, __reply) = #call;
        __reply
    }
}

/// The reply of the regions to `__event`. `rows` are the functions of the rows in `tables`.
pub fn step_regions(cx: &Context, tables: TokenStream, rows: &[Option<Function>]) -> TokenStream {
    let regions = cx.plan.layout.regions;
    let go = &cx.types.go;
    let arguments = quote!(__phases, &mut __event, &mut __go[__slot]);
    let call = tables::choose(
        cx,
        rows,
        &quote!(__row),
        &arguments,
        &quote!(__rt::Answer::Yes),
    );
    quote! {
        let mut __event = __event;
        let mut __go: [__Option<#go>; #regions] = [const { __None }; #regions];
        let __tables = #tables;
        let mut __steps = __rt::RegionSteps::new(&__tables, __core.top.leaves.each(), __rt::Phases::ADMIT);
        for __is_taking in [false, true] {
            while let __Some(__rt::RowCall { function: __row, phases: __phases, slot: __slot }) = __steps.next_call::<__State>() {
                let __answer = #call;
                __steps.answer::<__State>(__answer);
            }
            if !__steps.is_moving() { break; }
            if __is_taking { __core.top.leaves.commit(); } else { __core.top.leaves.halt(); __steps.take_transitions(); }
        }
        __steps.reply().with(|()| __Some(__event))
    }
}

/// A loop takes the place of each state's call of its ancestor's function, since rustc cannot lay out futures that nest
/// as deeply as states may. It says whether a transition has ended the visit of the leaf in `__row` and of the ancestors that go with it.
pub fn visit_path(cx: &Context) -> TokenStream {
    let has_visit = |state| cx.plan.visits.0.get(&state).map(|_| Function::Visit(state));
    let visit = cx.call_state(has_visit, &Extra::giving(quote!(bool)));
    quote!(('__path: {
        for __state in __rt::Path::<__State>::to_row(__row) { if #visit { break '__path true; } }
        false
    }))
}

/// Whether an `always` rule of the leaf in `__row` or of an ancestor has been selected.
pub fn try_always(cx: &Context, cells: &Cells) -> TokenStream {
    let has_rules = |state| cells.always.get(&state).map(|_| Function::AlwaysOf(state));
    let own = cx.call_state(has_rules, &Extra::giving(quote!(bool)));
    quote!({
        let mut __state = __row.wrapping_add(1);
        loop {
            if #own { break true; }
            if __state == 0 { break false; }
            __state = <__State as __rt::Shape>::parent_of(__state);
        }
    })
}
