//! The runtime's traits for saving the struct of a `run` or a named sequence.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, Stmt};

use super::saved_layout::{Local, Thread};
use super::{Stored, StoredField};
use crate::errors::Errors;
use crate::saving;
use crate::sequence::emit::Register;
use crate::sequence::graph::ROOT;

/// What a struct needs in order to be saved.
pub(crate) struct Saving {
    pub impls: TokenStream,
    /// The predicates of the impls for saving, and of those for loading.
    pub bounds: [Vec<TokenStream>; 2],
}

impl Thread {
    /// Its arms in `thread` and in `set_thread`.
    fn accessors(&self, index: usize, owed: Option<&StoredField>) -> (TokenStream, TokenStream) {
        let copy = |own, field| {
            (
                quote!(#own: self.#field,),
                quote!(self.#field = __thread.#own;),
            )
        };
        let registers = self.registers.iter().map(|(register, field)| match register {
            Register::Position => (
                quote!(position: self.#field as _,),
                quote!(self.#field = ::core::convert::TryInto::try_into(__thread.position).unwrap_or(!0);),
            ),
            Register::Frames => copy(quote!(frames), field),
            Register::TimeLeft => copy(quote!(left), field),
            Register::TimeTotal => copy(quote!(total), field),
        });
        let owed = owed.map(|field| copy(quote!(owed), &field.name));
        let (gets, sets): (TokenStream, TokenStream) = registers.chain(owed).unzip();
        (
            quote!(#index => __snapshot::Thread { #gets ..__snapshot::Thread::UNSTARTED },),
            quote!(#index => { #sets }),
        )
    }
}

impl Stored {
    /// `ty` is the struct with its generic arguments, and `unsaved` further fields of it. The impls
    /// expect the runtime's module as `__snapshot`.
    pub fn saving(
        &self,
        written: &[Stmt],
        name: &str,
        ty: &dyn ToTokens,
        generics: &Generics,
        unsaved: &[StoredField],
        errors: &mut Errors,
    ) -> Saving {
        let Self {
            this,
            is_consistent,
            layout,
            ..
        } = self;
        let schema = layout.schema(written, errors);
        for local in &layout.locals {
            saving::refuse_static_references(&local.ty, "", errors);
        }
        let bound = |is_for_loading| {
            let predicate =
                |Local {
                     ty, is_sequence, ..
                 }: &Local| match (is_for_loading, is_sequence) {
                    (false, false) => quote!(#ty: __snapshot::serde::Serialize),
                    (false, true) => saving::saved_inside(ty),
                    (true, false) => quote!(#ty: __snapshot::serde::Deserialize<'__de>),
                    (true, true) => quote!(#ty: __snapshot::LoadedSequence<'__de>),
                };
            Vec::from_iter(layout.locals.iter().map(predicate))
        };
        let bounds = [false, true].map(bound);
        let (saving, loading) = (
            saving::bounded(generics, &bounds[0], false),
            saving::bounded(generics, &bounds[1], true),
        );
        let [
            (any, _, any_bounds),
            (save, _, save_bounds),
            (load, _, load_bounds),
        ] = [generics, &saving, &loading].map(Generics::split_for_impl);

        let owed = unsaved.iter().find(|it| it.name == "__owed");
        let accessors = (layout.threads.iter().enumerate())
            .map(|(index, thread)| thread.accessors(index, owed.filter(|_| index == ROOT)));
        let (gets, sets): (Vec<_>, Vec<_>) = accessors.unzip();
        let sequences = layout
            .locals
            .iter()
            .filter(|it| it.is_sequence)
            .map(|it| &it.field);
        let indices = Vec::from_iter(0..layout.locals.len());
        let fields = Vec::from_iter(layout.locals.iter().map(|local| &local.field));
        let types = layout.locals.iter().map(|local| &local.ty);
        let loads = layout.locals.iter().map(
            |Local {
                 field, is_sequence, ..
             }| match is_sequence {
                true => {
                    quote!(__snapshot::LoadedSequence::load(&mut self.#field, __from, __outlook))
                }
                false => quote!(__snapshot::load_value(&mut self.#field, __from)),
            },
        );
        let starts = self.fields.iter().chain(unsaved);
        let starts = starts.map(|StoredField { name, start, .. }| quote!(#name: #start));
        let impls = quote! {
            #[allow(
                deprecated, private_bounds, unreachable_patterns, unused_qualifications, unused_variables,
                clippy::all, clippy::nursery, clippy::pedantic
            )]
            const _: () = {
                use ::core::option::Option::{None as __None, Some as __Some};
                use ::core::primitive::{bool as __bool, usize as __usize};
                use ::core::result::Result as __Result;

                impl #any __snapshot::Run for #ty #any_bounds {
                    fn schema(&self) -> &'static __snapshot::RunSchema { &#schema }

                    fn thread(&self, __index: __usize) -> __snapshot::Thread {
                        match __index { #(#gets)* _ => __snapshot::Thread::UNSTARTED }
                    }

                    fn set_thread(&mut self, __index: __usize, __thread: __snapshot::Thread) {
                        match __index { #(#sets)* _ => {} }
                    }

                    fn local(&self, __index: __usize) -> (__bool, __snapshot::Primitive) {
                        match __index {
                            #(#indices => (self.#fields.is_some(), __snapshot::Primitive::of::<#types>()),)*
                            _ => (false, __snapshot::Primitive::Other),
                        }
                    }

                    fn clear(&mut self, __index: __usize) {
                        match __index { #(#indices => self.#fields = __None,)* _ => {} }
                    }

                    fn is_consistent(&self) -> __bool {
                        let #this = self;
                        #is_consistent
                    }
                }

                impl #save __snapshot::SaveRun for #ty #save_bounds {
                    fn save_local<__S: __snapshot::serde::Serializer>(&self, __index: __usize, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
                        #(if let (#indices, __Some(__value)) = (__index, &self.#fields) {
                            return __snapshot::SavedInside::save(__value, __serializer);
                        })*
                        __snapshot::serde::Serializer::serialize_unit(__serializer)
                    }
                }

                impl #load __snapshot::LoadRun<'__de> for #ty #load_bounds {
                    const NAME: &'static ::core::primitive::str = #name;
                    const NOT_STARTED: Self = Self { #(#starts),* };

                    fn each_run(&mut self, __visit: &mut dyn ::core::ops::FnMut(&mut dyn __snapshot::Run)) {
                        __visit(self);
                        #(if let __Some(__inner) = &mut self.#sequences { __snapshot::LoadedSequence::<'__de>::visit_runs(__inner, __visit); })*
                    }

                    fn load_local<__D: __snapshot::serde::Deserializer<'__de>>(
                        &mut self, __index: __usize, __from: __D, __outlook: &mut __snapshot::Outlook,
                    ) -> __Result<(), __D::Error> {
                        match __index { #(#indices => #loads,)* _ => __Result::Ok(()) }
                    }
                }
            };
        };
        Saving { impls, bounds }
    }
}
