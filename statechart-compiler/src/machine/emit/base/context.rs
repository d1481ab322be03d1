//! What every printer needs, and how generated functions are defined and called.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::{Signature, Types, futures, names, only_if};
use crate::machine::chart::{Chart, Code, Parameter, Trigger};
use crate::machine::plan::{Function, Plan, Reach};
use crate::machine::runs::Runs;

pub struct Context<'a> {
    pub chart: &'a Chart,
    pub plan: &'a Plan,
    pub runs: &'a Runs,
    /// The path of the runtime crate.
    pub runtime: &'a TokenStream,
    pub types: Types,
    /// The context of the plan that runs while nothing listens to a traced machine.
    pub untraced: Option<Box<Context<'a>>>,
    /// Whether this is such a context.
    is_untraced: bool,
    /// The signature of a function that takes the machine's context.
    pub plain: Signature,
    /// The signature of a function that takes the context and an event.
    pub with_event: Signature,
    /// The signature of a function that takes the context and `update`'s arguments.
    pub with_update: Signature,
    /// The signature of a function that takes the context and `new`'s arguments.
    pub with_new: Signature,
    /// By view.
    pub views: Vec<Signature>,
    /// The signature of a function that only reads a layer.
    pub reading: Signature,
    /// The signature of a function that takes the machine alone.
    bare: Signature,
}

/// What a function takes after its signature's parameters, and what it gives.
#[derive(Default)]
pub struct Extra {
    /// Names and types.
    pub parameters: Vec<(TokenStream, TokenStream)>,
    pub output: TokenStream,
}

