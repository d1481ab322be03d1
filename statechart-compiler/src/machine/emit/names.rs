//! The names of generated types and functions, and the signatures that the functions share.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Generics, Type};

use super::Emitter;
use super::scope::around;
use crate::machine::chart::{Chart, Events, Parameter, ROOT, StateId};
use crate::machine::generics;

/// A generated type, with those of the machine's generic parameters that it needs.
#[derive(Clone)]
pub(super) struct Named {
    pub name: Ident,
    pub generics: Generics,
}

impl Named {
    pub fn new(chart: &Chart, name: Ident, contents: &dyn ToTokens) -> Self {
        Self {
            name,
            generics: generics::used_by(&chart.header.generics, contents),
        }
    }

    /// What follows `struct` or `enum`.
    pub fn head(&self) -> TokenStream {
        let (name, generics, bounds) = (&self.name, &self.generics, &self.generics.where_clause);
        quote!(#name #generics #bounds)
    }

    /// `impl Trait for` this type; an inherent `impl` for no trait.
    pub fn implement(&self, trait_for: TokenStream) -> TokenStream {
        let (generics, _, bounds) = self.generics.split_for_impl();
        quote!(impl #generics #trait_for #self #bounds)
    }
}

/// Prints the type.
impl ToTokens for Named {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name.to_tokens(tokens);
        self.generics.split_for_impl().1.to_tokens(tokens);
    }
}

pub(super) struct Types {
    pub machine: Named,
    pub state: Ident,
    /// The declared enum, if there is one.
    pub event_enum: Option<Named>,
    /// The event's type, declared or not.
    pub event: Option<Type>,
    /// What the machine's struct wraps.
    pub core: Named,
    pub layer: Named,
    pub cells: Vec<Named>,
    /// What lives for one call. `None` where nothing does.
    pub call: Option<Named>,
    /// The edge that a block has chosen, with its arguments.
    pub go: Named,
}

impl Types {
    /// The others get their generic parameters as they are defined.
    pub fn public(chart: &Chart) -> Self {
        let header = &chart.header;
        let whole = |name| Named {
            name,
            generics: header.generics.clone(),
        };
        let (event_enum, event) = match &header.events {
            Some(Events::Declared {
                lifetimes,
                variants,
                ..
            }) => {
                let fields = variants
                    .iter()
                    .flat_map(|variant| &variant.fields)
                    .map(|field| &field.ty);
                let mut named = Named::new(chart, header.item_name("Event"), &quote!(#(#fields)*));
                for lifetime in lifetimes.iter().rev() {
                    named.generics.params.insert(
                        0,
                        syn::GenericParam::Lifetime(syn::LifetimeParam::new(lifetime.clone())),
                    );
                }
                let ty = syn::parse2(named.to_token_stream()).ok();
                (Some(named), ty)
            }
            Some(Events::Existing(ty)) => (None, Some(generics::name_elided_lifetimes(ty))),
            None => (None, None),
        };
        Self {
            machine: whole(header.name.clone()),
            state: header.item_name("State"),
            event_enum,
            event,
            core: whole(hidden_type(chart, "Core")),
            layer: whole(hidden_type(chart, "Layer")),
            cells: Vec::new(),
            call: None,
            go: whole(format_ident!("__Go")),
        }
    }
}

/// A name for a private type that stands in the user's module.
pub(super) fn hidden_type(chart: &Chart, suffix: &str) -> Ident {
    format_ident!("__{}{suffix}", chart.header.name, span = Span::call_site())
}

/// The parameters that a family of functions has in common.
#[derive(Default)]
pub(super) struct Signature {
    /// `<'a>` for lifetimes that the parameters name.
    pub lifetimes: TokenStream,
    /// The user's parameters alone, for a public method. All lists end in a comma.
    pub public: TokenStream,
    pub parameters: TokenStream,
    /// The same for a function around users' code, where their own unused variables should show.
    pub user_parameters: TokenStream,
    pub arguments: TokenStream,
    types: TokenStream,
}

impl Signature {
    /// `own` are the generated parameters that come first, and `named` types that follow later.
    pub fn new<'a>(
        chart: &Chart,
        own: &[(TokenStream, TokenStream)],
        parameters: impl Iterator<Item = &'a Parameter> + Clone,
        named: Option<&'a Type>,
    ) -> Self {
        let (own_names, own_types): (Vec<_>, Vec<_>) = own.iter().cloned().unzip();
        let names: Vec<_> = parameters
            .clone()
            .map(|parameter| &parameter.name)
            .collect();
        let passed = parameters.clone().map(lent);
        let types: Vec<_> = parameters.map(|parameter| &parameter.ty).collect();
        let lifetimes =
            generics::free_lifetimes(&chart.header.generics, types.iter().copied().chain(named));
        let inferred = types.iter().map(|ty| generics::infer_impl_traits(ty));
        Self {
            lifetimes: super::only_if(!lifetimes.is_empty(), || quote!(<#(#lifetimes),*>)),
            public: quote!(#(#names: #types,)*),
            parameters: quote!(#(#own_names: #own_types,)* #(#names: #types,)*),
            user_parameters: quote!(#(#own_names: #own_types,)* #(#[allow(unused_variables)] #names: #types,)*),
            arguments: quote!(#(#own_names,)* #(#passed,)*),
            types: quote!(#(#own_types,)* #(#inferred,)*),
        }
    }

    /// The type of a pointer to such a function, with `more` parameter types and an `output`.
    pub fn pointer(&self, more: TokenStream, output: TokenStream) -> TokenStream {
        let Self {
            lifetimes, types, ..
        } = self;
        if lifetimes.is_empty() {
            return quote!(fn(#types #more) #output);
        }
        // The function that holds the table declares the same lifetimes, and they may not be hidden.
        generics::rename_lifetimes(quote!(for #lifetimes fn(#types #more) #output), lifetimes)
    }

    pub fn call(&self, function: &Ident, more: TokenStream) -> TokenStream {
        let arguments = &self.arguments;
        quote!(Self::#function(#arguments #more))
    }
}

/// A parameter as an argument for one of several calls. A reference is borrowed again. For anything
/// else, this gives one error where moving it would give one for each call.
fn lent(parameter: &Parameter) -> TokenStream {
    let (name, mut ty) = (&parameter.name, &parameter.ty);
    while let Type::Paren(syn::TypeParen { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) =
        ty
    {
        ty = elem;
    }
    match ty {
        Type::Reference(_) => quote!(#name),
        _ => quote_spanned!(around(name.span())=> __rt::copied(&#name)),
    }
}

impl Emitter<'_> {
    pub(super) fn define_signatures(&mut self) {
        self.hook = self.signature(&[], None);
        self.reactor = self.signature(&[], self.types.event.as_ref());
        self.updater = self.signature(&self.chart.header.update, None);
    }

    /// Of a function that takes the context and `more`.
    pub(super) fn signature(&self, more: &[Parameter], named: Option<&Type>) -> Signature {
        let core = &self.types.core;
        let mut own = vec![(quote!(__core), quote!(&mut #core))];
        own.extend(
            self.types
                .call
                .as_ref()
                .map(|call| (quote!(__call), quote!(&mut #call))),
        );
        Signature::new(
            self.chart,
            &own,
            self.chart.header.context.iter().chain(more),
            named,
        )
    }

    /// A function of a state. It has the state's name in it for backtraces and profiles.
    pub(super) fn function(&self, what: &str, state: StateId) -> Ident {
        format_ident!(
            "{what}_{state}_{}",
            self.chart.states[state].name,
            span = Span::call_site()
        )
    }

    /// A function of a rule.
    pub(super) fn rule_function(&self, what: &str, rule: usize) -> Ident {
        let state = &self.chart.states[self.chart.rules[rule].state].name;
        format_ident!("{what}_{rule}_in_{}", state, span = Span::call_site())
    }

    /// A function that holds no user's code.
    pub(super) fn plumbing(
        &self,
        name: &Ident,
        signature: &Signature,
        more: TokenStream,
        output: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let (
            inline,
            Signature {
                lifetimes,
                parameters,
                ..
            },
        ) = (&self.inline, signature);
        quote!(#inline fn #name #lifetimes(#parameters #more) #output { #body })
    }

    /// For a function that many transitions call. In a large machine, inlining those would take most
    /// of the build.
    pub(super) fn shared_inlining(&self) -> TokenStream {
        if self.plan.is_fused {
            self.inline.clone()
        } else {
            quote!(#[inline(never)])
        }
    }

    /// The struct of a state's data.
    pub(super) fn data_type(&self, state: StateId) -> Named {
        let (header, owner) = (&self.chart.header, &self.chart.states[state]);
        let name = match state {
            ROOT => header.item_name("Data"),
            _ => format_ident!(
                "{}{}Data",
                header.name,
                owner.name,
                span = header.name.span().located_at(owner.name.span())
            ),
        };
        let types = owner.data.iter().map(|datum| &datum.field.ty);
        Named::new(self.chart, name, &quote!(#(#types)*))
    }

    /// Declares `__table`, with a row for each state from `first` on that gives a function.
    pub(super) fn table(
        &self,
        pointer: TokenStream,
        first: StateId,
        function: impl Fn(StateId) -> Option<Ident>,
    ) -> TokenStream {
        let mut rows: Vec<_> = (first..self.chart.states.len()).map(function).collect();
        while first == ROOT && rows.pop_if(|row| row.is_none()).is_some() {}
        let (count, rows) = (rows.len(), rows.iter().map(|row| pointer_to(row.as_ref())));
        quote!(let __table: &[__Option<#pointer>; #count] = const { &[#(#rows),*] };)
    }

    /// Calls the function that `function` gives for the state `__state`, if it gives one.
    pub(super) fn call_state(&self, function: impl Fn(StateId) -> Option<Ident>) -> TokenStream {
        let table = self.table(self.hook.pointer(quote!(), quote!()), ROOT, function);
        let arguments = &self.hook.arguments;
        quote!({
            #table
            __rt::call_state(__table, __state, |__function| __function(#arguments));
        })
    }
}

pub(super) fn pointer_to(function: Option<&Ident>) -> TokenStream {
    match function {
        Some(function) => quote!(__Some(Self::#function)),
        None => quote!(__None),
    }
}

/// An identifier such as `timer_3`.
pub(super) fn numbered(prefix: &str, number: usize) -> Ident {
    format_ident!("{prefix}_{number}")
}

pub(super) fn plain(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}
