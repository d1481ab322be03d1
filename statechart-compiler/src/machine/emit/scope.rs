//! What a piece of the user's Rust has in scope: its states' data, and the intrinsics.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::names::{numbered, plain};
use super::{Emitter, number};
use crate::machine::chart::{Code, Intrinsic, ROOT, StateId, Trigger, replace_intrinsics};
use crate::machine::plan::{CellId, LAYER_CELL};
use crate::machine::self_type;

/// How records are reached.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Write,
    /// Through `__layer`, which may be a covered one.
    Read,
    /// As `Write`, but from this state inward the records are moved out, for `take!`.
    Take(StateId),
    /// Through `__layer`, by `&` or `&mut`, giving up with `None` if a record is not there.
    Find {
        mutable: bool,
    },
}

/// The local for a field of a record.
pub(super) fn local(state: StateId, field: &Ident) -> Ident {
    format_ident!("__{field}_of_{state}")
}

/// The local that owns a datum before it is stored, or after its record was moved out.
pub(super) fn owned(name: &Ident) -> Ident {
    format_ident!(
        "__own_{}",
        name,
        span = Span::call_site().located_at(name.span())
    )
}

/// A span for generated tokens around the user's. Errors point at the user's line, and lints know
/// that the user did not write them.
pub(super) fn around(span: Span) -> Span {
    Span::call_site().located_at(span)
}

