//! `state_machine!`: parse, chart, check, plan, emit.

mod analysis;
pub(crate) mod chart;
mod check;
mod conditional;
mod derives;
mod emit;
mod generics;
pub(crate) mod ids;
mod limits;

mod parse;
mod plan;
mod runs;
mod self_type;
mod suggest;
mod syntax;

use proc_macro2::TokenStream;
use quote::quote;

use crate::Options;
use crate::input::restore_macro_arguments;
use parse::Parsed;
#[cfg(feature = "extents")]
pub use parse::extents;
use syntax::Definition;

#[derive(Default)]
pub struct Expansion {
    pub tokens: TokenStream,
    /// `None` for a machine with errors, so that its last good files stay.
    #[cfg(feature = "diagrams")]
    pub drawing: Option<crate::diagram::Drawing>,
}

/// `input` is the path of the runtime crate, as one token tree, and then the user's tokens.
///
/// A machine with mistakes is still emitted, as far as it could be understood. So its items exist
/// for the code that uses them, and rustc checks its blocks in the same run.
pub fn expand(input: TokenStream, options: &Options) -> Expansion {
    let mut expansion = Expansion::default();
    let mut expand = |input: TokenStream| {
        let tokens = compile(parse::configured(input.clone())?, options, &mut expansion)?;
        Ok(restore_macro_arguments(input, tokens))
    };
    let (Ok(tokens) | Err(tokens)) = match options.editor {
        true => crate::editor::expand(input, expand),
        false => expand(input),
    };
    expansion.tokens = tokens;
    expansion
}

/// `Err` is all that an editor needs to complete a name of the language.
#[cfg_attr(not(feature = "diagrams"), expect(unused_variables))]
fn compile(
    parsed: Parsed,
    options: &Options,
    expansion: &mut Expansion,
) -> Result<TokenStream, TokenStream> {
    let Parsed {
        runtime,
        definition,
        configuration,
        mut errors,
    } = parsed;
    let is_parsed_whole = errors.is_empty();
    let chart = match definition {
        Some(Definition::Machine(machine)) => chart::build(*machine, configuration, &mut errors),
        Some(Definition::Trait(header)) => {
            let header = chart::build_trait(*header, &mut errors);
            check::all_of_trait(&header, &mut errors);
            let item = emit::machine_trait(&header, &runtime);
            return Ok(quote!(#item #errors));
        }
        None => None,
    };
    let chart = chart.filter(|chart| check::is_within_limits(chart, &mut errors));
    let edited = chart.as_ref().filter(|_| options.editor);
    edited
        .and_then(emit::editor::at_cursor)
        .map_or(Ok(()), Err)?;
    let (lists, paths) = (
        edited.map(emit::editor::lists),
        edited.map(emit::editor::paths),
    );
    let items = chart.map(|mut chart| {
        let depth = analysis::stack_depth(&chart);
        check::all(&chart, &depth, options, &mut errors);
        chart.binds_all_names = options.editor;
        let plan = plan::Plan::new(&chart, &depth, options);
        let runs = runs::lower(
            &chart,
            &plan,
            emit::run_source,
            &runtime,
            options,
            &mut errors,
        );
        let cx = emit::Context::new(&chart, &plan, &runs, &runtime);
        #[cfg(feature = "diagrams")]
        if options.diagrams != crate::Diagrams::None {
            let with_svg = options.diagrams == crate::Diagrams::TextAndPicture;
            let drawing = crate::diagram::Drawing::new(&chart, with_svg && errors.is_empty());
            let constants = drawing.constants(&chart.header);
            let items = emit::machine(&cx, drawing.doc_attribute());
            expansion.drawing = errors.is_empty().then_some(drawing);
            return quote!(#items #constants);
        }
        emit::machine(&cx, None)
    });
    // Errors come last: an editor completes by expanding again with a word typed in, and expects
    // the code before that word to stay in its place.
    if errors.is_empty() || !is_parsed_whole || items.is_none() {
        return Ok(quote!(#lists #items #paths #errors));
    }
    // An error that stands as an item stops rustc from reporting the module's unknown names, which
    // is right only where a declaration may have been lost.
    Ok(quote!(#lists #items #paths const _: () = { #errors };))
}

/// The chart of a machine's text, with the errors found in building it.
#[cfg(test)]
fn chart_of(source: &str) -> (chart::Chart, crate::errors::Errors) {
    let input = format!("runtime {source}").parse().unwrap();
    let Ok(Parsed {
        definition: Some(Definition::Machine(machine)),
        configuration,
        mut errors,
        ..
    }) = parse::configured(input)
    else {
        panic!("not a machine: {source}");
    };
    (
        chart::build(*machine, configuration, &mut errors).unwrap(),
        errors,
    )
}
