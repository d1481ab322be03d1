//! The user's tokens, with plain Rust for `Self` and for each intrinsic such as `goto!`.

use std::slice::Iter;

use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use crate::machine::chart::{
    Argument, Chart, Code, EdgeId, Intrinsic, StateId, Trigger, replace_intrinsics,
};
use crate::machine::emit::base::{around, hooks, names, types};
use crate::machine::plan::{LayerField, Memo, Plan};
use crate::machine::self_type;

pub fn plain_rust(chart: &Chart, plan: &Plan, code: &Code) -> TokenStream {
    in_layer(chart, plan, code, quote!(__core.top))
}

/// `layer` is the one that `in_state!` and `previous!()` ask.
pub fn in_layer(chart: &Chart, plan: &Plan, code: &Code, layer: TokenStream) -> TokenStream {
    let mut tokens = code.tokens.clone();
    if code.words.contains("Self") {
        tokens = self_type::in_code(tokens, &chart.header);
    }
    if code.intrinsics.is_empty() {
        return tokens;
    }
    let gotos = code.gotos.iter();
    let tested_states = code.tested_states.iter();
    Expander {
        chart,
        plan,
        state: code.state,
        layer,
        gotos,
        tested_states,
    }
    .expand(tokens)
}

/// Evaluates an expression into a local of the given type.
pub fn value(
    chart: &Chart,
    plan: &Plan,
    local: impl ToTokens,
    ty: impl ToTokens,
    value: Option<&Code>,
) -> TokenStream {
    let Some(value) = value else {
        return quote!(let #local: #ty = __rt::missing(););
    };
    let rust = plain_rust(chart, plan, value);
    quote_spanned!(around(value.span)=> let #local: #ty = #rust;)
}

/// Evaluates the arguments at `indexes` into their locals.
pub fn evaluate(
    chart: &Chart,
    plan: &Plan,
    arguments: &[Argument],
    indexes: impl IntoIterator<Item = usize>,
) -> TokenStream {
    let one = |index: usize| {
        value(
            chart,
            plan,
            names::argument(index),
            arguments[index].ty,
            arguments[index].value,
        )
    };
    indexes.into_iter().map(one).collect()
}

/// Evaluates an edge's early arguments, and hands the edge over in `__go`.
pub fn choose(chart: &Chart, plan: &Plan, edge: EdgeId, span: Span) -> TokenStream {
    let values = evaluate(
        chart,
        plan,
        &chart.edge_arguments(edge),
        plan.edges[edge].early.iter().copied(),
    );
    let chosen = types::chosen(plan, edge);
    quote_spanned!(span=> #values *__go = __Some(#chosen);)
}

struct Expander<'a> {
    chart: &'a Chart,
    plan: &'a Plan,
    state: StateId,
    layer: TokenStream,
    gotos: Iter<'a, EdgeId>,
    tested_states: Iter<'a, StateId>,
}

impl Expander<'_> {
    fn expand(&mut self, tokens: TokenStream) -> TokenStream {
        replace_intrinsics(tokens, &mut |intrinsic, name, arguments| {
            let span = around(name.span());
            let (delimiter, value) = match intrinsic {
                Intrinsic::Goto => (Delimiter::Brace, self.goto(span)),
                Intrinsic::Raise => (Delimiter::Brace, Some(self.raise(arguments.stream(), span))),
                Intrinsic::InState => (Delimiter::Parenthesis, self.in_state()),
                Intrinsic::Previous => {
                    let field = LayerField::Memo(self.state, Memo::Previous);
                    let layer = &self.layer;
                    (Delimiter::Parenthesis, Some(quote!(#layer.#field.state())))
                }
                Intrinsic::Take => {
                    return syn::parse2(arguments.stream())
                        .ok()
                        .map(|name| names::owned(&name))
                        .into_token_stream();
                }
                Intrinsic::Frame => return quote_spanned!(span=> __frames),
                Intrinsic::Elapsed => return quote_spanned!(span=> __elapsed),
            };
            let mut group = Group::new(delimiter, value.unwrap_or_default());
            group.set_span(span);
            group.into_token_stream()
        })
    }

    fn in_state(&mut self) -> Option<TokenStream> {
        let state = *self.tested_states.next()?;
        let layer = &self.layer;
        let flag = LayerField::Memo(state, Memo::IsActive);
        Some(if self.plan.layout.layer.contains(&flag) {
            quote!(#layer.#flag)
        } else {
            quote!(#layer.leaves.is_active(#state))
        })
    }

    fn goto(&mut self, span: Span) -> Option<TokenStream> {
        let edge = *self.gotos.next()?;
        let choose = choose(self.chart, self.plan, edge, span);
        // A `break`, unlike a `return`, cannot compile inside a closure that a macro has hidden.
        Some(
            match self.chart.rules[self.chart.edges[edge].rule].trigger {
                Trigger::Run => quote_spanned!(span=> #choose __abort_run!()),
                _ => quote_spanned!(span=> #choose break '__block),
            },
        )
    }

    fn raise(&mut self, event: TokenStream, span: Span) -> TokenStream {
        let event = self.expand(event);
        let ty = types::event_type(&self.chart.header);
        let state = self.state;
        let report = hooks::fault(self.plan, state);
        let raise = match self.chart.on_fault {
            Some(_) => quote_spanned!(span=> __call.agenda.raise_or_report(__raised);),
            None => quote_spanned! {span=>
                if let ::core::result::Result::Err(__fault) = __call.agenda.raise(__raised) {
                    #report
                    __rt::panic_on::<__State>(__fault, #state);
                }
            },
        };
        quote_spanned!(span=> let __raised: #ty = #event; #raise)
    }
}
