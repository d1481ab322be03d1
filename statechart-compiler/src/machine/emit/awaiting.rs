//! What is printed differently in an async machine: functions give futures, and since futures cannot
//! sit in a table of pointers, a `match` takes the place of each table.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Extra;
use super::{Context, number, only_if};
use crate::machine::analysis;
use crate::machine::chart::Code;
use crate::machine::plan::{Cell, Cells, Function};

/// What follows a call of `function`.
pub(super) fn wait(cx: &Context, function: Function) -> TokenStream {
    only_if(function.is_async(cx.chart), || quote!(.await))
}

/// The output and the body of a function that gives a future of `ty`. An `async fn` could not take a
/// context whose lifetime is hidden, and would store each argument twice.
fn giving_future(ty: TokenStream, body: TokenStream) -> TokenStream {
    let ty = if ty.is_empty() { quote!(()) } else { ty };
    quote!(-> impl ::core::future::Future<Output = #ty> { async move { #body } })
}

/// What follows the parameters of a public method that runs the machine. `ty` may be empty.
pub(super) fn method(cx: &Context, ty: TokenStream, body: TokenStream) -> TokenStream {
    if cx.chart.header.is_async() {
        return giving_future(ty, body);
    }
    let arrow = only_if(!ty.is_empty(), || quote!(->));
    quote!(#arrow #ty { #body })
}

/// What follows the parameters of a private function that gives a future.
pub(super) fn function(
    cx: &Context,
    function: Function,
    extra: &Extra,
    body: TokenStream,
) -> TokenStream {
    // An argument that the block did not name would be dropped before it runs.
    let is_event = |(name, _): &(TokenStream, _)| name.to_string().ends_with("__event");
    let event = only_if(
        extra.parameters.iter().any(is_event),
        || quote!(let _ = &__event;),
    );
    let own = cx
        .chart
        .header
        .new
        .iter()
        .flatten()
        .filter(|_| function == Function::Start);
    let own = own.rev().map(|parameter| &parameter.name);
    let ty = extra
        .output
        .clone()
        .into_iter()
        .skip_while(|token| token.to_string() != ">")
        .skip(1);
    giving_future(ty.collect(), quote!(#event #(let _ = &#own;)* #body))
}

/// Statements that make the `async` block around `code` borrow by `&mut` whatever it can. Where the code
/// only reads, the block would hold a `&`, and be `Send` only if what that refers to is `Sync`.
pub(super) fn borrow_exclusively(cx: &Context, code: &Code) -> TokenStream {
    only_if(cx.chart.header.is_async(), || {
        let names = analysis::exclusive_borrows(cx.chart, code).into_iter();
        names.map(|name| quote!(let _ = &mut *#name;)).collect()
    })
}

/// An expression that runs `body`, in which `return` gives a `ty`.
pub(super) fn enclosed(cx: &Context, ty: TokenStream, body: TokenStream) -> TokenStream {
    match cx.chart.header.is_async() {
        true => {
            let block = block(ty, body);
            quote!(#block.await)
        }
        false => quote!((|| -> #ty { #body })()),
    }
}

/// An `async` block has no place for its type, and takes that of its first `return`.
pub(super) fn block(ty: TokenStream, body: TokenStream) -> TokenStream {
    quote!(async { if false { return __rt::missing::<#ty>(); } #body })
}

/// An entry of a table: a pointer to the function, or in an async machine its `row` for [`call_row`].
pub(super) fn entry(cx: &Context, function: Option<Function>, row: usize) -> TokenStream {
    let row = number(row);
    match function {
        Some(_) if cx.chart.header.is_async() => quote!(__Some(#row)),
        _ => cx.entry(function),
    }
}

/// As [`Context::call_row`], with one arm for each function.
pub(super) fn call_row(
    cx: &Context,
    rows: &[Option<Function>],
    row: TokenStream,
    extra: &Extra,
) -> TokenStream {
    let otherwise = only_if(!extra.output.is_empty(), || {
        quote!(::core::default::Default::default())
    });
    let arms = arms(cx, rows, extra.arguments());
    quote!(match #row { #arms _ => { #otherwise } })
}

/// The arms of a `match` on a row, each of which calls a function.
pub(super) fn arms(cx: &Context, rows: &[Option<Function>], arguments: TokenStream) -> TokenStream {
    let mut patterns = HashMap::<_, Vec<_>>::new();
    for (row, function) in rows.iter().enumerate() {
        patterns.entry(function).or_default().push(number(row));
    }
    let arms = rows.iter().filter_map(|function| {
        let patterns = patterns.remove(function)?;
        let call = cx.call((*function)?, &arguments);
        Some(quote!(#(#patterns)|* => #call,))
    });
    arms.collect()
}

/// The reply to `__event` of the active leaf's handler for `__column`. Each transition of an async
/// machine has an op, so no cell is a jump.
pub(super) fn call_cell(cx: &Context, cells: &Cells) -> TokenStream {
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
    let arms = arms(cx, &handlers, quote!(__event));
    quote! {
        let __handler = {
            let __table: &[[::core::primitive::#id; #columns]; #rows] = const { &[#(#table),*] };
            __table[__core.top.leaves.row()][__column]
        };
        let (_, __reply) = match __handler { #arms _ => (__core.top.leaves, __rt::Reply::Ignored(__event)) };
        __reply
    }
}

/// The reply of the regions to `__event`. `rows` are the functions of the rows in `tables`.
pub(super) fn step_regions(
    cx: &Context,
    tables: TokenStream,
    rows: &[Option<Function>],
) -> TokenStream {
    let regions = cx.plan.layout.regions;
    let go = &cx.types.go;
    let arms = arms(cx, rows, quote!(__phases, &mut __event, &mut __go[__slot]));
    quote! {
        let mut __event = __event;
        let mut __go: [__Option<#go>; #regions] = [const { __None }; #regions];
        let mut __steps = __rt::RegionSteps::new(#tables);
        while let __Some(__rt::RowCall { function: __row, phases: __phases, slot: __slot }) = __steps.next(&mut __core.top.leaves) {
            let __answer = match __row { #arms _ => __rt::Answer::Yes };
            __steps.answer::<__State>(__answer);
        }
        __steps.reply(__event)
    }
}

// In a plain machine each state's function calls its ancestor's. rustc cannot lay out futures that
// are nested as deeply as states may be, so the two functions below loop.

/// Whether a transition has ended the visit of the leaf in `__row` and of the ancestors that go with it.
pub(super) fn visit_path(cx: &Context) -> TokenStream {
    let has_visit = |state| cx.plan.visits.0.get(&state).map(|_| Function::Visit(state));
    let visit = cx.call_state(has_visit, &Extra::giving(quote!(bool)));
    quote!(('__path: {
        for __state in __rt::Path::<__State>::to_row(__row) { if #visit { break '__path true; } }
        false
    }))
}

/// Whether an `always` rule of the leaf in `__row` or of an ancestor has been selected.
pub(super) fn try_always(cx: &Context, cells: &Cells) -> TokenStream {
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
