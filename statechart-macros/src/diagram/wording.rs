//! The text of a rule or an edge, in the user's own words.

use proc_macro2::{Delimiter, LineColumn, TokenStream, TokenTree};

use super::typed::as_typed;
use crate::machine::chart::{Body, Condition, Edge, Rule, Trigger};

/// All that stands before the rule's target or block.
pub(super) fn rule(rule: &Rule) -> String {
    let mut words = vec![
        rule.keyword.to_string(),
        as_typed(rule.trigger_tokens.clone()),
    ];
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
    let (Body::Block(block), Some(condition)) = (&of.body, &edge.condition) else {
        return rule(of);
    };
    let condition = match condition {
        Condition::Holds(tokens) => {
            let start = tokens
                .clone()
                .into_iter()
                .next()
                .map(|first| first.span().start());
            let lead_in = start.and_then(|start| lead_in(block.written.clone(), start, None));
            lead_in.unwrap_or_else(|| "if ".to_owned()) + &as_typed(tokens.clone())
        }
        Condition::Fails(tokens) => format!("unless {}", as_typed(tokens.clone())),
    };
    match of.trigger {
        Trigger::Execute => condition,
        _ => format!("{}\n{condition}", rule(of)),
    }
}

/// What introduces the condition that begins at `start`: `if`, `while`, or for the pattern of an
/// arm the head of its `match`. That head is `head`, if `tokens` are the arms of one.
fn lead_in(tokens: TokenStream, start: LineColumn, head: Option<&[TokenTree]>) -> Option<String> {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let is_word =
        |tree: &TokenTree, word: &str| matches!(tree, TokenTree::Ident(name) if name == word);
    let mut last_match = None;
    for (at, tree) in trees.iter().enumerate() {
        if tree.span().start() == start {
            let keyword = trees[..at]
                .last()
                .filter(|last| is_word(last, "if") || is_word(last, "while"));
            return match keyword {
                Some(keyword) => Some(format!("{keyword} ")),
                None => head.map(|head| as_typed(head.iter().cloned().collect()) + "\n"),
            };
        }
        if is_word(tree, "match") {
            last_match = Some(at);
        } else if let TokenTree::Group(group) = tree {
            let head = last_match.take_if(|_| group.delimiter() == Delimiter::Brace);
            if let found @ Some(_) =
                lead_in(group.stream(), start, head.map(|from| &trees[from..at]))
            {
                return found;
            }
        }
    }
    None
}
