//! The text of a rule or an edge, in the user's own words.

use proc_macro2::{Delimiter, LineColumn, TokenStream, TokenTree};
use quote::ToTokens;

use super::typed::as_typed;
use crate::machine::chart::{Body, Condition, Edge, InnerMachine, Rule, Trigger};

pub(super) fn inner(inner: &InnerMachine) -> String {
    format!("{}: {}", inner.name, as_typed(inner.ty.to_token_stream()))
}

/// All that stands before the rule's target or block.
pub(super) fn rule(rule: &Rule) -> String {
    let trigger = as_typed(rule.trigger_tokens.clone());
    let mut words = vec![rule.keyword.to_string(), trigger];
    if let Some(guard) = &rule.guard {
        if !matches!(rule.trigger, Trigger::When) {
            words.push("if".to_owned());
        }
        words.push(as_typed(guard.written.clone()));
    }
    words.retain(|word| !word.is_empty());
    words.join(" ")
}

pub(super) fn edge(of: &Rule, edge: &Edge) -> String {
    let Body::Block(block) = &of.body else {
        return rule(of);
    };
    let condition = match &edge.condition {
        Some(Condition::True(tokens)) => {
            let first = tokens.clone().into_iter().next();
            let way = first.and_then(|first| way_to(block.written.clone(), first.span().start()));
            Some(lead_in(&way.unwrap_or_default()) + &as_typed(tokens.clone()))
        }
        Some(Condition::False(tokens)) => Some(format!("unless {}", as_typed(tokens.clone()))),
        // The chart does not look into macros such as `race!`.
        None => {
            way_to(block.written.clone(), edge.span.start()).and_then(|way| nearest_condition(&way))
        }
    };
    match (condition, &of.trigger) {
        (None, _) => rule(of),
        (Some(condition), Trigger::Execute) => condition,
        (Some(condition), _) => format!("{}\n{condition}", rule(of)),
    }
}

/// For the token at `start` and then each group around it, the tokens that precede it in its group.
fn way_to(tokens: TokenStream, start: LineColumn) -> Option<Vec<Vec<TokenTree>>> {
    let mut before = Vec::new();
    for tree in tokens {
        let way = match &tree {
            _ if tree.span().start() == start => Some(Vec::new()),
            TokenTree::Group(group) => way_to(group.stream(), start),
            _ => None,
        };
        if let Some(mut way) = way {
            way.push(before);
            return Some(way);
        }
        before.push(tree);
    }
    None
}

/// What introduces the condition that `way` leads to: `if`, `while`, or the head of a `match`.
fn lead_in(way: &[Vec<TokenTree>]) -> String {
    let last = way.first().and_then(|before| before.last());
    let head = way
        .get(1)
        .and_then(|before| from_word(clause(before), &["match"]));
    match (last, head) {
        (Some(last), _) if is_any(last, &["if", "while"]) => format!("{last} "),
        (_, Some(head)) => typed(head) + "\n",
        _ => "if ".to_owned(),
    }
}

fn nearest_condition(way: &[Vec<TokenTree>]) -> Option<String> {
    way.iter().enumerate().find_map(|(depth, before)| {
        let last = clause(before);
        let arrow = |pair: &[TokenTree]| is_any(&pair[0], &["="]) && is_any(&pair[1], &[">"]);
        if let Some(end) = last.windows(2).position(arrow) {
            return Some(lead_in(&way[depth..]) + &typed(&last[..end]));
        }
        match &before[..] {
            [condition @ .., block, word] if is_any(word, &["else"]) && is_block(block) => {
                let condition = &from_word(clause(condition), &["if"])?[1..];
                Some(format!("unless {}", typed(condition)))
            }
            [binding @ .., word] if is_any(word, &["else"]) => {
                Some(format!("unless {}", typed(clause(binding))))
            }
            _ => from_word(last, &["if", "while"]).map(typed),
        }
    })
}

/// The end of `tokens`, after the last statement, block or arm.
fn clause(tokens: &[TokenTree]) -> &[TokenTree] {
    let ends_clause = |at: &usize| {
        // Braces before `=`, `=>` or `|` are those of a pattern.
        let goes_on = tokens
            .get(at + 1)
            .is_some_and(|next| is_any(next, &["=", "|"]));
        is_any(&tokens[*at], &[";", ","]) || is_block(&tokens[*at]) && !goes_on
    };
    &tokens[(0..tokens.len()).rfind(ends_clause).map_or(0, |at| at + 1)..]
}

fn from_word<'a>(tokens: &'a [TokenTree], words: &[&str]) -> Option<&'a [TokenTree]> {
    let start = tokens.iter().position(|tree| is_any(tree, words))?;
    Some(&tokens[start..])
}

fn is_any(tree: &TokenTree, words: &[&str]) -> bool {
    !matches!(tree, TokenTree::Group(_)) && words.contains(&tree.to_string().as_str())
}

fn is_block(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn typed(tokens: &[TokenTree]) -> String {
    as_typed(tokens.iter().cloned().collect())
}