impl Extra {
    pub fn giving(ty: impl ToTokens) -> Self {
        Self {
            parameters: Vec::new(),
            output: quote!(-> #ty),
        }
    }

    pub fn with(mut self, name: impl ToTokens, ty: impl ToTokens) -> Self {
        self.parameters.push((quote!(#name), quote!(#ty)));
        self
    }

    pub fn declarations(&self) -> TokenStream {
        self.parameters
            .iter()
            .map(|(name, ty)| quote!(#name: #ty,))
            .collect()
    }

    pub fn arguments(&self) -> TokenStream {
        self.parameters
            .iter()
            .map(|(name, _)| quote!(#name,))
            .collect()
    }

    pub fn pointer(&self, signature: &Signature) -> TokenStream {
        let types = self.parameters.iter().map(|(_, ty)| quote!(#ty,)).collect();
        signature.pointer(&types, &self.output)
    }
}

impl<'a> Context<'a> {
    pub fn new(chart: &'a Chart, plan: &'a Plan, runs: &'a Runs, runtime: &'a TokenStream) -> Self {
        let header = &chart.header;
        let types = Types::new(chart, plan, runs);
        let Types {
            core, layer, call, ..
        } = &types;
        let mut writing = vec![(quote!(__core), quote!(&mut #core))];
        writing.extend(
            call.as_ref()
                .map(|call| (quote!(__call), quote!(&mut #call))),
        );
        let mut updating = writing.clone();
        updating.extend(
            plan.layout
                .takes_piece
                .then(|| (quote!(__piece), quote!(__rt::Piece))),
        );
        let untraced = plan.untraced.as_deref().map(|plan| Self {
            is_untraced: true,
            ..Self::new(chart, plan, runs, runtime)
        });
        let reading = [
            (quote!(__core), quote!(&#core)),
            (quote!(__layer), quote!(&#layer)),
        ];
        let with = |more: &[Parameter], later| {
            Signature::new(&header.generics, &writing, &[&header.context, more], later)
        };
        let read_with = |parameters: &[Parameter]| {
            Signature::new(&header.generics, &reading, &[parameters], None)
        };
        Self {
            chart,
            plan,
            runs,
            runtime,
            untraced: untraced.map(Box::new),
            is_untraced: false,
            plain: with(&[], None),
            with_event: with(&[], types.event.as_ref()),
            with_update: Signature::new(
                &header.generics,
                &updating,
                &[&header.context, &header.update],
                None,
            ),
            with_new: with(header.new.as_deref().unwrap_or_default(), None),
            views: header
                .views
                .iter()
                .map(|view| read_with(&view.parameters))
                .collect(),
            reading: read_with(&[]),
            bare: Signature::new(&header.generics, &writing[..1], &[], None),
            types,
        }
    }

    pub fn signature(&self, function: Function) -> &Signature {
        use Function::*;
        match function {
            Act(edge) => self.signature(Body(self.chart.edges[edge].rule)),
            Test(rule) | Body(rule) | Attempt(rule) => match &self.chart.rules[rule] {
                rule if rule.is_updated() => &self.with_update,
                rule if matches!(rule.trigger, Trigger::On(_)) => &self.with_event,
                _ => &self.plain,
            },
            React | Ask(_) | AskInner(_) | OfferInner(_) | Handler(_) | Row(_) | Transition(_)
            | NextTransition | EachRow | StepRegions => &self.with_event,
            Update | Cut | UpdateInner(_) | Visit(_) | Timer(_) => &self.with_update,
            Start => &self.with_new,
            View(view, _) => &self.views[view],
            Deadline | DeadlineIn(_) => &self.reading,
            PassTime | PassTimeIn(_) | Repay | Withdraw | Lap | LapBeforeCover => &self.bare,
            _ => &self.plain,
        }
    }

    fn name(&self, function: Function) -> Ident {
        let name = names::function(self.chart, function);
        if self.is_untraced && !function.holds_user_code() {
            names::untraced(&name)
        } else {
            name
        }
    }

    /// The path of a function of the core.
    pub fn path(&self, function: Function) -> TokenStream {
        let name = self.name(function);
        let core = &self.types.core;
        quote!(<#core>::#name)
    }

    /// An expression that calls `function` with the arguments of its signature, and then `more`.
    pub fn call(&self, function: Function, more: impl ToTokens) -> TokenStream {
        let path = self.path(function);
        let arguments = &self.signature(function).arguments;
        let reach = self.reach(function);
        let clock = only_if(reach.laps, || quote!(__clock,));
        super::hooks::running::call(
            self,
            function,
            quote!(#path(#arguments #clock #more)),
            reach.awaits,
        )
    }

    pub fn reach(&self, function: Function) -> Reach {
        self.plan.reach(self.chart, function)
    }

    /// Whether `code` stands in a future, and has to be enclosed in one.
    pub fn awaits(&self, code: &Code) -> bool {
        self.chart.header.is_async() && code.may_await()
    }

    /// A statement that calls a function which takes only the arguments of its signature.
    pub fn run(&self, function: Function) -> TokenStream {
        let call = self.call(function, quote!());
        quote!(#call;)
    }

    /// A function that holds none of the user's code.
    pub fn define(&self, function: Function, extra: &Extra, body: TokenStream) -> TokenStream {
        let item = self.item(function, &self.signature(function).parameters, extra, body);
        let inlining = self.inlining(function);
        quote!(#inlining #item)
    }

    /// Defines a function that has only its family's parameters, and gives nothing.
    pub fn procedure(&self, function: Function, body: TokenStream) -> TokenStream {
        self.define(function, &Extra::default(), body)
    }

    /// A function less its attributes.
    pub fn item(
        &self,
        function: Function,
        parameters: &TokenStream,
        extra: &Extra,
        body: TokenStream,
    ) -> TokenStream {
        let name = self.name(function);
        let lifetimes = &self.signature(function).lifetimes;
        let more = extra.declarations();
        let reach = self.reach(function);
        let clock = only_if(reach.laps, || quote!(__clock: &mut impl __rt::drive::Laps,));
        let head = quote!(fn #name #lifetimes(#parameters #clock #more));
        if reach.awaits {
            let rest = futures::function(self, function, extra, body);
            return quote!(#head #rest);
        }
        let output = &extra.output;
        quote!(#head #output { #body })
    }

    pub fn inlining(&self, function: Function) -> TokenStream {
        match function {
            // With `clock`, `send` calls it too.
            Function::Update if self.chart.header.clock.is_some() => {
                quote!(#[cfg_attr(not(target_os = "none"), inline(always))])
            }
            Function::React | Function::Update | Function::NextTransition => {
                quote!(#[inline(always)])
            }
            Function::Wake => quote!(#[cold] #[inline]),
            Function::Descend | Function::WayBack => quote!(),
            // Many transitions call it, so in a large machine inlining it would take most of the build.
            Function::ExitBelow if !self.plan.inlines_transitions => quote!(#[inline(never)]),
            // The hint overrides `opt-level = "s"`, and flash is what a bare-metal target lacks.
            _ => only_if(
                self.plan.inlines_transitions,
                || quote!(#[cfg_attr(not(target_os = "none"), inline)]),
            ),
        }
    }
}
