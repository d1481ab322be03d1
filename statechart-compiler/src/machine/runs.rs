//! Lowers each `run` with the compiler of sequences, to a struct in its state's record.

use proc_macro2::{Ident, TokenStream};

use super::chart::{Body, Chart, Code, StateId, Trigger};
use super::generics::Named;
use super::plan::Plan;
use crate::Options;
use crate::errors::Errors;
use crate::sorted::SortedMap;

/// A `run` that could not be lowered has been reported, and is left out.
pub(crate) type Runs = SortedMap<StateId, Run>;

/// Its code expects a reference to the struct as `__run`, and a place for an error as `__error`.
pub(crate) struct Run {
    pub ty: Named,
    /// Each field with its type and the constant that it starts as.
    pub fields: Vec<(Ident, TokenStream, TokenStream)>,
    pub advance: TokenStream,
    pub cancel: TokenStream,
    pub deadline: TokenStream,
    pub pass_time: TokenStream,
    /// Statements that hand the waits the time by which a save of format 2 was late, up to the next deadline.
    pub catch_up: Option<TokenStream>,
    #[cfg(feature = "explore")]
    pub visit: TokenStream,
    /// An index into `waits`, as an `Option`.
    #[cfg(all(feature = "trace", feature = "json"))]
    pub waiting_at: TokenStream,
    #[cfg(all(feature = "trace", feature = "json"))]
    pub waits: Vec<proc_macro2::Span>,
    /// The impls for a save, and the predicates of those for saving and for loading.
    #[cfg(feature = "serde")]
    pub saving: (TokenStream, [Vec<TokenStream>; 2]),
}

/// `source` gives the name of the struct for a `run`, and its body as plain Rust.
pub(super) fn lower(
    chart: &Chart,
    plan: &Plan,
    source: fn(&Chart, &Plan, &Code) -> (Ident, TokenStream),
    runtime: &TokenStream,
    options: &Options,
    errors: &mut Errors,
) -> Runs {
    let mut runs = Runs::new();
    for rule in &chart.rules {
        let (Trigger::Run, Body::Block(block)) = (&rule.trigger, &rule.body) else {
            continue;
        };
        if options.sequence {
            runs.extend(
                lower_one(
                    chart,
                    plan,
                    runtime,
                    block,
                    source(chart, plan, block),
                    errors,
                )
                .map(|run| (rule.state, run)),
            );
        } else {
            errors.at(
                block.span,
                "`run` needs the feature `sequence` of statechart-runtime; turn it on",
            );
        }
    }
    runs
}

#[cfg(not(feature = "sequence"))]
fn lower_one(
    _: &Chart,
    _: &Plan,
    _: &TokenStream,
    _: &Code,
    _: (Ident, TokenStream),
    _: &mut Errors,
) -> Option<Run> {
    None
}

#[cfg(feature = "sequence")]
fn lower_one(
    chart: &Chart,
    #[cfg_attr(not(feature = "serde"), expect(unused_variables))] plan: &Plan,
    runtime: &TokenStream,
    block: &Code,
    (name, rust): (Ident, TokenStream),
    errors: &mut Errors,
) -> Option<Run> {
    use quote::{format_ident, quote, quote_spanned};

    use super::analysis;
    use super::chart::Parameter;
    use crate::sequence::{recover, stored};

    let header = &chart.header;
    let names =
        |parameters: &[Parameter]| Vec::from_iter(parameters.iter().map(|it| it.name.clone()));
    let state_data = analysis::data_in_scope(chart, block.state, &[block]);
    let state_data = Vec::from_iter(state_data.into_iter().map(|(_, name)| name.clone()));
    let inner = Vec::from_iter(analysis::inner_in_scope(chart, block.state, &[block]).cloned());
    let host = stored::Host {
        lent: [
            names(&header.context),
            names(&header.update),
            state_data.clone(),
            inner.clone(),
        ]
        .concat(),
        state_data: [state_data, inner].concat(),
        update_only: names(&header.update),
        dt: header.dt().cloned(),
        error: header
            .error
            .clone()
            .map(|error| (error, format_ident!("__error"))),
        is_for_editor: chart.binds_all_names,
        ..stored::Host::new(runtime.clone(), format_ident!("__run"))
    };

    let braced = quote_spanned!(block.span=> { #rust });
    let body = errors.ok(recover::parse(syn::parse::Parse::parse, braced, block.span))?;
    let stored = stored::lower(body, &host, errors);
    let may_be_late =
        cfg!(feature = "serde") && header.snapshot.is_some() && header.carry_time.is_some();
    let owed = may_be_late.then(|| stored::StoredField::owed(runtime));
    let (deadline, pass_time) = (&stored.deadline, &stored.pass_time);
    let catch_up = owed.as_ref().map(|stored::StoredField { name, .. }| {
        quote!(if __run.#name.0 > 0 {
            let __lap = __rt::Lap::exact(__run.#name.earlier(#deadline));
            __run.#name.0 -= __lap.passed.0;
            #pass_time
        })
    });
    let types = stored.fields.iter().map(|field| &field.ty);
    let ty = Named::new(&header.generics, name, &quote!(#(#types)*));
    Some(Run {
        #[cfg(feature = "serde")]
        saving: plan.save.as_ref().map_or_else(Default::default, |_| {
            let written = &block.written;
            let written =
                recover::parse(syn::parse::Parse::parse, quote!({ #written }), block.span);
            let statements = written.map(|it: syn::Block| it.stmts).unwrap_or_default();
            let saving = stored.saving(&statements, "", &ty, &ty.generics, owed.as_slice(), errors);
            (saving.impls, saving.bounds)
        }),
        ty,
        fields: stored
            .fields
            .into_iter()
            .chain(owed)
            // Fields are dropped in the order written, and locals in the opposite one.
            .rev()
            .map(|it| (it.name, it.ty, it.start))
            .collect(),
        catch_up,
        advance: stored.advance,
        cancel: stored.cancel,
        deadline: stored.deadline,
        pass_time: stored.pass_time,
        #[cfg(feature = "explore")]
        visit: stored.visit,
        #[cfg(all(feature = "trace", feature = "json"))]
        waiting_at: stored.waiting_at,
        #[cfg(all(feature = "trace", feature = "json"))]
        waits: stored.waits.iter().map(|wait| wait.span).collect(),
    })
}