impl Emitter<'_> {
    /// Binds a [`local`] for each of the `wanted` fields of the records of `state` and its ancestors.
    /// One pattern per record gives disjoint borrows of them all.
    pub(super) fn bind(
        &self,
        state: StateId,
        wanted: &BTreeSet<(StateId, Ident)>,
        access: Access,
    ) -> TokenStream {
        let records = &self.plan.storage.records;
        let is_wanted = |state: &StateId| wanted.iter().any(|(owner, _)| owner == state);
        let mut path: Vec<_> = (self
            .chart
            .ancestry(state)
            .filter(|state| records.contains_key(state)))
        .skip_while(|state| !is_wanted(state))
        .filter(|state| *state != ROOT || is_wanted(state))
        .collect();
        path.reverse();
        let (reference, layer, otherwise) = match access {
            Access::Write | Access::Take(_) => {
                (quote!(&mut), quote!(__core.top), quote!(__rt::vacant()))
            }
            Access::Read => (quote!(&), quote!(__layer), quote!(__rt::vacant())),
            Access::Find { mutable } => (
                if mutable { quote!(&mut) } else { quote!(&) },
                quote!(__layer),
                quote!(return __None),
            ),
        };
        let mut statements = TokenStream::new();
        for (index, &state) in path.iter().enumerate() {
            let home = records[&state].home;
            let mut cell = match (state, home) {
                (ROOT, _) => quote!(#reference __core.root),
                (_, LAYER_CELL) => quote!(#reference #layer.cell),
                _ => local(path[index - 1], &numbered("cell", home)).into_token_stream(),
            };
            if access == Access::Take(state) {
                let ty = &self.types.cells[home].name;
                cell = quote!(::core::mem::replace(#cell, #ty::Vacant));
            }
            let fields = if matches!(access, Access::Take(outermost) if outermost <= state) {
                self.moved_fields(state)
            } else {
                let onward = path
                    .get(index + 1)
                    .filter(|_| state != ROOT)
                    .map(|next| numbered("cell", records[next].home));
                let own = wanted
                    .iter()
                    .filter(|(owner, _)| *owner == state)
                    .map(|(_, field)| field.clone());
                let fields: BTreeSet<Ident> = own.chain(onward).collect();
                let locals = fields.iter().map(|field| local(state, field));
                quote!(#(#fields: #locals,)* ..)
            };
            let variant = self.record_variant(state);
            statements.extend(quote!(let #variant { #fields } = #cell else { #otherwise };));
        }
        statements
    }

    /// Binds everything in a record, since what a pattern leaves is dropped at once. Locals are
    /// dropped last first, so they are bound in the reverse of the fields' order.
    fn moved_fields(&self, state: StateId) -> TokenStream {
        let fields = self.record_fields(state).into_iter().rev().map(|field| {
            let name = field.name;
            if name != "data" {
                let local = local(state, &name);
                return quote!(#name: #local);
            }
            let names: Vec<_> = self.chart.states[state]
                .data
                .iter()
                .rev()
                .map(|datum| &datum.field.name)
                .collect();
            let (ty, locals) = (
                self.data_type(state).name,
                names.iter().map(|name| owned(name)),
            );
            quote!(data: #ty { #(#names: mut #locals),* })
        });
        quote!(#(#fields),*)
    }

    /// Binds fields of one state's own record.
    pub(super) fn bind_own(
        &self,
        state: StateId,
        fields: impl IntoIterator<Item = Ident>,
        access: Access,
    ) -> TokenStream {
        self.bind(
            state,
            &fields.into_iter().map(|field| (state, field)).collect(),
            access,
        )
    }

    /// What to bind to reach `cell`, which is below `state`, and the place that it then is.
    pub(super) fn cell_place(
        &self,
        state: StateId,
        cell: CellId,
    ) -> (Option<(StateId, Ident)>, TokenStream) {
        let owns = |state: &StateId| {
            self.plan
                .storage
                .records
                .get(state)
                .is_some_and(|r| r.cells.contains(&cell))
        };
        match self.chart.ancestry(state).find(owns) {
            Some(owner) => {
                let field = numbered("cell", cell);
                let local = local(owner, &field);
                (Some((owner, field)), quote!(*#local))
            }
            None if cell == LAYER_CELL => (None, quote!(__core.top.cell)),
            None => (None, quote!(__core.root)),
        }
    }

    /// The data that `codes` may name, from `state` outward. Only that is bound, so that a block
    /// does not pay for reaching data that it does not use.
    pub(super) fn named_data(&self, state: StateId, codes: &[&Code]) -> Vec<(StateId, &Ident)> {
        let visible = self.chart.ancestry(state).flat_map(|owner| {
            self.chart.states[owner]
                .data
                .iter()
                .map(move |datum| (owner, &datum.field.name))
        });
        // Borrowing a name that is only nearly mentioned would be an error once it has been taken.
        let takes = codes.iter().any(|code| code.uses(Intrinsic::Take));
        let names = |code: &&Code, name| {
            if takes {
                code.mentions(name)
            } else {
                code.nearly_mentions(name)
            }
        };
        visible
            .filter(|(_, name)| codes.iter().any(|code| names(code, name)))
            .collect()
    }

    /// Binds the records that `codes` of `state` need, and `more` fields, and reads the clocks.
    pub(super) fn bind_records(
        &self,
        state: StateId,
        codes: &[&Code],
        more: impl IntoIterator<Item = (StateId, Ident)>,
        access: Access,
    ) -> TokenStream {
        let taken = codes
            .iter()
            .flat_map(|code| &code.takes)
            .map(|&(_, owner)| owner);
        let owners = self
            .named_data(state, codes)
            .into_iter()
            .map(|(owner, _)| owner)
            .chain(taken);
        let mut wanted: BTreeSet<_> = owners
            .map(|owner| (owner, plain("data")))
            .chain(more)
            .collect();
        let mut clocks = TokenStream::new();
        for (intrinsic, field) in [
            (Intrinsic::Frame, "frames"),
            (Intrinsic::Elapsed, "elapsed"),
        ] {
            if codes.iter().any(|code| code.uses(intrinsic)) {
                let (copy, local) = (format_ident!("__{field}"), local(state, &plain(field)));
                clocks.extend(match (intrinsic, access) {
                    (Intrinsic::Elapsed, _) => quote!(let #copy = #local.get();),
                    (_, Access::Take(_)) => quote!(let #copy = #local;),
                    _ => quote!(let #copy = *#local;),
                });
                wanted.insert((state, plain(field)));
            }
        }
        let records = self.bind(state, &wanted, access);
        quote!(#records #clocks)
    }

    /// Binds the names of the data, once [`Self::bind_records`] has run.
    pub(super) fn bind_names<'a>(
        &self,
        data: impl IntoIterator<Item = (StateId, &'a Ident)>,
        access: Access,
    ) -> TokenStream {
        let binding = |(owner, name): (StateId, &Ident)| {
            let (record, owned) = (local(owner, &plain("data")), owned(name));
            let value = match access {
                Access::Take(outermost) if outermost <= owner => quote!(&mut #owned),
                Access::Read => quote!(&#record.#name),
                _ => quote!(&mut #record.#name),
            };
            quote!(#[allow(unused_variables)] let #name = #value;)
        };
        data.into_iter().map(binding).collect()
    }

    /// Both of the above.
    pub(super) fn scope(&self, state: StateId, codes: &[&Code], access: Access) -> TokenStream {
        let records = self.bind_records(state, codes, [], access);
        let names = self.bind_names(self.named_data(state, codes), access);
        quote!(#records #names)
    }

    /// The user's tokens, with plain Rust for each intrinsic.
    pub(super) fn rust(&self, code: &Code, access: Access) -> TokenStream {
        let mut tokens = code.tokens.clone();
        if code.words.contains("Self") {
            tokens = self_type::in_code(tokens, &self.chart.header);
        }
        if code.intrinsics.is_empty() {
            tokens
        } else {
            self.expand(tokens, code.state, access)
        }
    }

    fn expand(&self, tokens: TokenStream, state: StateId, access: Access) -> TokenStream {
        let layer = if access == Access::Read {
            quote!(__layer)
        } else {
            quote!(__core.top)
        };
        replace_intrinsics(tokens, &mut |intrinsic, name, arguments| {
            let span = around(name.span());
            let index = || {
                arguments
                    .stream()
                    .to_string()
                    .parse::<usize>()
                    .unwrap_or(ROOT)
            };
            let (delimiter, value) = match intrinsic {
                Intrinsic::Goto => (Delimiter::Brace, self.goto(index(), span)),
                Intrinsic::Raise => (
                    Delimiter::Brace,
                    self.raise(self.expand(arguments.stream(), state, access), state, span),
                ),
                Intrinsic::Take => {
                    let taken = syn::parse2(arguments.stream()).map(|name| owned(&name));
                    (
                        Delimiter::None,
                        taken.map(ToTokens::into_token_stream).unwrap_or_default(),
                    )
                }
                Intrinsic::InState => (Delimiter::Parenthesis, self.is_in(index(), &layer)),
                Intrinsic::Frame => (Delimiter::None, quote_spanned!(span=> __frames)),
                Intrinsic::Elapsed => (Delimiter::None, quote_spanned!(span=> __elapsed)),
                Intrinsic::Previous => {
                    let field = numbered("previous", state);
                    (Delimiter::Parenthesis, quote!(#layer.#field.state()))
                }
            };
            if delimiter == Delimiter::None {
                return value;
            }
            let mut group = Group::new(delimiter, value);
            group.set_span(span);
            group.into_token_stream()
        })
    }

    pub(super) fn is_in(&self, state: StateId, layer: &TokenStream) -> TokenStream {
        if self.plan.states[state].is_watched {
            let flag = numbered("is_in", state);
            return quote!(#layer.#flag);
        }
        let state = number(state);
        quote!(#layer.leaves.holds(#state))
    }

    fn goto(&self, id: usize, span: Span) -> TokenStream {
        let edge = &self.chart.edges[id];
        let (values, go) = (
            self.evaluate_arguments(edge.target.destination(), Access::Write),
            self.go_value(id),
        );
        // A `break`, unlike a `return`, cannot compile inside a closure that a macro has hidden.
        let leave = match self.chart.rules[edge.rule].trigger {
            Trigger::Run => quote_spanned!(span=> __abort_run!()),
            _ => quote_spanned!(span=> break '__block),
        };
        quote_spanned!(span=> #values *__go = __Some(#go); #leave)
    }

    fn raise(&self, event: TokenStream, state: StateId, span: Span) -> TokenStream {
        let (ty, state) = (&self.types.event, number(state));
        let raise = match self.chart.on_fault {
            Some(_) => quote_spanned!(span=> __call.agenda.raise_or_report(__raised);),
            None => quote_spanned! {span=>
                if let ::core::result::Result::Err(__fault) = __call.agenda.raise(__raised) {
                    __rt::panic_on::<__State>(__fault, #state);
                }
            },
        };
        quote_spanned!(span=> let __raised: #ty = #event; #raise)
    }
}
