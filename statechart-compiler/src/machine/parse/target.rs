//! Where a transition goes.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Result, Token};

use super::cursor::Cursor;
use crate::machine::syntax::{Destination, Mention, Rust, Target, TargetKind};

pub(super) const WORDS: [&str; 5] = ["back", "pop", "push", "clear_to", "reenter"];

/// The inside of a `goto!`.
pub(crate) fn goto_target(arguments: &Group) -> Result<Target> {
    let mut cursor = Cursor::inside(arguments);
    let target = target(&mut cursor)?;
    if !cursor.is_empty() {
        return Err(cursor.error("`goto!` takes one target; write several as `goto!((A, B))`"));
    }
    Ok(target)
}

pub(super) fn target(cursor: &mut Cursor) -> Result<Target> {
    let span = cursor.span();
    let word = cursor.word(0).filter(|word| WORDS.contains(&word.as_str()));
    if word.is_some() {
        cursor.advance();
    }
    let kind = match word.as_deref() {
        Some("back") => TargetKind::Back,
        Some("pop") => TargetKind::Pop,
        Some("push") => TargetKind::Push(destination(cursor)?),
        Some("clear_to") => TargetKind::ClearTo(destination(cursor)?),
        _ => TargetKind::To {
            destination: destination(cursor)?,
            reenter: word.is_some(),
        },
    };
    Ok(Target { span, kind })
}

pub(super) fn destination(cursor: &mut Cursor) -> Result<Destination> {
    let span = cursor.span();
    let mut mentions = Vec::new();
    if let Some(set) = cursor.eat_group(Delimiter::Parenthesis) {
        let mut set = Cursor::inside(&set);
        loop {
            mentions.push(mention(&mut set, false)?);
            ancestors(&mut set, &mut mentions)?;
            if !set.eat_punct(',') && !set.is_empty() {
                return Err(set.error("expected `,` between targets"));
            }
            if set.is_empty() {
                break;
            }
        }
    } else {
        mentions.push(mention(cursor, false)?);
    }
    ancestors(cursor, &mut mentions)?;
    Ok(Destination { span, mentions })
}

fn ancestors(cursor: &mut Cursor, mentions: &mut Vec<Mention>) -> Result<()> {
    while cursor.eat_word("in") {
        mentions.push(mention(cursor, true)?);
    }
    Ok(())
}

fn mention(cursor: &mut Cursor, is_ancestor: bool) -> Result<Mention> {
    // While the target is yet to be typed, the next word belongs to the next item.
    let is_next_item = super::boundary::begins_item(cursor)
        && !cursor.is_punct(1, ';')
        && cursor.peek(1).is_some();
    let name = if is_next_item {
        None
    } else {
        cursor.eat_ident()
    };
    let name = name.ok_or_else(|| cursor.missing("expected the name of a state here"))?;
    if cursor.is_punct(0, ':') {
        return Err(cursor.error("a target is a state's name alone; remove the path"));
    }
    let list = cursor.eat_group(Delimiter::Parenthesis);
    Ok(Mention {
        name,
        arguments: list.as_ref().map(arguments).transpose()?,
        is_ancestor,
    })
}

fn arguments(list: &Group) -> Result<Vec<Rust>> {
    let rust = |tokens: TokenStream| Rust {
        span: tokens.span(),
        tokens,
    };
    let expressions = Punctuated::<Expr, Token![,]>::parse_terminated;
    if let Ok(values) = expressions.parse2(list.stream()) {
        return Ok(values
            .iter()
            .map(|value| rust(value.to_token_stream()))
            .collect());
    }
    // One is half typed. rustc reports it, and an editor can complete it.
    let (mut cursor, mut values) = (Cursor::inside(list), Vec::new());
    while !cursor.is_empty() {
        let value = cursor.until(|cursor| cursor.is_punct(0, ','));
        if value.is_empty() {
            return Err(cursor.error("expected an argument before this"));
        }
        values.push(rust(value));
        cursor.eat_punct(',');
    }
    Ok(values)
}
