//! The variables that a format string names.

use proc_macro2::Span;
use syn::Lit;

/// The names that `literal` captures if it is a format string: `{name}` and `{:width$.digits$}`.
pub(super) fn captures(literal: &Lit) -> Vec<(String, Span)> {
    let Lit::Str(string) = literal else {
        return Vec::new();
    };
    let located = |name: &str| (name.to_owned(), string.span());
    names(&string.value()).into_iter().map(located).collect()
}

fn names(mut text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    while let Some((_, rest)) = text.split_once('{') {
        if let Some(rest) = rest.strip_prefix('{') {
            text = rest;
            continue;
        }
        let (argument, rest) = rest.split_at(rest.find([':', '}']).unwrap_or(rest.len()));
        let Some((format, rest)) = without_fill(rest).split_once('}') else {
            break;
        };
        names.push(argument.trim());
        for count in format
            .split_inclusive('$')
            .filter_map(|it| it.strip_suffix('$'))
        {
            let word = count
                .rsplit(|it: char| it.is_ascii_punctuation() && it != '_' || it == ' ')
                .next();
            names.extend(word.map(|word| word.trim_start_matches('0')));
        }
        text = rest;
    }
    names
}

/// `format` without its `:` and its fill, which may be any character, a brace too.
fn without_fill(format: &str) -> &str {
    let Some(format) = format.strip_prefix(':') else {
        return format;
    };
    let mut characters = format.chars();
    characters.next();
    characters
        .as_str()
        .strip_prefix(['<', '^', '>'])
        .unwrap_or(format)
}
