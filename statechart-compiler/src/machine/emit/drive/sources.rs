//! The futures of the active states' `await` rules and `async` blocks, as one future.
//!
//! They are nested like the states. So each piece of the user's code is printed once, and states that
//! are never active together can borrow the same thing and share their storage.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::machine::chart::{Code, Intrinsic, Trigger};
use crate::machine::emit::base::{Context, around, futures, names, number, only_if};
use crate::machine::emit::storage;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::{blocks, intrinsics};
use crate::machine::plan::{Drive, Level, RecordField};

/// The variant of `__Source` that holds the result of a source.
pub fn variant(index: usize) -> Ident {
    format_ident!("S{index}")
}

/// The types of the results cannot be named, so they are parameters, and are inferred.
pub fn result_type(drive: &Drive) -> TokenStream {
    let variants = Vec::from_iter((0..drive.sources.len()).map(variant));
    let types = Vec::from_iter(variants.iter().map(|variant| format_ident!("__{variant}")));
    quote!(enum __Source<#(#types),*> { #(#variants(#types),)* })
}

/// Gives a `__Source`.
pub fn future(cx: &Context, drive: &Drive) -> TokenStream {
    match &drive.level {
        Some(root) => {
            let root = level(cx, drive, root);
            quote!(async { #root })
        }
        None => quote!(__rt::drive::pending::<__Source>()),
    }
}

/// Statements that wait for the sources of an active state and of its descendants.
fn level(cx: &Context, drive: &Drive, level: &Level) -> TokenStream {
    let record = bind_record(cx, level);
    let names = access::bind_names(
        level.data.iter().map(|name| (level.state, name)),
        Access::Write,
    );
    if let ([], [children]) = (&level.sources[..], &level.below[..]) {
        let child = active_child(cx, drive, children);
        return quote!(#record #names #child);
    }
    let mut pins = TokenStream::new();
    let mut polls = TokenStream::new();
    for &index in &level.sources {
        let local = format_ident!("__source_{index}");
        let variant = variant(index);
        let number = number(index);
        let (lints, future) = source(cx, drive, index);
        pins.extend(quote!(#lints let mut #local = __rt::drive::pin!(#future);));
        polls.extend(quote! {
            if let __rt::drive::Poll::Ready(__result) = __order.poll(#number, #local.as_mut(), __context) {
                return __rt::drive::Poll::Ready(__Source::#variant(__result));
            }
        });
    }
    for (index, children) in level.below.iter().enumerate() {
        let local = format_ident!("__below_{index}");
        let child = active_child(cx, drive, children);
        pins.extend(quote!(let mut #local = __rt::drive::pin!(async { #child });));
        polls.extend(quote! {
            if let __ready @ __rt::drive::Poll::Ready(_) = __rt::drive::Future::poll(#local.as_mut(), __context) { return __ready; }
        });
    }
    quote! {
        #record #names #pins
        let __order = &__order;
        __rt::drive::poll_fn(move |__context| { #polls __rt::drive::Poll::Pending }).await
    }
}

fn active_child(cx: &Context, drive: &Drive, children: &[Level]) -> TokenStream {
    let states = children.iter().map(|child| child.state);
    let levels = children.iter().map(|child| level(cx, drive, child));
    quote!(match () { #(() if __core.top.leaves.is_active(#states) => { #levels })* () => __rt::drive::pending().await })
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

/// The lints of a source, and its future.
fn source(cx: &Context, drive: &Drive, index: usize) -> (TokenStream, TokenStream) {
    let rule = &cx.chart.rules[drive.sources[index].rule];
    let lints = blocks::lints(cx, rule.state, &rule.attributes.lints);
    let future = rule.awaited().map(|code| match rule.trigger {
        Trigger::Async => async_block(cx, code),
        _ => rule_future(cx, code),
    });
    (lints, future.unwrap_or_default())
}

/// The expression is evaluated at the first poll, and its temporaries last as long as the future.
fn rule_future(cx: &Context, code: &Code) -> TokenStream {
    let borrows = futures::borrow_exclusively(cx, code);
    let clocks = read_clocks(code);
    let inner = access::bind_inner(cx, code.state, &[code]);
    let future = intrinsics::plain_rust(cx.chart, cx.plan, code);
    let span = around(code.span);
    quote_spanned!(span=> async { #borrows #clocks #inner (#future).await })
}

/// Its result is `()` or a `Result`, so that `return` means what it does in any block. A `goto!`
/// leaves its edge in the turn's `__chosen`.
fn async_block(cx: &Context, block: &Code) -> TokenStream {
    let state = block.state;
    let clocks = read_clocks(block);
    let go = only_if(
        !block.gotos.is_empty(),
        || quote!(let __go = &mut __chosen;),
    );
    let statement = blocks::statement(cx, block);
    let body =
        quote!(if __block != #state { __rt::drive::pending::<()>().await; } #clocks #go #statement);
    match &cx.chart.header.error {
        Some(error) => futures::block(
            quote!(::core::result::Result<(), #error>),
            quote!(#body ::core::result::Result::Ok(())),
        ),
        None => futures::block(quote!(()), body),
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
