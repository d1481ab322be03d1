//! Taking the transitions that the regions of a plain machine have selected.
//!
//! Each has a function that exits, calls that of the region before it, and enters. So exits go last
//! region first and entries first region first, with one call for each transition.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, Extra, number, only_if};
use crate::machine::plan::{Function, Phase, Rows};
use crate::sorted::SortedSet;

pub struct Transition {
    pub row: usize,
    /// The first slot of its source, where the runtime keeps its arguments.
    pub slot: usize,
    pub exit: TokenStream,
    /// Whether its row has an `ACT`.
    pub acts: bool,
    pub enter: TokenStream,
}

pub struct Step {
    /// The type of the runtime's `RegionStep`.
    shared: TokenStream,
    /// The generic arguments of its `Taken`.
    packing: TokenStream,
    announces: bool,
    acts: bool,
}

impl Step {
    /// `used` are the phases that any row has.
    pub fn new(cx: &Context, rows: &Rows, event: &TokenStream, used: &SortedSet<Phase>) -> Self {
        let go = &cx.types.go;
        let regions = cx.plan.layout.regions;
        let (bits, words) = rows.packing(regions);
        let bits = number(bits);
        Self {
            shared: quote!(__rt::RegionStep<#event, #go, #regions>),
            packing: quote!(#bits, #words),
            announces: used.contains(&Phase::Announce),
            acts: used.contains(&Phase::Act),
        }
    }

    /// The body of [`Function::StepRegions`].
    pub fn body(&self, cx: &Context, tables: TokenStream) -> TokenStream {
        let Self {
            shared, packing, ..
        } = self;
        let regions = cx.plan.layout.regions;
        let call = call_row(cx);
        let announce = only_if(self.announces, || each_row(cx, Phase::Announce, 0));
        let first = cx.call(Function::NextTransition, quote!(__step, __taken));
        quote! {
            let mut __step = <#shared>::new(__event);
            let (__taken, __reply) = __rt::select_rows::<__State, _, _, _, #regions, #packing>(
                &#tables, __core.top.leaves.each(), &mut __step, #call,
            );
            if __taken.is_empty() { return __step.reply(__reply); }
            let __step = &mut __step;
            __core.top.leaves.halt();
            #announce
            #first;
            __core.top.leaves.commit();
            __rt::Reply::Handled(true)
        }
    }

    /// `rows` is the table of rows, whose functions are of the type `pointer`.
    pub fn functions(
        &self,
        cx: &Context,
        transitions: &[Transition],
        pointer: &TokenStream,
        rows: &TokenStream,
    ) -> TokenStream {
        let Self {
            shared, packing, ..
        } = self;
        let with_step = || Extra::default().with(quote!(__step), quote!(&mut #shared));
        let extra = with_step().with(quote!(__taken), quote!(__rt::Taken<#packing>));
        let mut table = vec![None; transitions.last().map_or(0, |last| last.row + 1)];
        let mut functions = TokenStream::new();
        for transition in transitions {
            let function = Function::Transition(transition.row);
            table[transition.row] = Some(function);
            functions.extend(cx.define(function, &extra, self.transition(cx, transition)));
        }
        let next = cx.call_indexed(&table, quote!(__row), &extra);
        let next = quote!(let mut __taken = __taken; let __row = __taken.pop(); #next);
        functions.extend(cx.define(Function::NextTransition, &extra, next));
        functions.extend(only_if(self.announces || self.acts, || {
            let extra = with_step()
                .with(quote!(__phase), quote!(__rt::Phases))
                .with(quote!(__first), quote!(usize));
            let call = call_row(cx);
            let body = quote!(__step.run_each::<#pointer>(#rows, __phase, __first, #call););
            cx.define(Function::EachRow, &extra, body)
        }));
        functions
    }

    /// The first region's transition runs all actions, its own in line.
    fn transition(&self, cx: &Context, transition: &Transition) -> TokenStream {
        let Transition {
            row,
            slot,
            exit,
            enter,
            ..
        } = transition;
        let own = only_if(transition.acts, || {
            let arguments =
                quote!(__rt::Phases::ACT, &mut __step.event, &mut __step.arguments[#slot]);
            let call = cx.call(Function::Row(*row), arguments);
            quote!(#call;)
        });
        let has_later = self.acts && slot + 1 < cx.plan.layout.regions;
        let later = only_if(has_later, || each_row(cx, Phase::Act, slot + 1));
        let acts = quote!(#own #later);
        let middle = match slot {
            0 => acts,
            _ => {
                let next = cx.call(Function::NextTransition, quote!(__step, __taken));
                quote!(if __taken.is_empty() { #acts } else { #next; })
            }
        };
        quote!(#exit #middle let __go = &mut __step.arguments[#slot]; #enter)
    }
}

/// A closure that calls a row's function.
fn call_row(cx: &Context) -> TokenStream {
    let arguments = &cx.with_event.arguments;
    quote!(|__function, __phase, __event, __go| __function(#arguments __phase, __event, __go))
}

/// A statement that runs a phase of the rows that are taken, from slot `first` on.
fn each_row(cx: &Context, phase: Phase, first: usize) -> TokenStream {
    let call = cx.call(Function::EachRow, quote!(__step, #phase, #first));
    quote!(#call;)
}
