//! How everything generated is spelt.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;

use super::around;
use crate::machine::chart::{Chart, EdgeId, Header, ROOT, RuleId, StateId};
use crate::machine::plan::{
    CallField, CoreField, Function, HolderId, LayerField, Memo, RecordField,
};

/// A function has its state's name in it, for backtraces and profiles.
pub fn function(chart: &Chart, function: Function) -> Ident {
    let state_name = |state: StateId| chart.states[state].name.unraw();
    let of_state = |what: &str, state: StateId| format!("{what}_{state}_{}", state_name(state));
    let of_rule = |what: &str, rule: RuleId| {
        format!("{what}_{rule}_in_{}", state_name(chart.rules[rule].state))
    };
    let name = match function {
        Function::Block(kind, state) => of_state(&format!("{kind:?}_block").to_lowercase(), state),
        Function::Build(state) => of_state("build", state),
        Function::InitialArguments(state) => of_state("initial_arguments", state),
        Function::View(view, state) => of_state(&format!("view_{view}"), state),
        Function::Enter(state) => of_state("enter", state),
        Function::Exit(state) => of_state("exit", state),
        Function::Default(state) => of_state("default", state),
        Function::AlwaysOf(state) => of_state("always", state),
        Function::Done(state) => of_state("done", state),
        Function::Visit(state) => of_state("update", state),
        Function::DeadlineIn(state) => of_state("deadline", state),
        Function::StartInner(state) => of_state("start_inner", state),
        Function::UpdateInner(state) => of_state("update_inner", state),
        Function::OfferInner(state) => of_state("offer_inner", state),
        Function::AskInner(state) => of_state("ask_inner", state),
        Function::StopInner(state) => of_state("stop_inner", state),
        Function::CoverInner(state) => of_state("cover_inner", state),
        Function::HandOver(state) => of_state("hand_over", state),
        Function::EndInner(state) => of_state("end_inner", state),
        Function::Fire(rule) => of_rule("fire", rule),
        Function::Ask(state) => of_state("ask", state),
        Function::PassTimeIn(state) => of_state("pass_time", state),
        Function::Attempt(rule) => of_rule("attempt", rule),
        Function::Test(rule) => of_rule("test", rule),
        Function::Amount(rule) => of_rule("amount", rule),
        Function::Body(rule) => of_rule("body", rule),
        Function::CancelRun(rule) => of_rule("cancel", rule),
        Function::Timer(rule) => of_rule("timer", rule),
        Function::Act(edge) => format!("act_{edge}_in_{}", state_name(chart.edges[edge].source)),
        Function::HistoryArguments(history) => format!("history_arguments_{history}"),
        Function::Restore(history) => format!("restore_{history}"),
        Function::Recall(history) => format!("recall_{history}"),
        Function::Handler(index) => format!("handler_{index}"),
        Function::Row(index) => format!("row_{index}"),
        Function::Transition(index) => format!("transition_{index}"),
        // The machine has one of each of the others.
        single => snake_case(&format!("{single:?}")),
    };
    Ident::new(&name, Span::call_site())
}

/// The copy of a function that reports nothing.
pub fn untraced(function: &Ident) -> Ident {
    format_ident!("untraced_{function}")
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        snake.extend((letter.is_uppercase() && !snake.is_empty()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

impl ToTokens for RecordField {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = match self {
            Self::Holder(holder) => format!("holder_{holder}"),
            Self::Timer(rule) => format!("timer_{rule}"),
            Self::Amount(rule) => format!("amount_{rule}"),
            Self::Run(_) => "run".to_owned(),
            single => snake_case(&format!("{single:?}")),
        };
        format_ident!("{name}").to_tokens(tokens);
    }
}

impl ToTokens for LayerField {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = match self {
            Self::Memo(state, memo) => format!("{memo:?}_{state}"),
            Self::Clock(unit) => format!("{unit:?}Clock"),
            single => format!("{single:?}"),
        };
        format_ident!("{}", snake_case(&name)).to_tokens(tokens);
    }
}

impl ToTokens for CoreField {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = match self {
            Self::History(history) => format!("history_{history}"),
            Self::Clock(unit) => snake_case(&format!("{unit:?}Clock")),
            single => snake_case(&format!("{single:?}")),
        };
        format_ident!("{name}").to_tokens(tokens);
    }
}

impl ToTokens for CallField {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        format_ident!("{}", snake_case(&format!("{self:?}"))).to_tokens(tokens);
    }
}

/// A memo of the top layer, as a place.
pub fn memo(state: StateId, memo: Memo) -> TokenStream {
    let field = LayerField::Memo(state, memo);
    quote!(__core.top.#field)
}

/// The local for a field of a record.
pub fn local(state: StateId, field: RecordField) -> Ident {
    format_ident!("__{}_of_{state}", field.to_token_stream().to_string())
}

/// The local that owns a datum before it is stored, or after its record was moved out.
pub fn owned(name: &Ident) -> Ident {
    format_ident!("__own_{}", name, span = around(name.span()))
}

/// The local that holds an argument between the phases of a transition.
pub fn argument(index: usize) -> Ident {
    format_ident!("__argument_{index}")
}

/// The locals of some arguments, each followed by a comma.
pub fn arguments(indexes: impl IntoIterator<Item = usize>) -> TokenStream {
    let locals = indexes.into_iter().map(argument);
    quote!(#(#locals,)*)
}

/// The variant of a holder for a state's record.
pub fn record_variant(state: StateId) -> Ident {
    format_ident!("S{state}")
}

/// The variant of `__Go` for an edge that a block has chosen, with its early arguments.
pub fn chosen_variant(edge: EdgeId) -> Ident {
    format_ident!("Chosen{edge}")
}

/// The variant of `__Go` for an edge whose arguments wait for the entries of all regions.
pub fn ready_variant(edge: EdgeId) -> Ident {
    format_ident!("Ready{edge}")
}

/// A private type that stands in the user's module.
pub fn hidden_type(header: &Header, suffix: &str) -> Ident {
    format_ident!("__{}{suffix}", header.name, span = Span::call_site())
}

pub fn holder_type(header: &Header, holder: HolderId) -> Ident {
    hidden_type(header, &format!("Holder{holder}"))
}

pub fn data_type(chart: &Chart, state: StateId) -> Ident {
    let machine = &chart.header.name;
    let own = &chart.states[state].variant;
    match state {
        ROOT => chart.header.item_name("Data"),
        _ => format_ident!(
            "{}{}Data",
            machine,
            own,
            span = machine.span().located_at(own.span())
        ),
    }
}
