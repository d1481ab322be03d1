//! Reaching the records of a state and its ancestors, and binding the names of their data.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use crate::machine::analysis::{data_in_scope, inner_in_scope};
use crate::machine::chart::{Code, Intrinsic, Parameter, ROOT, StateId};
use crate::machine::emit::base::names::{local, owned};
use crate::machine::emit::base::{Context, names};
use crate::machine::emit::storage;
use crate::machine::plan::{
    CoreField, HolderId, LAYER_HOLDER, LayerField, ROOT_HOLDER, RecordField, StackLimit,
};
use crate::sorted::SortedSet;

/// How records are reached.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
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

impl Access {
    fn moves(self, state: StateId) -> bool {
        matches!(self, Self::Take(outermost) if outermost <= state)
    }
}

/// Binds a [`local`] for each of the `wanted` fields, which belong to one state and its ancestors.
/// One pattern per record gives disjoint borrows of them all.
pub fn bind(
    cx: &Context,
    wanted: impl IntoIterator<Item = (StateId, RecordField)>,
    access: Access,
) -> TokenStream {
    let records = &cx.plan.layout.records;
    let mut wanted = SortedSet::from_iter(wanted);
    let mut next = wanted.last().map(|&(innermost, _)| innermost);
    while let Some(home) = next.map(|state| records.of[&state].home) {
        next = records.holders[home].owner;
        wanted.extend(next.map(|owner| (owner, RecordField::Holder(home))));
    }
    let (reference, layer, otherwise) = match access {
        Access::Write | Access::Take(_) => {
            (quote!(&mut), quote!(__core.top), quote!(__rt::vacant()))
        }
        Access::Read => (quote!(&), quote!(__layer), quote!(__rt::vacant())),
        Access::Find { mutable: true } => (quote!(&mut), quote!(__layer), quote!(return __None)),
        Access::Find { mutable: false } => (quote!(&), quote!(__layer), quote!(return __None)),
    };
    let statements = SortedSet::from_iter(wanted.iter().map(|&(state, _)| state))
        .into_iter()
        .map(|state| {
            let home = records.of[&state].home;
            let mut holder = match records.holders[home].owner {
                Some(owner) => local(owner, RecordField::Holder(home)).into_token_stream(),
                None if state == ROOT => quote!(#reference __core.root),
                None => quote!(#reference #layer.holder),
            };
            if access == Access::Take(state) {
                let vacant = storage::vacant(cx, home);
                holder = quote!(::core::mem::replace(#holder, #vacant));
            }
            let fields = if access.moves(state) {
                moved_fields(cx, state)
            } else {
                let own = wanted
                    .iter()
                    .filter(|(owner, _)| *owner == state)
                    .map(|&(_, field)| field);
                let locals = own.clone().map(|field| local(state, field));
                quote!(#(#own: #locals,)* ..)
            };
            let variant = storage::record_variant(cx, state);
            quote!(let #variant { #fields } = #holder else { #otherwise };)
        });
    statements.collect()
}

/// Binds fields of one state's own record.
pub fn bind_own(
    cx: &Context,
    state: StateId,
    fields: impl IntoIterator<Item = RecordField>,
    access: Access,
) -> TokenStream {
    bind(cx, fields.into_iter().map(|field| (state, field)), access)
}

/// A block in which `then` has a reference to one field of a record.
pub fn with_field(
    cx: &Context,
    state: StateId,
    field: RecordField,
    access: Access,
    then: impl FnOnce(Ident) -> TokenStream,
) -> TokenStream {
    let bind = bind_own(cx, state, [field], access);
    let then = then(local(state, field));
    quote!({ #bind #then })
}

/// Binds everything in a record, since what a pattern leaves is dropped at once. Locals are
/// dropped last first, so they are bound in the reverse of the fields' order.
fn moved_fields(cx: &Context, state: StateId) -> TokenStream {
    let fields = cx
        .plan
        .layout
        .records
        .fields(state)
        .iter()
        .rev()
        .map(|&field| {
            if field != RecordField::Data {
                let local = local(state, field);
                return quote!(#field: #local);
            }
            let ty = names::data_type(cx.chart, state);
            let data = cx.chart.states[state]
                .data
                .iter()
                .rev()
                .map(|datum| &datum.field.name);
            let locals = data.clone().map(owned);
            quote!(#field: #ty { #(#data: mut #locals),* })
        });
    quote!(#(#fields),*)
}

/// What to bind to reach a holder, and the place that it then is.
pub fn holder_place(
    cx: &Context,
    holder: HolderId,
) -> (Option<(StateId, RecordField)>, TokenStream) {
    let field = RecordField::Holder(holder);
    let owner = cx.plan.layout.records.holders[holder].owner;
    let local = owner.map(|owner| local(owner, field));
    let place = match holder {
        ROOT_HOLDER => quote!(__core.root),
        LAYER_HOLDER => quote!(__core.top.holder),
        _ => quote!(*#local),
    };
    (owner.map(|owner| (owner, field)), place)
}

/// Binds the records that `codes` of `state` need, and `more` of its own fields, and reads the clocks.
pub fn bind_records(
    cx: &Context,
    state: StateId,
    codes: &[&Code],
    more: Option<RecordField>,
    access: Access,
) -> TokenStream {
    let taken = codes
        .iter()
        .flat_map(|code| &code.takes)
        .map(|&(_, owner)| owner);
    let named = data_in_scope(cx.chart, state, codes)
        .into_iter()
        .map(|(owner, _)| owner);
    let mut wanted = Vec::from_iter(named.chain(taken).map(|owner| (owner, RecordField::Data)));
    wanted.extend(more.map(|field| (state, field)));
    wanted.extend(inner_in_scope(cx.chart, state, codes).map(|_| (state, RecordField::Inner)));
    let mut clocks = TokenStream::new();
    if codes.iter().any(|code| code.uses(Intrinsic::Frame)) {
        let frames = local(state, RecordField::Frames);
        let dereference = (!access.moves(state)).then(|| quote!(*));
        clocks.extend(quote!(let __frames = #dereference #frames;));
        wanted.push((state, RecordField::Frames));
    }
    if codes.iter().any(|code| code.uses(Intrinsic::Elapsed)) {
        let elapsed = local(state, RecordField::Elapsed);
        clocks.extend(quote!(let __elapsed = #elapsed.get();));
        wanted.push((state, RecordField::Elapsed));
    }
    let records = bind(cx, wanted, access);
    quote!(#records #clocks)
}

/// Binds the names of the data, once their records are bound.
pub fn bind_names<'a>(
    data: impl IntoIterator<Item = (StateId, &'a Ident)>,
    access: Access,
) -> TokenStream {
    let binding = |(owner, name): (StateId, &Ident)| {
        let record = local(owner, RecordField::Data);
        let owned = owned(name);
        let value = match access {
            _ if access.moves(owner) => quote!(&mut #owned),
            Access::Read => quote!(&#record.#name),
            _ => quote!(&mut #record.#name),
        };
        quote!(#[allow(unused_variables)] let #name = #value;)
    };
    data.into_iter().map(binding).collect()
}

/// Binds all that `codes` of `state` can name.
pub fn bind_scope(cx: &Context, state: StateId, codes: &[&Code], access: Access) -> TokenStream {
    let records = bind_records(cx, state, codes, None, access);
    let names = bind_names(data_in_scope(cx.chart, state, codes), access);
    let inner = bind_inner(cx, state, codes);
    quote!(#records #names #inner)
}

/// Binds the name of the state's inner machine if `codes` use it, once its record is bound.
pub fn bind_inner(cx: &Context, state: StateId, codes: &[&Code]) -> Option<TokenStream> {
    let name = inner_in_scope(cx.chart, state, codes)?;
    let local = local(state, RecordField::Inner);
    Some(
        quote!(#[allow(unused_variables, clippy::needless_borrow)] let #name = __rt::started(&#local);),
    )
}

/// The fault with which the stack would refuse a transition, as an `Option`.
pub fn stack_fault(limit: StackLimit) -> TokenStream {
    match limit {
        StackLimit::Full(..) => quote!(__core.covered.refuses_push()),
        StackLimit::Empty(..) => quote!(__core.covered.refuses_pop()),
    }
}

/// Where the top layer's deferred events begin.
pub fn floor(cx: &Context) -> TokenStream {
    if cx.plan.layout.layer.contains(&LayerField::Floor) {
        quote!(__core.top.floor)
    } else {
        quote!(0)
    }
}

/// A block in which `then` has a reference to the `Option` of a state's inner machine.
pub fn with_inner(
    cx: &Context,
    state: StateId,
    access: Access,
    then: impl FnOnce(syn::Ident) -> TokenStream,
) -> Option<TokenStream> {
    cx.chart.states[state]
        .inner
        .as_ref()
        .map(|_| with_field(cx, state, RecordField::Inner, access, then))
}

/// The machine's note of its pending `done`s, as a `&mut`.
pub fn pending_dones(cx: &Context) -> TokenStream {
    match cx.plan.layout.core.contains(&CoreField::Dones) {
        true => quote!(&mut __core.dones),
        false => quote!(&mut { __rt::StateSet::<0>::EMPTY }),
    }
}

/// The machine's queue of deferred events, as a `&mut`.
pub fn deferred(cx: &Context) -> TokenStream {
    match cx.plan.layout.deferred {
        0 => quote!(&mut { __rt::NoDeferred::EMPTY }),
        _ => quote!(&mut __core.deferred),
    }
}

/// Whether a load has left an `on_load` or an `on_changed` to run, unless the machine has neither.
pub fn is_loading(cx: &Context) -> Option<TokenStream> {
    let layout = &cx.plan.layout;
    let loads = layout.has_on_load().then(|| quote!(__core.is_loaded));
    let changes = layout
        .has_on_changed()
        .then(|| quote!(!__core.top.changes.is_empty()));
    loads
        .into_iter()
        .chain(changes)
        .reduce(|loads, changes| quote!(#loads || #changes))
}

/// Whether a load, a panic or a dropped future has left anything to do, unless the machine has nothing of that kind.
pub fn has_leftovers(cx: &Context) -> Option<TokenStream> {
    let layout = &cx.plan.layout;
    let dones = layout
        .core
        .contains(&CoreField::Dones)
        .then(|| quote!(!__core.dones.is_empty()));
    let offers = (layout.deferred > 0).then(|| quote!(__core.deferred.is_offering()));
    dones
        .into_iter()
        .chain(offers)
        .chain(is_loading(cx))
        .reduce(|dones, offers| quote!(#dones || #offers))
}

/// Whether `state` is active, and its inner machine has leftovers.
pub fn has_inner_leftovers(cx: &Context, state: StateId) -> TokenStream {
    let ask = |it| quote!(__rt::Sealed::__has_leftovers(__rt::started(#it)));
    let ask = with_inner(cx, state, Access::Read, ask);
    quote!((__core.top.leaves.is_running() && __core.top.leaves.is_active(#state) && { let __layer = &__core.top; #ask }))
}

/// As [`has_leftovers`], with those of the inner machines.
pub fn has_any_leftovers(cx: &Context) -> Option<TokenStream> {
    let inner = cx.chart.inner_machines();
    let inner = inner.map(|(state, _)| has_inner_leftovers(cx, state));
    (has_leftovers(cx).into_iter().chain(inner)).reduce(|one, other| quote!(#one || #other))
}

/// Makes shared references of the context, the arguments and the data that `code` names.
pub fn make_read_only(cx: &Context, code: &Code, more: &[Parameter]) -> TokenStream {
    let parameters = cx
        .chart
        .header
        .context
        .iter()
        .chain(more)
        .filter(|it| it.is_exclusive_reference());
    let data = data_in_scope(cx.chart, code.state, &[code])
        .into_iter()
        .map(|(_, name)| name);
    let names = parameters
        .map(|it| &it.name)
        .chain(data)
        .filter(|name| code.mentions(name));
    names
        .map(|name| quote!(#[allow(unused_variables)] let #name = &*#name;))
        .collect()
}

/// Statements that end in what `Sealed::__held` gives for `__core` and `__is_to_drop`.
pub fn held(cx: &Context) -> TokenStream {
    let offered = cx
        .chart
        .inner_machines()
        .filter(|(_, inner)| inner.takes_events());
    let of_inner = offered.map(|(state, _)| {
        let ask = with_inner(cx, state, Access::Write, |it| quote!(__rt::Sealed::__held(__rt::started_mut(#it), __is_to_drop)));
        quote!(if __core.top.leaves.is_running() && __core.top.leaves.is_active(#state) { if let __held @ __Some(_) = #ask { return __held; } })
    });
    let own = if cx.plan.layout.deferred > 0 {
        quote!(__core.deferred.held(__is_to_drop))
    } else {
        quote!(__None)
    };
    quote!(#(#of_inner)* #own)
}
