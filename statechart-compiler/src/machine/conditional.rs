//! `#[cfg_attr(condition, snapshot)]`. rustc resolves no `cfg_attr` in a macro's input, so the
//! macro is invoked again for each answer, and rustc keeps one of the two.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::input::{Input, refill};

/// The attributes of a machine that the macro reads, and rustc does not know.
const OWN: [&str; 2] = ["snapshot", "states"];

/// The two invocations, if the machine has one of [`OWN`] under a condition.
pub(super) fn fork(Input { runtime, tokens }: &Input) -> Option<TokenStream> {
    let trees: Vec<_> = tokens.clone().into_iter().collect();
    let mut leading = trees.chunks(2).map_while(attribute);
    let CfgAttr { condition, .. } =
        leading.find_map(|group| CfgAttr::read(group.stream()).filter(CfgAttr::holds_own))?;
    let [with, without] =
        [true, false].map(|holds| resolve(tokens.clone(), &condition.to_string(), holds));
    Some(quote! {
        #[cfg(#condition)]
        #runtime::__private::expand_state_machine! { #runtime #with }
        #[cfg(not(#condition))]
        #runtime::__private::expand_state_machine! { #runtime #without }
    })
}

/// The brackets of the attribute that `trees` begin with.
fn attribute(trees: &[TokenTree]) -> Option<&Group> {
    match trees {
        [TokenTree::Punct(hash), TokenTree::Group(group), ..]
            if hash.as_char() == '#' && group.delimiter() == Delimiter::Bracket =>
        {
            Some(group)
        }
        _ => None,
    }
}

/// The trees of an attribute's contents, which may have come as a `$meta`.
fn ungrouped(meta: TokenStream) -> Vec<TokenTree> {
    let trees: Vec<_> = meta.into_iter().collect();
    match &trees[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            ungrouped(group.stream())
        }
        _ => trees,
    }
}

pub(super) struct CfgAttr {
    pub condition: TokenStream,
    pub attributes: Vec<TokenStream>,
}

impl CfgAttr {
    pub fn read(meta: TokenStream) -> Option<Self> {
        let list: Vec<_> = match &ungrouped(meta)[..] {
            [TokenTree::Ident(name), TokenTree::Group(list)] if name == "cfg_attr" => {
                list.stream().into_iter().collect()
            }
            _ => return None,
        };
        let mut parts = list
            .split(|tree| matches!(tree, TokenTree::Punct(comma) if comma.as_char() == ','))
            .filter(|part| !part.is_empty())
            .map(|part| part.iter().cloned().collect());
        Some(Self {
            condition: parts.next()?,
            attributes: parts.collect(),
        })
    }

    fn holds_own(&self) -> bool {
        self.attributes.iter().any(|meta| {
            matches!(&ungrouped(meta.clone())[..], [TokenTree::Ident(name), ..] if OWN.iter().any(|own| name == own))
                || Self::read(meta.clone()).is_some_and(|inner| inner.holds_own())
        })
    }
}

/// `tokens` as they are when `condition` holds, or when it does not. It is resolved at every depth,
/// so that the `#[serde(..)]` on data and states can stand under the same one.
fn resolve(tokens: TokenStream, condition: &str, holds: bool) -> TokenStream {
    let trees: Vec<_> = tokens.into_iter().collect();
    let mut resolved = TokenStream::new();
    let mut at = 0;
    while let Some(tree) = trees.get(at) {
        if let Some(brackets) = attribute(&trees[at..])
            && let Some(found) = CfgAttr::read(brackets.stream())
            && found.condition.to_string() == condition
        {
            let kept = found.attributes.iter().filter(|_| holds);
            resolved.extend(kept.map(|meta| quote_spanned!(brackets.span()=> #tree [#meta])));
            at += 2;
            continue;
        }
        resolved.extend([match tree {
            // A rebuilt group loses the spans of its two brackets.
            TokenTree::Group(group) if mentions_cfg_attr(group) => {
                refill(group, resolve(group.stream(), condition, holds)).into()
            }
            tree => tree.clone(),
        }]);
        at += 1;
    }
    resolved
}

fn mentions_cfg_attr(group: &Group) -> bool {
    group.stream().into_iter().any(|tree| match tree {
        TokenTree::Ident(name) => name == "cfg_attr",
        TokenTree::Group(inner) => mentions_cfg_attr(&inner),
        _ => false,
    })
}
