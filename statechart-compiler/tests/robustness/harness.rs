//! What must hold of any input's expansion, and the mutations that try it. The fuzzer shares this.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use statechart_compiler::{Options, machine, sequence};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Macro {
    Machine,
    Sequence,
}

/// Valid invocations, which between them use every construct.
pub fn seeds() -> Vec<(Macro, TokenStream)> {
    let file: syn::File = syn::parse_str(include_str!("seeds.txt")).unwrap();
    let seed = |item| match item {
        syn::Item::Macro(syn::ItemMacro { mac, .. }) if mac.path.is_ident("sequence") => {
            (Macro::Sequence, mac.tokens)
        }
        syn::Item::Macro(call) => (Macro::Machine, call.mac.tokens),
        _ => panic!("a seed is an invocation"),
    };
    file.items.into_iter().map(seed).collect()
}

/// Expands `input`, panics if the result is not sound, and gives its errors.
pub fn check(which: Macro, input: &TokenStream) -> Vec<String> {
    let invocation = quote!(runtime #input);
    let options = Options {
        sequence: true,
        serde: true,
        r#async: true,
        ..Options::default()
    };
    let (output, parsed) = match which {
        Macro::Machine => {
            let output = machine::expand(invocation, &options).tokens;
            let items = syn::parse2::<syn::File>(without_bodies(output.clone()));
            (output, items.map(drop))
        }
        Macro::Sequence => {
            let output = sequence::expand(invocation, &options);
            let items = syn::parse2::<syn::File>(without_bodies(output.clone())).map(drop);
            let parsed = items.or_else(|_| syn::parse2::<syn::Expr>(output.clone()).map(drop));
            (output, parsed)
        }
    };
    // rustc gets over a syntax error inside a function, but one outside costs every item.
    if let Err(error) = parsed {
        let at = error.span().source_text();
        panic!("the expansion does not parse: {error}, at {at:?}, for\n{input}");
    }
    let mut errors = Vec::new();
    find_errors(output, &mut errors);
    for error in &errors {
        let has_span = !error.span().byte_range().is_empty();
        assert!(
            has_span || input.is_empty(),
            "{error} has no span, for\n{input}"
        );
    }
    errors
        .iter()
        .map(|error| error.stream().to_string())
        .collect()
}

fn without_bodies(tokens: TokenStream) -> TokenStream {
    let mut in_signature = false;
    let strip = |tree| match tree {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let is_body = std::mem::take(&mut in_signature);
            let kept = (!is_body).then(|| without_bodies(group.stream()));
            Group::new(Delimiter::Brace, kept.unwrap_or_default()).into()
        }
        TokenTree::Ident(ref word) if word == "fn" => {
            in_signature = true;
            tree
        }
        tree => tree,
    };
    tokens.into_iter().map(strip).collect()
}

/// The arguments of each `::core::compile_error!`.
fn find_errors(tokens: TokenStream, errors: &mut Vec<Group>) {
    let trees: Vec<_> = tokens.into_iter().collect();
    for (at, tree) in trees.iter().enumerate() {
        match (&trees[..at], tree) {
            ([.., TokenTree::Ident(name), TokenTree::Punct(_)], TokenTree::Group(group))
                if name == "compile_error" =>
            {
                errors.push(group.clone());
            }
            (_, TokenTree::Group(group)) => find_errors(group.stream(), errors),
            _ => {}
        }
    }
}

/// Every token of `tokens`, at any depth.
fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let with_inner = |tree: TokenTree| {
        let inner = match &tree {
            TokenTree::Group(group) => flatten(group.stream()),
            _ => Vec::new(),
        };
        std::iter::once(tree).chain(inner)
    };
    tokens.into_iter().flat_map(with_inner).collect()
}

/// `tokens` with one change, at a place chosen evenly among all depths.
pub fn mutate(tokens: TokenStream, rng: &mut Rng) -> TokenStream {
    let pool = flatten(tokens.clone());
    if pool.is_empty() {
        return tokens;
    }
    mutate_at(tokens, &mut Some(rng.usize(..pool.len())), &pool, rng)
}

fn mutate_at(
    tokens: TokenStream,
    countdown: &mut Option<usize>,
    pool: &[TokenTree],
    rng: &mut Rng,
) -> TokenStream {
    let mut trees: Vec<_> = tokens.into_iter().collect();
    for at in 0..trees.len() {
        let Some(left) = *countdown else { break };
        *countdown = left.checked_sub(1);
        if left == 0 {
            change(&mut trees, at, pool, rng);
        } else if let TokenTree::Group(group) = &trees[at] {
            let inner = mutate_at(group.stream(), countdown, pool, rng);
            let mut rebuilt = Group::new(group.delimiter(), inner);
            rebuilt.set_span(group.span());
            trees[at] = rebuilt.into();
        }
    }
    trees.into_iter().collect()
}

fn change(trees: &mut Vec<TokenTree>, at: usize, pool: &[TokenTree], rng: &mut Rng) {
    let run = at..trees.len().min(at + rng.usize(1..8));
    let other = pool[rng.usize(..pool.len())].clone();
    let is_name = |tree: &&TokenTree| matches!(tree, TokenTree::Ident(name) if name.to_string().starts_with(char::is_uppercase));
    match rng.u8(..10) {
        0 => drop(trees.remove(at)),
        1 => drop(trees.drain(run)),
        2 => trees.swap(at, run.end - 1),
        3 => trees.insert(at, trees[at].clone()),
        4 => drop(trees.splice(at..at, trees[run].to_vec())),
        5 => trees.truncate(at),
        6 => trees.insert(at, other),
        // What a user's own `macro_rules!` does to a fragment.
        7 => {
            let mut fragment = Group::new(Delimiter::None, trees.drain(run).collect());
            fragment.set_span(other.span());
            trees.insert(at, fragment.into());
        }
        // One state for another parses, and so reaches the checks and the plan.
        8 => {
            let names: Vec<_> = pool.iter().filter(is_name).collect();
            if let Some(name) = trees[at..].iter_mut().find(|tree| is_name(&&**tree)) {
                *name = names[rng.usize(..names.len())].clone();
            }
        }
        _ => trees[at] = other,
    }
}
