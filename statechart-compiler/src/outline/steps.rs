//! What a `run` or an `async` block waits for.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::Step;
use super::typed::as_typed;

#[cfg(feature = "sequence")]
pub(super) fn of_run(body: &TokenStream) -> Vec<Step> {
    let waits = crate::sequence::stored::waits(body.clone()).into_iter();
    let step = |wait: crate::sequence::stored::WaitSummary| Step {
        text: as_typed(wait.tokens),
        link: wait.sequence.as_ref().map(super::links::of_path),
    };
    waits.map(step).collect()
}

#[cfg(not(feature = "sequence"))]
pub(super) fn of_run(_: &TokenStream) -> Vec<Step> {
    Vec::new()
}

/// Each `.await` with its operand. They are found among the tokens, since many stand in a `goto!`.
pub(super) fn of_async(body: &TokenStream) -> Vec<Step> {
    let trees = Vec::from_iter(body.clone());
    let mut steps = Vec::new();
    for (index, tree) in trees.iter().enumerate() {
        match (&trees[..index], tree) {
            ([before @ .., dot], TokenTree::Ident(word))
                if word == "await" && is_punct(dot, '.') =>
            {
                let awaited = &trees[operand_start(before)..=index];
                steps.push(Step {
                    text: as_typed(awaited.iter().cloned().collect()),
                    link: None,
                });
            }
            (_, TokenTree::Group(group)) => steps.extend(of_async(&group.stream())),
            _ => {}
        }
    }
    steps
}

/// Where the chain of paths, calls and fields that ends `trees` begins.
fn operand_start(trees: &[TokenTree]) -> usize {
    let mut start = trees.len().saturating_sub(1);
    while start > 0 {
        let is_applied = is_call_or_index(&trees[start]) || is_punct(&trees[start], '?');
        start -= match &trees[..start] {
            [.., name, first, second]
                if is_punct(first, ':') && is_punct(second, ':') && is_name(name) =>
            {
                3
            }
            [.., first, dot] if is_punct(dot, '.') && !is_punct(first, '.') => 2,
            [.., name, bang] if is_applied && is_punct(bang, '!') && is_name(name) => 2,
            [.., last]
                if is_applied
                    && (is_name(last) || is_call_or_index(last) || is_punct(last, '?')) =>
            {
                1
            }
            before => match with_turbofish(before) {
                Some(length) => length,
                None => break,
            },
        };
    }
    start
}

/// How many trees `name::<..>` takes, with any `::` after it, if that ends `trees`.
fn with_turbofish(trees: &[TokenTree]) -> Option<usize> {
    let end = trees.iter().rposition(|tree| !is_punct(tree, ':'))?;
    let mut depth = 0;
    let open = (0..=end).rev().find(|&at| {
        depth += i32::from(is_punct(&trees[at], '>')) - i32::from(is_punct(&trees[at], '<'));
        depth <= 0
    })?;
    match &trees[..open] {
        [before @ .., _, _, colon] if open < end && is_punct(colon, ':') => {
            Some(trees.len() - before.len())
        }
        _ => None,
    }
}

fn is_call_or_index(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() != Delimiter::Brace)
}

fn is_name(tree: &TokenTree) -> bool {
    const KEYWORDS: [&str; 7] = ["break", "if", "in", "match", "mut", "return", "while"];
    matches!(tree, TokenTree::Ident(word) if KEYWORDS.iter().all(|keyword| word != keyword))
}

fn is_punct(tree: &TokenTree, wanted: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == wanted)
}
