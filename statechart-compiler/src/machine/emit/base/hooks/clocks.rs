//! The clocks from which a report has every state's time. They run whether or not anything listens.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::machine::chart::StateId;
use crate::machine::emit::base::{Context, number, only_if};
use crate::machine::plan::{Cell, Cells, ClockUnit, CoreField, LayerField};

/// The type of a clock, and what it starts as. That of the root, which outlives layers, is never restarted.
pub fn field(cx: &Context, unit: ClockUnit, is_of_root: bool) -> (TokenStream, TokenStream) {
    let clocks = cx.plan.layout.clocks.as_ref().filter(|_| !is_of_root);
    let slots = clocks.map_or(0, |clocks| clocks.slot_count);
    let count = match unit {
        ClockUnit::Frames => quote!(::core::primitive::u32),
        ClockUnit::Time => quote!(::core::primitive::u64),
    };
    super::unseen(cx, quote!(Clock<#count, #slots>))
}

/// The clocks of a layer.
pub fn of_layer<'a>(cx: &'a Context) -> impl Iterator<Item = LayerField> + 'a {
    cx.plan
        .layout
        .layer
        .iter()
        .copied()
        .filter(|field| matches!(field, LayerField::Clock(_)))
}

/// Calls `method` of the running clocks that count in `unit`.
fn call(cx: &Context, unit: ClockUnit, method: TokenStream) -> TokenStream {
    let layout = &cx.plan.layout;
    let of_layer = Some(LayerField::Clock(unit)).filter(|field| layout.layer.contains(field));
    let of_layer = of_layer.map(|field| quote!(__core.top.#field.0.#method;));
    let of_root = Some(CoreField::Clock(unit)).filter(|field| layout.core.contains(field));
    let of_root = of_root.map(|field| quote!(__core.#field.0.#method;));
    quote!(#of_layer #of_root)
}

/// At the start of an update.
pub fn tick(cx: &Context) -> TokenStream {
    let dt = cx.chart.header.dt();
    let frames = call(cx, ClockUnit::Frames, quote!(tick()));
    let time = call(
        cx,
        ClockUnit::Time,
        quote!(advance(__rt::Probe(&#dt).__duration().map(|_| __piece.unspent().get()))),
    );
    only_if(
        !frames.is_empty(),
        || quote!(if __piece.is_frame { #frames } #time),
    )
}

/// Lets `__lap` pass for the root's clock, or else the top layer's.
pub fn pass(cx: &Context, is_of_root: bool) -> TokenStream {
    let layout = &cx.plan.layout;
    let clock = match (
        is_of_root,
        CoreField::Clock(ClockUnit::Time),
        LayerField::Clock(ClockUnit::Time),
    ) {
        (true, field, _) => layout.core.contains(&field).then(|| quote!(__core.#field)),
        (false, _, field) => layout
            .layer
            .contains(&field)
            .then(|| quote!(__core.top.#field)),
    };
    clock
        .map(|clock| quote!(#clock.0.advance(__Some(__lap.passed.get()));))
        .unwrap_or_default()
}

/// Notes that the states below `domain` are being entered.
pub fn restart_below(cx: &Context, domain: StateId) -> TokenStream {
    let slot = cx
        .plan
        .layout
        .clocks
        .as_ref()
        .map(|clocks| number(clocks.slots[domain]));
    let restart = restart(cx, slot);
    quote!({ #restart })
}

fn restart(cx: &Context, slot: impl ToTokens) -> TokenStream {
    of_layer(cx)
        .map(|field| quote!(__core.top.#field.0.restart(#slot);))
        .collect()
}

/// Restarts what the jump of `__row` and `__column` enters, if there is one, without a branch.
pub fn restart_for_jump(cx: &Context, cells: &Cells) -> TokenStream {
    let Some(clocks) = &cx.plan.layout.clocks else {
        return TokenStream::new();
    };
    only_if(cells.has_jumps(), || {
        let table = (0..cx.plan.columns.len()).map(|column| {
            let slots = cx
                .chart
                .state_ids()
                .map(|state| match cells.rows[state][column] {
                    Cell::Jump { domain, .. } => number(clocks.slots[domain]),
                    _ => number(clocks.slot_count),
                });
            quote!([#(#slots),*])
        });
        let restart = restart(cx, quote!(__slot as usize));
        quote!(let __slot: u16 = const { &[#(#table),*] }[__column][__row]; #restart)
    })
}
