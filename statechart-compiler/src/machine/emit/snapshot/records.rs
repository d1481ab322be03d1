//! Taking each state's record apart for a save, and building it from one.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use super::{for_loading, for_saving};
use crate::machine::chart::{RuleId, StateId, Trigger};
use crate::machine::emit::Emitter;
use crate::machine::emit::names::{numbered, plain};
use crate::machine::emit::run::Run;
use crate::machine::emit::scope::{Access, local};

impl Emitter<'_> {
    /// A state's `after` and `every` rules, in the order of its schema.
    pub(super) fn timed_rules(&self, state: StateId) -> Vec<RuleId> {
        let timed = self
            .chart
            .rules_of(state)
            .filter(|(_, rule)| rule.time().is_some());
        timed.map(|(id, _)| id).collect()
    }

    pub(super) fn is_periodic(&self, rule: RuleId) -> bool {
        matches!(self.chart.rules[rule].trigger, Trigger::Every(_))
    }

    pub(super) fn save_record(&self) -> TokenStream {
        let write = quote!(write::<__State, __S>(__timers, __memories, __serializer));
        let arms = self.plan.storage.records.iter().map(|(&state, record)| {
            let fields: Vec<_> = self.record_fields(state).into_iter().map(|field| field.name).collect();
            let [data, run, frames, elapsed] = [
                ("data", quote!(), quote!(::<&()>)),
                ("run", quote!(), quote!(::<&()>)),
                ("frames", quote!(*), quote!()),
                ("elapsed", quote!(*), quote!()),
            ]
            .map(|(name, dereference, absent)| {
                let local = local(state, &plain(name));
                if fields.contains(&plain(name)) { quote!(__Some(#dereference #local)) } else { quote!(__None #absent) }
            });
            let timers = self.timed_rules(state).into_iter().map(|rule| {
                let [timer, amount] = ["timer", "amount"].map(|it| local(state, &numbered(it, rule)));
                let timer = match (self.is_periodic(rule), record.timers.contains(&rule)) {
                    (true, _) => quote!(of_every(*#timer)),
                    (false, true) => quote!(of_after(*#timer)),
                    (false, false) => quote!(WAITING),
                };
                let amount = record.amounts.contains(&rule).then(|| quote!(.computed(*#amount)));
                quote!(__snapshot::Timer::#timer #amount)
            });
            let bind = self.bind_own(state, fields, Access::Read);
            quote!(#state => {
                #bind
                __snapshot::Saving { data: #data, run: #run, frames: #frames, elapsed: #elapsed, timers: &[#(#timers),*] }.#write
            })
        });
        quote!(match __state { #(#arms)* _ => __snapshot::Saving::NOTHING.#write })
    }

    pub(super) fn load_record(&self) -> TokenStream {
        let no_data = quote!(__serde::de::IgnoredAny);
        let arms = self.plan.storage.records.iter().map(|(&state, record)| {
            let data = if self.chart.states[state].data.is_empty() {
                no_data.clone()
            } else {
                self.data_type(state).into_token_stream()
            };
            let run = self
                .runs
                .get(&state)
                .map_or(quote!(()), |run| run.ty.to_token_stream());
            let rules = self.timed_rules(state);
            let fields = self.record_fields(state).into_iter().map(|field| {
                let (name, start) = (field.name, field.start);
                let of_rule = |prefix| {
                    rules
                        .iter()
                        .position(|&rule| name == numbered(prefix, rule))
                };
                match (of_rule("timer"), of_rule("amount")) {
                    (Some(index), _) if self.is_periodic(rules[index]) => {
                        quote!(#name: __record.timers[#index].every())
                    }
                    (Some(index), _) => quote!(#name: __record.timers[#index].after()),
                    (_, Some(index)) => quote!(#name: __record.timers[#index].amount()),
                    _ if record
                        .cells
                        .iter()
                        .any(|&cell| name == numbered("cell", cell)) =>
                    {
                        quote!(#name: #start)
                    }
                    _ => quote!(#name: __record.#name),
                }
            });
            let (place, variant, timers) = (
                self.loading_place(record.home),
                self.record_variant(state),
                rules.len(),
            );
            quote!(#state => __source.read::<__State, #data, #run, #timers>().map(|__record| {
                #place = #variant { #(#fields),* };
                __record.memories
            }),)
        });
        quote!(match __state {
            #(#arms)*
            _ => __source.read::<__State, #no_data, (), 0>().map(|__record| __record.memories),
        })
    }
}

pub(super) fn run_impls(run: &Run) -> TokenStream {
    let Run {
        ty,
        kept,
        shape,
        is_consistent,
        ..
    } = run;
    let (saving, loading) = (
        for_saving(&ty.generics, kept),
        for_loading(&ty.generics, kept),
    );
    let (save, _, save_bounds) = saving.split_for_impl();
    let (load, _, load_bounds) = loading.split_for_impl();
    let fields: Vec<_> = run.fields.iter().map(|field| &field.name).collect();
    let keys: Vec<_> = fields.iter().map(|name| name.unraw().to_string()).collect();
    let count = fields.len() - kept.len();
    let ((counters, locals), (counter_keys, local_keys)) =
        (fields.split_at(count), keys.split_at(count));
    let indices = 0..locals.len();
    quote! {
        impl #save __snapshot::SaveRun for #ty #save_bounds {
            const SHAPE: &'static ::core::primitive::str = #shape;

            fn count_values(&self) -> usize {
                #count #(+ self.#locals.is_some() as usize)*
            }

            fn save_values<__M: __serde::ser::SerializeMap>(&self, __map: &mut __M) -> __Result<(), __M::Error> {
                #(__map.serialize_entry(#counter_keys, &self.#counters)?;)*
                #(if let __Some(__value) = &self.#locals { __map.serialize_entry(#local_keys, __value)?; })*
                __Result::Ok(())
            }
        }

        impl #load __snapshot::LoadRun<'__de> for #ty #load_bounds {
            const SHAPE: __Option<&'static ::core::primitive::str> = __Some(#shape);
            const NOT_STARTED: Self = Self::START;

            fn load_values<__A: __serde::de::MapAccess<'__de>>(&mut self, __map: __A) -> __Result<(), __A::Error> {
                __snapshot::read_values(__map, [#(#keys),*], #count, |__key, __map| {
                    match __key {
                        #(#counter_keys => self.#counters = __map.next_value()?,)*
                        #(#local_keys => self.#locals = __Some(__map.next_value()?),)*
                        _ => {}
                    }
                    __Result::Ok(())
                })
            }

            fn is_consistent(&self) -> bool {
                let __run = self;
                #is_consistent
            }

            fn local(&mut self, __index: usize) -> __Option<&mut dyn __snapshot::KeptLocal<'__de>> {
                match __index { #(#indices => __Some(&mut self.#locals),)* _ => __None }
            }
        }
    }
}
