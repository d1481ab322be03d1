//! What formatting may not change, worked out without the formatter's own reader.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use statechart_compiler::machine::extents::{Kind, Node};
use statechart_compiler::{machine, sequence};

/// The extent of each token and doc comment of `text`.
pub fn extents(text: &str) -> Vec<Range<usize>> {
    fn add(stream: TokenStream, extents: &mut Vec<Range<usize>>) {
        for tree in stream {
            let extent = tree.span().byte_range();
            match tree {
                // The rest of the attribute that a doc comment becomes.
                _ if extents.last().is_some_and(|last| last.end > extent.start) => {}
                TokenTree::Group(group) => {
                    extents.push(extent.start..extent.start + 1);
                    add(group.stream(), extents);
                    extents.push(extent.end - 1..extent.end);
                }
                _ => extents.push(extent),
            }
        }
    }
    let mut extents = Vec::new();
    add(text.parse().unwrap(), &mut extents);
    extents
}

/// Each outermost `state_machine!` and `sequence! { .. }`: its name and its group.
pub fn invocations(stream: TokenStream) -> Vec<(String, proc_macro2::Group)> {
    let trees: Vec<_> = stream.into_iter().collect();
    let mut found = Vec::new();
    for (index, tree) in trees.iter().enumerate() {
        let TokenTree::Group(group) = tree else {
            continue;
        };
        let has_braces = group.delimiter() == proc_macro2::Delimiter::Brace;
        match &trees[..index] {
            [.., TokenTree::Ident(name), TokenTree::Punct(bang)]
                if bang.as_char() == '!'
                    && (name == "state_machine" || name == "sequence" && has_braces) =>
            {
                found.push((name.to_string(), group.clone()));
            }
            _ => found.extend(invocations(group.stream())),
        }
    }
    found
}

/// The words of the comments, in order.
pub fn comments(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut at = 0;
    for extent in extents(text) {
        words.extend(text[at..extent.start].split_whitespace());
        at = extent.end;
    }
    words.extend(text[at..].split_whitespace());
    words
}

/// The tokens without trailing commas, and without the marks that rustfmt adds to and removes from
/// Rust: the braces of closures and arms, a `;` after a jump, a leading `|` and doubled parentheses.
pub fn lasting(text: &str) -> Vec<&str> {
    let mut rust = Vec::new();
    for (name, group) in invocations(text.parse().unwrap()) {
        let nodes = match name.as_str() {
            "sequence" => sequence::extents::read(group.stream()).ok(),
            _ => machine::extents::read(group.stream())
                .ok()
                .map(|it| vec![it]),
        };
        match nodes {
            Some(nodes) => nodes.iter().for_each(|node| add_rust(node, &mut rust)),
            // Only the formatter can read one that holds fragments.
            None => rust.push(group.span().byte_range()),
        }
    }
    let extents = extents(text);
    let word = |index: usize| extents.get(index).map_or("", |it| &text[it.clone()]);
    let is_lasting = |&index: &usize| {
        let is_rust = || rust.iter().any(|it| it.contains(&extents[index].start));
        match word(index) {
            "," if [")", "]", "}", ">", "|", "{"].contains(&word(index + 1)) => false,
            "," | ";" | "{" | "}" | "(" | ")" | "|" => !is_rust(),
            _ => true,
        }
    };
    (0..extents.len()).filter(is_lasting).map(word).collect()
}

fn add_rust(node: &Node, rust: &mut Vec<Range<usize>>) {
    let extent = node.first.byte_range().start..node.last.byte_range().end;
    let holds = |kind| node.parts.first().is_some_and(|first| first.kind == kind);
    if node.kind == Kind::Statements
        || holds(Kind::Argument) && node.kind == Kind::List
        || holds(Kind::Arm)
    {
        return rust.push(extent.start + 1..extent.end - 1);
    }
    match node.kind {
        Kind::Expression | Kind::Condition | Kind::Pattern => rust.push(extent),
        _ => node.parts.iter().for_each(|part| add_rust(part, rust)),
    }
}
