//! The functions and blocks of an async machine, which give futures.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Context, Extra, only_if};
use crate::machine::analysis;
use crate::machine::chart::Code;
use crate::machine::plan::Function;

/// The output and the body of a function that gives a future of `ty`. An `async fn` could not take a
/// context whose lifetime is hidden, and would store each argument twice.
fn giving_future(ty: TokenStream, body: TokenStream) -> TokenStream {
    let ty = if ty.is_empty() { quote!(()) } else { ty };
    quote!(-> impl ::core::future::Future<Output = #ty> { async move { #body } })
}

/// What follows the parameters of a public method that runs the machine. `ty` may be empty.
pub fn method(cx: &Context, ty: TokenStream, body: TokenStream) -> TokenStream {
    if cx.chart.header.is_async() {
        return giving_future(ty, body);
    }
    let arrow = only_if(!ty.is_empty(), || quote!(->));
    quote!(#arrow #ty { #body })
}

/// What follows the parameters of a private function that gives a future.
pub fn function(cx: &Context, function: Function, extra: &Extra, body: TokenStream) -> TokenStream {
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
pub fn exclusive_borrows(cx: &Context, code: &Code) -> TokenStream {
    let names = analysis::exclusive_borrows(cx.chart, code).into_iter();
    names.map(|name| quote!(let _ = &mut *#name;)).collect()
}

/// The same, if `code` needs such a block.
pub fn borrow_exclusively(cx: &Context, code: &Code) -> TokenStream {
    only_if(cx.awaits(code), || exclusive_borrows(cx, code))
}

/// An expression that runs `body`, in which `return` gives a `ty`.
pub fn enclosed(awaits: bool, ty: TokenStream, body: TokenStream) -> TokenStream {
    match awaits {
        true => {
            let block = block(ty, body);
            quote!(#block.await)
        }
        false => quote!((|| -> #ty { #body })()),
    }
}

/// An `async` block has no place for its type, and takes that of its first `return`.
pub fn block(ty: TokenStream, body: TokenStream) -> TokenStream {
    quote!(async { if false { return __rt::missing::<#ty>(); } #body })
}
