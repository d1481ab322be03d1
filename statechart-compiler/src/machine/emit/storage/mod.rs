//! The private types: what a machine stores, and what lives for one call.

pub mod access;
pub mod clocks;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::machine::chart::{StateId, Trigger};
use crate::machine::emit::base::{Context, Types, hooks, names, only_if, types};
use crate::machine::generics::Named;
use crate::machine::ids::Id;
use crate::machine::plan::{
    CallField, CoreField, HolderId, LAYER_HOLDER, LayerField, Layout, Memo, ROOT_HOLDER,
    RecordField,
};

/// A field, and the constant that it starts as.
pub struct Field {
    pub name: TokenStream,
    pub ty: TokenStream,
    pub start: TokenStream,
}

impl Field {
    fn new(name: impl ToTokens, (ty, start): (TokenStream, TokenStream)) -> Self {
        Self {
            name: name.into_token_stream(),
            ty,
            start,
        }
    }

    fn declaration(&self) -> TokenStream {
        let Self { name, ty, .. } = self;
        quote!(#name: #ty,)
    }

    pub fn at_start(&self) -> TokenStream {
        let Self { name, start, .. } = self;
        quote!(#name: #start,)
    }
}

/// A type, and its constant `EMPTY`.
fn empty(ty: impl ToTokens) -> (TokenStream, TokenStream) {
    (quote!(#ty), quote!(<#ty>::EMPTY))
}

/// One of the machine's own structs, and its first value.
fn defined(ty: impl ToTokens) -> (TokenStream, TokenStream) {
    (quote!(#ty), quote!(<#ty>::empty()))
}

/// A type and its constant, kept out of the machine's derives.
fn unseen(cx: &Context, (ty, start): (TokenStream, TokenStream)) -> (TokenStream, TokenStream) {
    let runtime = cx.runtime;
    (
        quote!(#runtime::__private::Unseen<#ty>),
        quote!(#runtime::__private::Unseen(#start)),
    )
}

pub fn vacant(cx: &Context, holder: HolderId) -> TokenStream {
    let name = &cx.types.holders[holder].name;
    quote!(#name::Vacant)
}

fn holder(cx: &Context, holder: HolderId) -> (TokenStream, TokenStream) {
    (
        cx.types.holders[holder].to_token_stream(),
        vacant(cx, holder),
    )
}

fn memory(cx: &Context, width: usize) -> (TokenStream, TokenStream) {
    let runtime = cx.runtime;
    let state = &cx.types.state;
    empty(quote!(#runtime::__private::Memory<#state, #width>))
}

/// The path of the variant that holds a state's record.
pub fn record_variant(cx: &Context, state: StateId) -> TokenStream {
    let holder = &cx.types.holders[cx.plan.layout.records.of[&state].home].name;
    let variant = names::record_variant(state);
    quote!(#holder::#variant)
}

/// The data starts as the locals that own it.
pub fn record_field(cx: &Context, state: StateId, field: RecordField) -> Field {
    let runtime = cx.runtime;
    let time = |rule| clocks::StoredAmount::of(cx, rule);
    Field::new(
        field,
        match field {
            RecordField::Holder(inner) => holder(cx, inner),
            RecordField::Run(_) => cx
                .runs
                .get(&state)
                .map_or((quote!(()), quote!(())), |run| defined(&run.ty)),
            RecordField::HasEnded => (quote!(::core::primitive::bool), quote!(false)),
            RecordField::HasStarted => unseen(cx, (quote!(::core::primitive::bool), quote!(false))),
            RecordField::Onset => (quote!(#runtime::__private::Onset), quote!(__rt::Onset::NEW)),
            RecordField::Inner => {
                let ty = cx.chart.states[state].inner.as_ref().map(|inner| &inner.ty);
                (quote!(::core::option::Option<#ty>), quote!(__None))
            }
            RecordField::Frames => (quote!(::core::primitive::u32), quote!(0)),
            RecordField::Elapsed => {
                let clocks::StoredAmount { ty, constant } = clocks::StoredAmount::no_time(cx);
                (ty, constant)
            }
            RecordField::Timer(rule)
                if matches!(cx.chart.rules[rule].trigger, Trigger::After(_)) =>
            {
                (
                    quote!(#runtime::__private::After),
                    quote!(__rt::After::Waiting),
                )
            }

            RecordField::Timer(rule) => {
                let clocks::StoredAmount { ty, constant } = time(rule);
                (
                    quote!(#runtime::__private::Every<#ty>),
                    quote!(__rt::Every::new(#constant)),
                )
            }
            RecordField::Amount(rule) => (time(rule).ty, time(rule).constant),
            RecordField::Data => {
                let ty = types::data_type(cx.chart, state);
                let name = &ty.name;
                let fields = cx.chart.states[state]
                    .data
                    .iter()
                    .map(|datum| &datum.field.name);
                let locals = fields.clone().map(names::owned);
                (quote!(#ty), quote!(#name { #(#fields: #locals),* }))
            }
        },
    )
}

fn layer_field(cx: &Context, field: LayerField) -> Field {
    let runtime = cx.runtime;
    let state = &cx.types.state;
    let regions = cx.plan.layout.regions;
    let dones = cx.plan.layout.hearing_done.len();
    Field::new(
        field,
        match field {
            LayerField::Leaves => {
                let ty = quote!(#runtime::__private::Leaves<#state, #regions>);
                (quote!(#ty), quote!(<#ty>::UNSTARTED))
            }
            LayerField::Holder => holder(cx, LAYER_HOLDER),
            LayerField::Memo(_, Memo::IsActive) => (quote!(bool), quote!(false)),
            LayerField::Memo(_, Memo::Previous | Memo::Back) => memory(cx, 1),
            LayerField::Clock(unit) => hooks::clocks::field(cx, unit, false),
            LayerField::Onset => (
                quote!(#runtime::__private::Onset),
                quote!(#runtime::__private::Onset::PAST),
            ),
            LayerField::Changes => {
                let bytes = cx
                    .plan
                    .changes
                    .keys()
                    .next_back()
                    .map(|last| last.index() / 8 + 1);
                empty(quote!(#runtime::__private::StateSet<#bytes>))
            }
            LayerField::Floor => (quote!(u16), quote!(0)),
            LayerField::PendingDones => empty(quote!(#runtime::__private::List<u16, #dones>)),
        },
    )
}

fn core_field(cx: &Context, field: CoreField) -> Field {
    let Context { chart, runtime, .. } = cx;
    let Types { layer, event, .. } = &cx.types;
    let layout = &cx.plan.layout;
    Field::new(
        field,
        match field {
            CoreField::Top => defined(layer),
            CoreField::Covered => {
                let covered = layout.layers.map(|layers| layers - 1);
                empty(quote!(#runtime::__private::Stack<#layer, #covered>))
            }
            CoreField::Tag => hooks::tag_field(cx),
            CoreField::Clock(unit) => hooks::clocks::field(cx, unit, true),
            CoreField::Root => holder(cx, ROOT_HOLDER),
            CoreField::History(history) => {
                let history = &chart.histories[history];
                memory(
                    cx,
                    if history.deep {
                        layout.slots[history.parent].len()
                    } else {
                        1
                    },
                )
            }
            CoreField::Deferred => {
                let Layout {
                    deferred,
                    deferred_slots,
                    ..
                } = layout;
                let expiry = if layout.has_expiry {
                    quote!(#runtime::__private::Expiry)
                } else {
                    quote!(())
                };
                empty(
                    quote!(#runtime::__private::Deferred<#event, #expiry, #deferred, #deferred_slots>),
                )
            }
            CoreField::Dones => {
                let bytes = layout.hearing_done.last().map(|last| last.index() / 8 + 1);
                empty(quote!(#runtime::__private::StateSet<#bytes>))
            }
            CoreField::IsLoaded => (quote!(::core::primitive::bool), quote!(false)),
            CoreField::Keepers => {
                let bytes = chart
                    .inner_machines()
                    .last()
                    .map(|(last, _)| last.index() / 8 + 1);
                unseen(cx, empty(quote!(#runtime::__private::StateSet<#bytes>)))
            }
            CoreField::Owed => unseen(
                cx,
                (
                    quote!(#runtime::__private::Nanos),
                    quote!(#runtime::__private::Nanos::ZERO),
                ),
            ),
            CoreField::Reading => {
                let instant = chart
                    .header
                    .clock_parameter()
                    .map(|parameter| &parameter.ty);
                unseen(cx, empty(quote!(#runtime::__private::Reading<#instant>)))
            }
            CoreField::Turns => unseen(cx, empty(quote!(#runtime::__private::drive::Turns))),
            CoreField::Generics => {
                let lifetimes = chart.header.generics.lifetimes().map(|it| &it.lifetime);
                let types = chart.header.generics.type_params().map(|it| &it.ident);
                // Behind `fn`, a type that is only in the context does not decide `Send` and `Sync`.
                let marker = quote!(::core::marker::PhantomData);
                (
                    quote!(#marker<(#(&#lifetimes (),)* #(#marker<fn() -> #marker<#types>>,)*)>),
                    marker,
                )
            }
        },
    )
}

fn call_field(cx: &Context, field: CallField) -> Field {
    let layout = &cx.plan.layout;
    let regions = layout.regions;
    Field::new(
        field,
        match field {
            CallField::Agenda => {
                let queued = cx
                    .types
                    .event
                    .as_ref()
                    .filter(|_| layout.raised + layout.deferred > 0);
                let event = queued.map_or(quote!(()), ToTokens::to_token_stream);
                let raised = layout.raised;
                let dones = 2 * layout.hearing_done.len();
                empty(quote!(__rt::Agenda<#event, #raised, #dones>))
            }
            CallField::Error => {
                let error = &cx.chart.header.error;
                (quote!(__Option<#error>), quote!(__None))
            }
            CallField::Failure => {
                let error = &cx.chart.header.error;
                let entries = layout.offered_entries.len();
                empty(quote!(__rt::Failure<#error, #entries>))
            }
            CallField::GuardFailed | CallField::HoldsChanges => {
                (quote!(::core::primitive::bool), quote!(false))
            }
            CallField::Trail => empty(quote!(__rt::Trail<__State, #regions>)),
            CallField::Visit => empty(quote!(__rt::Visit<#regions>)),
        },
    )
}

/// A struct, with `empty()` to start from. A copy of a constant would link `memcpy` into a firmware.
fn define_struct(ty: &Named, fields: impl Iterator<Item = Field>) -> TokenStream {
    let (declarations, starts): (Vec<_>, Vec<_>) =
        fields.map(|it| (it.declaration(), it.at_start())).unzip();
    let head = ty.head();
    let implement = ty.implement(quote!());
    quote! {
        #[allow(dead_code)]
        struct #head { #(#declarations)* }
        #implement { #[inline(always)] const fn empty() -> Self { Self { #(#starts)* } } }
    }
}

pub fn stored_types(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    let runs = cx.runs.values().map(|run| {
        let fields = run.fields.iter().cloned();
        define_struct(
            &run.ty,
            fields.map(|(name, ty, start)| Field::new(name, (ty, start))),
        )
    });
    let holders = layout
        .records
        .holders
        .enumerate()
        .rev()
        .map(|(id, holder)| {
            let variants = holder.states.iter().map(|&state| {
                let variant = names::record_variant(state);
                let fields = layout
                    .records
                    .fields(state)
                    .iter()
                    .map(|&field| record_field(cx, state, field).declaration());
                quote!(#variant { #(#fields)* })
            });
            let head = cx.types.holders[id].head();
            // A tag would otherwise grow as wide as a clock, which takes a microcontroller many instructions to test.
            let tag = only_if(
                layout.is_timed && (1..256).contains(&holder.states.len()),
                || quote!(#[cfg_attr(target_os = "none", repr(u8))]),
            );
            quote!(#[allow(dead_code)] #tag enum #head { Vacant, #(#variants,)* })
        });
    let layer = define_struct(
        &cx.types.layer,
        layout.layer.iter().map(|&it| layer_field(cx, it)),
    );
    let core = define_struct(
        &cx.types.core,
        layout.core.iter().map(|&it| core_field(cx, it)),
    );
    let derives = types::inherited_derives(&cx.chart.header);
    let items = runs.chain(holders).chain([layer, core]);
    quote!(#(#[doc(hidden)] #derives #items)*)
}

pub fn call_types(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    let fields = layout.call.iter().map(|&field| call_field(cx, field));
    let call = (cx.types.call.as_ref()).map(|call| define_struct(call, fields));
    let variants = types::go_variants(cx.chart, cx.plan);
    let head = cx.types.go.head();
    let go = only_if(
        !variants.is_empty() || layout.regions > 1 || cx.chart.header.is_async(),
        || quote!(#[allow(dead_code)] enum #head { #variants }),
    );
    quote!(#call #go)
}
