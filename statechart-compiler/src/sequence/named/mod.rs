//! A named sequence: a function, and a struct of the same name that is stored as a `run` is.

mod parse;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, GenericParam, Meta, Token, Type, parse_quote};

pub(crate) use self::parse::{NamedSequence, parse_items, starts_item};
use super::build::{Form, Kind};
use super::emit::allowances;
use super::graph::Local;
use super::header::{Header, is_word};
use super::hidden;
use super::stored::{self, Host, Stored, StoredField};
use crate::Options;
use crate::errors::Errors;

/// The attributes that every generated item takes, and not the type alone.
const SHARED: [&str; 5] = ["cfg", "allow", "warn", "deny", "forbid"];

impl NamedSequence {
    pub(super) fn expand(mut self, runtime: &TokenStream, options: &Options) -> TokenStream {
        let mut errors = Errors::default();
        let carrying = self
            .attributes
            .extract_if(.., |it| is_word(it, "carry_time"));
        let owed = (carrying.count() > 0).then(|| StoredField::owed(runtime));
        let snapshot = self.take_snapshot();
        self.check_signature(&mut errors);

        let host = self.header.host(runtime, options);
        let parameters = self.parameters.iter().map(|parameter| Local {
            ty: Some(parameter.ty.to_token_stream()),
            ..Local::new(parameter.name.clone(), parameter.mutable)
        });
        let form = Form {
            kind: Kind::Named(&self.name),
            host: &host,
            parameters: &parameters.collect::<Vec<_>>(),
            result: self.header.result.as_ref(),
        };
        let stored = stored::lower_as(form, self.body.stmts.clone(), &mut errors);

        let shared = self.attributes_named(&SHARED);
        #[cfg(feature = "explore")]
        let explored = match options.trace {
            true => stored.explored(&host, &self.body),
            false => Default::default(),
        };
        #[cfg(not(feature = "explore"))]
        let explored = Default::default();
        let sequence =
            self.sequence_impls(&stored, &host, explored, owed.as_ref().map(|it| &it.name));
        let unsaved = Vec::from_iter(self.marker().into_iter().chain(owed));
        let declarations = self.declarations(&stored, &unsaved, &shared);
        let saving = snapshot.map(|(span, conditions)| {
            let message =
                "`#[snapshot]` needs the feature `serde` of statechart-runtime; turn it on";
            let impls = match options.serde {
                #[cfg(feature = "serde")]
                true => self.serde_impls(&stored, &unsaved, runtime, &mut errors),
                _ => syn::Error::new(span, message).into_compile_error(),
            };
            quote!(#(#[cfg(#conditions)])* const _: () = { #impls };)
        });
        quote! {
            #declarations
            #shared
            const _: () = { #errors #sequence #saving };
        }
    }

    /// Removes `snapshot` from the attributes, and gives its place and the `cfg_attr`'s condition, if
    /// it stood in one.
    fn take_snapshot(&mut self) -> Option<(Span, Vec<Meta>)> {
        let mut found = None;
        self.attributes.retain_mut(|attribute| {
            if is_word(attribute, "snapshot") {
                found = Some((attribute.path().span(), Vec::new()));
                return false;
            }
            let parts = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let Some(parts) = parts.ok().filter(|_| attribute.path().is_ident("cfg_attr")) else {
                return true;
            };
            let mut parts: Vec<Meta> = parts.into_iter().collect();
            let is_snapshot =
                |it: &Meta| matches!(it, Meta::Path(path) if path.is_ident("snapshot"));
            let Some(index) = parts
                .iter()
                .rposition(is_snapshot)
                .filter(|&index| index > 0)
            else {
                return true;
            };
            found = Some((parts.remove(index).span(), parts[..1].to_vec()));
            *attribute = parse_quote!(#[cfg_attr(#(#parts),*)]);
            parts.len() > 1
        });
        found
    }

    fn attributes_named(&self, names: &[&str]) -> TokenStream {
        let is_named = |it: &&Attribute| names.iter().any(|name| it.path().is_ident(name));
        let named = self.attributes.iter().filter(is_named);
        quote!(#(#named)*)
    }

    fn check_signature(&mut self, errors: &mut Errors) {
        struct RefuseImplTrait<'a>(&'a mut Errors);
        impl VisitMut for RefuseImplTrait<'_> {
            fn visit_type_mut(&mut self, ty: &mut Type) {
                if let Type::ImplTrait(_) = ty {
                    let message = "a named sequence is a type, which cannot hold an `impl Trait`; \
                                   declare a type parameter: `fn name<T: Trait>`";
                    self.0.over(&*ty, message);
                    *ty = Type::Verbatim(self.0.echo());
                }
                visit_mut::visit_type_mut(self, ty);
            }
        }
        let derives = self
            .attributes
            .iter()
            .filter(|it| it.path().is_ident("derive"));
        let derived = derives.flat_map(|it| {
            it.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated)
        });
        for path in derived.flatten().filter(|_| !self.parameters.is_empty()) {
            if path.segments.last().is_some_and(|it| it.ident == "Default") {
                let message = "a derived `Default` would leave the parameters without values; \
                               implement it with a call of the function";
                errors.over(path, message);
            }
        }
        let Header {
            context,
            context_type,
            result,
            ..
        } = &mut self.header;
        let mut names = vec![context.clone()];
        for parameter in &mut self.parameters {
            if let Some(first) = names.iter().find(|&it| *it == parameter.name) {
                let what = format!("the parameter `{first}`");
                errors.at(
                    parameter.name.span(),
                    format!("{what} is declared twice; rename one"),
                );
                parameter.name = hidden(&format!("parameter_{}", names.len()));
            }
            names.push(parameter.name.clone());
        }
        let types = self.parameters.iter_mut().map(|it| &mut it.ty);
        for ty in types.chain([context_type]).chain(result) {
            RefuseImplTrait(errors).visit_type_mut(ty);
        }
    }

    /// The type, with its generic parameters as arguments.
    fn ty(&self) -> TokenStream {
        let name = &self.name;
        let (_, arguments, _) = self.generics.split_for_impl();
        quote!(#name #arguments)
    }

    /// The field, type and value that stand for generic parameters which no other field may name.
    fn marker(&self) -> Option<StoredField> {
        let uses = self.generics.params.iter().filter_map(|it| match it {
            GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => {
                Some(quote!(&#lifetime ()))
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(*const #ident)),
            GenericParam::Const(_) => None,
        });
        (!self.generics.params.is_empty()).then(|| StoredField {
            name: hidden("__generics"),
            ty: quote!(::core::marker::PhantomData<fn() -> (#(#uses,)*)>),
            start: quote!(::core::marker::PhantomData),
        })
    }

    /// The struct and the function.
    fn declarations(
        &self,
        stored: &Stored,
        unsaved: &[StoredField],
        shared: &TokenStream,
    ) -> TokenStream {
        let Self {
            attributes,
            visibility,
            keyword,
            name,
            generics,
            ..
        } = self;
        let (function_generics, _, where_clause) = generics.split_for_impl();
        let ty = self.ty();
        let fields = || stored.fields.iter().chain(unsaved);
        let field_names: Vec<_> = fields().map(|it| &it.name).collect();
        // Fields are dropped in the order written, and locals in the opposite one.
        let declared = fields()
            .rev()
            .map(|StoredField { name, ty, .. }| quote!(#name: #ty,));
        // The parameters are the first of the kept locals.
        let first_kept = stored.fields.len() - stored.kept.len();
        let values = fields().enumerate().map(|(index, field)| {
            let parameter = index
                .checked_sub(first_kept)
                .and_then(|it| self.parameters.get(it));
            match parameter.map(|it| &it.name) {
                Some(name) => quote!(::core::option::Option::Some(#name)),
                None => field.start.clone(),
            }
        });
        let names = self.parameters.iter().map(|it| &it.name);
        let types = self.parameters.iter().map(|it| &it.ty);
        let documentation = self.attributes_named(&["doc", "deprecated"]);
        // rustc suggests a missing derive where the struct begins, if all of it has one hygiene.
        let start = Span::call_site().located_at(quote!(#visibility #keyword).span());
        let head = quote!(#visibility struct).into_iter().map(|mut tree| {
            tree.set_span(start);
            tree
        });
        quote! {
            #(#attributes)*
            #[allow(non_camel_case_types, clippy::option_option, clippy::type_complexity)]
            #[must_use = "a sequence does nothing until it is updated"]
            #(#head)* #name #generics #where_clause {
                #(#declared)*
            }

            #documentation
            #shared
            #[allow(deprecated, clippy::used_underscore_binding)]
            #[inline]
            #visibility const fn #name #function_generics(#(#names: #types),*) -> #ty #where_clause {
                #name { #(#field_names: #values,)* }
            }
        }
    }

    /// With `#[carry_time]`, `owed` is the field for the time that is yet to be cut.
    fn sequence_impls(
        &self,
        stored: &Stored,
        host: &Host,
        [note_dt, visit]: [TokenStream; 2],
        owed: Option<&syn::Ident>,
    ) -> TokenStream {
        let Host {
            runtime, this, lap, ..
        } = host;
        let Header {
            context,
            context_type,
            ..
        } = &self.header;
        let Stored {
            items,
            deadline,
            pass_time,
            needs_time,
            ..
        } = stored;
        let support = host.support();
        let ty = self.ty();
        let result = self.header.result_type();
        let [call, piece, ctx, dt] = ["call", "piece", "ctx", "dt"].map(hidden);
        let serve = self.header.serve(&support, &stored.advance, &stored.cancel);
        let allowances = allowances();

        let (own, _, own_bounds) = self.generics.split_for_impl();
        let mut with_context = self.generics.clone();
        with_context
            .params
            .push(parse_quote!(__Context: ?::core::marker::Sized));
        let (any_context, ..) = with_context.split_for_impl();
        let bounds = own_bounds.iter().flat_map(|it| &it.predicates);
        let signature = |context: TokenStream| quote!((&mut Self, &mut #context, #support::Call) -> #support::Resumed<#result>);
        let written = signature(quote!((#context_type)));
        let wanted = signature(quote!(__Context));
        let where_context = quote!(where #(#bounds,)* fn #written: ::core::ops::Fn #wanted);
        let serve_as = |sequence: TokenStream, request: TokenStream| quote!(#support::call_body::<Self, __Context, #result, fn #written>(Self::__serve, #sequence, #ctx, #support::Call::#request));
        let request = quote!(Update(#dt, #piece));
        let update = match owed {
            Some(owed) => {
                let update = serve_as(quote!(#this), request);
                quote!(let _ = #dt; let #call = #support::Cuts::new(#piece, &mut self.#owed); #support::carry(self, #call, |#this, #dt, #piece| #update))
            }
            None => serve_as(quote!(self), request),
        };
        let cancel = serve_as(quote!(self), quote!(Cancel));
        let hold_back = owed.map(|owed| quote!(let ::core::option::Option::Some(#lap) = #lap.for_carrier(&mut #this.#owed) else { return };));
        let deadline = owed.map_or(
            deadline.clone(),
            |owed| quote!(#support::Nanos::less(#deadline, #this.#owed)),
        );
        let duration = quote!(::core::time::Duration);
        let lints =
            quote!(#[allow(deprecated, private_bounds, unused_parens, unused_qualifications)]);
        quote! {
            #[allow(deprecated)]
            impl #own #ty #own_bounds {
                #allowances
                #[allow(clippy::needless_pass_by_ref_mut, clippy::ptr_arg, clippy::too_many_lines)]
                #[inline(always)]
                fn __serve(#this: &mut Self, #context: &mut (#context_type), #call: #support::Call) -> #support::Resumed<#result> {
                    #items
                    #serve
                }
            }

            #lints
            impl #any_context #support::Sealed<__Context, #result> for #ty #where_context {
                #[inline]
                fn __resume(&mut self, #ctx: &mut __Context, #dt: #duration, #piece: #support::Piece) -> #support::Resumed<#result> {
                    #note_dt #update
                }
            }

            #lints
            impl #any_context #runtime::Sequence<__Context, #result> for #ty #where_context {
                #[inline]
                fn update(&mut self, #ctx: &mut __Context, #dt: #duration) -> #runtime::Status {
                    #support::update::<__Context, #result, Self>(self, #ctx, #dt).status()
                }

                #[inline]
                fn cancel(&mut self, #ctx: &mut __Context) {
                    #cancel;
                }
            }

            #[allow(deprecated)]
            impl #own #support::Named for #ty #own_bounds {
                const NEEDS_TIME: ::core::primitive::bool = #needs_time;
            }

            #[allow(deprecated, unused_variables)]
            impl #own #support::Timed for #ty #own_bounds {
                #visit
                #[inline]
                fn __deadline(&self) -> #support::Nanos {
                    let #this = self;
                    #deadline
                }

                #[inline]
                fn __pass_time(&mut self, #lap: #support::Lap) {
                    let #this = self;
                    #hold_back
                    #pass_time
                }
            }
        }
    }

    #[cfg(feature = "serde")]
    fn serde_impls(
        &self,
        stored: &Stored,
        unsaved: &[StoredField],
        runtime: &TokenStream,
        errors: &mut Errors,
    ) -> TokenStream {
        let serde = quote!(__snapshot::serde);
        let ty = self.ty();
        let name = syn::ext::IdentExt::unraw(&self.name).to_string();
        let stored::save::Saving { impls, bounds } = stored.saving(
            &self.body.stmts,
            &name,
            &ty,
            &self.generics,
            unsaved,
            errors,
        );
        let saving = crate::saving::bounded(&self.generics, &bounds[0], false);
        let loading = crate::saving::bounded(&self.generics, &bounds[1], true);
        let (save, _, save_bounds) = saving.split_for_impl();
        let (load, _, load_bounds) = loading.split_for_impl();
        quote! {
            use #runtime::__private::snapshot as __snapshot;
            #impls

            #[allow(deprecated, private_bounds, unused_qualifications)]
            impl #save #serde::Serialize for #ty #save_bounds {
                fn serialize<__S: #serde::Serializer>(&self, __serializer: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    __snapshot::save_run(self, __serializer)
                }
            }

            #[allow(deprecated, private_bounds, unused_qualifications)]
            impl #load #serde::Deserialize<'__de> for #ty #load_bounds {
                fn deserialize<__D: #serde::Deserializer<'__de>>(__deserializer: __D) -> ::core::result::Result<Self, __D::Error> {
                    __snapshot::load_run(__deserializer)
                }
            }
        }
    }
}
