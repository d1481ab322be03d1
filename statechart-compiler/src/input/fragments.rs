//! The fragments that a user's own `macro_rules!` puts in our input, such as `$e:expr`.
//!
//! Each comes in an invisible group, which rustc forgets once a procedural macro has handled it:
//! `$e * 10` with `1 + 2` would give 21. The group does not say what kind of fragment it is, so
//! [`protect`] adds whatever plain tokens keep the grouping for each kind that it could be.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::Parser;
use syn::{Expr, Pat, PathArguments, Stmt, Token, Type};

use super::{is_punct, refill};

pub(super) fn holds_fragment(tokens: TokenStream) -> bool {
    // No recursion, since the depth of the input may be unchecked.
    let mut streams = vec![tokens];
    while let Some(stream) = streams.pop() {
        for tree in stream {
            match tree {
                TokenTree::Group(group) if group.delimiter() == Delimiter::None => return true,
                TokenTree::Group(group) => streams.push(group.stream()),
                _ => {}
            }
        }
    }
    false
}

/// `tokens`, which stood within `delimiter`, in a form that means the same without invisible groups.
pub(super) fn protect(tokens: TokenStream, delimiter: Delimiter) -> TokenStream {
    let trees: Vec<_> = tokens.into_iter().collect();
    let has_arms = trees.windows(2).any(|pair| is_pair(pair, '=', '>'));
    let mut protected = TokenStream::new();
    let mut follows_statement = true;
    for (at, tree) in trees.iter().enumerate() {
        let around = Surroundings {
            before: &trees[..at],
            after: &trees[at + 1..],
            begins_statement: follows_statement && delimiter == Delimiter::Brace && !has_arms,
        };
        follows_statement = match tree {
            TokenTree::Group(group) => {
                matches!(group.delimiter(), Delimiter::Brace | Delimiter::None)
            }
            _ => is_punct(Some(tree), ';'),
        };
        match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                protected.extend(around.protected(group));
            }
            // A rebuilt group loses the spans of its two brackets.
            TokenTree::Group(group) if !around.is_attribute() && holds_fragment(group.stream()) => {
                refill(group, protect(group.stream(), group.delimiter())).to_tokens(&mut protected);
            }
            tree => tree.to_tokens(&mut protected),
        }
    }
    protected
}

/// The tokens around a fragment, within the same brackets.
struct Surroundings<'a> {
    before: &'a [TokenTree],
    after: &'a [TokenTree],
    begins_statement: bool,
}

impl Surroundings<'_> {
    fn protected(&self, group: &Group) -> TokenStream {
        let tokens = protect(innermost(group).stream(), Delimiter::None);
        // What the user did not write must not be linted as unnecessary.
        let span = Span::call_site().located_at(group.span());
        let expression = syn::parse2::<Expr>(tokens.clone()).ok();
        if self.lacks_semicolon(&tokens, expression.as_ref(), span) {
            return quote_spanned!(span=> #tokens;);
        }
        match expression {
            Some(expression) if self.splits_expression(&expression, &tokens) => {
                quote_spanned!(span=> (#tokens))
            }
            Some(_) => refill(group, tokens).into_token_stream(),
            None if self.splits_pattern(&tokens) || self.splits_type(&tokens) => {
                quote_spanned!(span=> (#tokens))
            }
            None => refill(group, with_turbofish(tokens, span)).into_token_stream(),
        }
    }

    fn splits_expression(&self, expression: &Expr, tokens: &TokenStream) -> bool {
        let next = self.after.first();
        let is_called = is_group(next, Delimiter::Parenthesis);
        if is_negative_literal(tokens) {
            // In a range pattern a fragment can have no parentheses.
            let is_receiver = is_one_of(next, ".?") && !is_pair(self.after, '.', '.');
            return is_called || is_receiver || is_group(next, Delimiter::Bracket);
        }
        match expression {
            // The fragment may be an or-pattern among a closure's parameters.
            Expr::Binary(syn::ExprBinary {
                op: syn::BinOp::BitOr(_),
                ..
            }) => true,
            Expr::Assign(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) => {
                // As a statement, `match x { .. } + 1` ends at its braces.
                let is_block = |tree| {
                    is_group(Some(&tree), Delimiter::Brace)
                        || is_group(Some(&tree), Delimiter::None)
                };
                !self.is_alone() || tokens.clone().into_iter().any(is_block)
            }
            Expr::RawAddr(_) | Expr::Reference(_) | Expr::Unary(_) => !self.is_alone(),
            // These expressions take all that follows them.
            Expr::Break(_) | Expr::Closure(_) | Expr::Return(_) | Expr::Yield(_) => {
                !self.ends_element()
            }
            Expr::Field(_) if is_called => true,
            // A path may be a type.
            Expr::Path(_) if self.is_cast_before_less() => true,
            // In plain Rust it ends a statement that it begins. A condition may be printed as one.
            _ if is_block_like(expression) && !matches!(expression, Expr::Macro(_)) => {
                let is_arm = self
                    .before
                    .last_chunk::<2>()
                    .is_some_and(|it| is_pair(it, '=', '>'));
                self.is_left_operand() && !self.begins_statement && !is_arm
            }
            Expr::Macro(_) => is_block_like(expression) && self.is_left_operand(),
            _ => match leftmost(expression) {
                // In the head of an `if`, its braces would be taken for the block.
                Expr::Struct(_) => !self.is_alone(),
                // As a statement, `match x { .. }[0]` ends at its braces.
                first => is_block_like(first),
            },
        }
    }

    /// Whether an operator, an index or arguments follow the fragment.
    fn is_left_operand(&self) -> bool {
        let next = self.after.first();
        is_one_of(next, "+-*/%^&|<>=.") && !is_pair(self.after, '=', '>')
            || is_pair(self.after, '!', '=')
            || is_group(next, Delimiter::Parenthesis)
            || is_group(next, Delimiter::Bracket)
            || matches!(next, Some(TokenTree::Ident(word)) if word == "as")
    }

    fn splits_pattern(&self, tokens: &TokenStream) -> bool {
        match Pat::parse_multi_with_leading_vert.parse2(tokens.clone()) {
            Ok(Pat::Or(_)) => true,
            // `&$p` with `mut x` is not `&mut x`.
            Ok(Pat::Ident(_)) => is_punct(self.before.last(), '&'),
            _ => false,
        }
    }

    fn splits_type(&self, tokens: &TokenStream) -> bool {
        let bounds = match syn::parse2(tokens.clone()) {
            Ok(Type::TraitObject(object)) => object.bounds.len(),
            Ok(Type::ImplTrait(opaque)) => opaque.bounds.len(),
            Ok(_) => return self.is_cast_before_less(),
            Err(_) => return false,
        };
        bounds > 1 && !self.is_alone() && !is_punct(self.before.last(), '<')
    }

    /// Whether the fragment is a `$s:stmt` that the next statement follows at once.
    fn lacks_semicolon(&self, tokens: &TokenStream, expression: Option<&Expr>, span: Span) -> bool {
        let is_before_statement = match self.after.first() {
            Some(TokenTree::Ident(word)) => !["as", "else", "frame", "frames"]
                .iter()
                .any(|next| word == next),
            Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::None,
            Some(TokenTree::Literal(_)) => true,
            _ => false,
        };
        let is_let = || {
            matches!(
                syn::parse2(quote_spanned!(span=> #tokens;)),
                Ok(Stmt::Local(_))
            )
        };
        let ends_in_braces = is_group(tokens.clone().into_iter().last().as_ref(), Delimiter::Brace);
        match expression {
            None | Some(Expr::Let(_)) => {
                !is_punct(self.after.first(), ';') && self.begins_statement && is_let()
            }
            Some(Expr::Lit(_) | Expr::Path(_)) => false,
            Some(Expr::Assign(_) | Expr::Binary(_)) => self.begins_statement && is_before_statement,
            Some(_) => self.begins_statement && is_before_statement && !ends_in_braces,
        }
    }

    /// In `x as $t < y`, the `<` would begin the type's arguments.
    fn is_cast_before_less(&self) -> bool {
        matches!(self.before.last(), Some(TokenTree::Ident(word)) if word == "as")
            && is_punct(self.after.first(), '<')
    }

    fn ends_element(&self) -> bool {
        self.after.is_empty() || is_one_of(self.after.first(), ",;")
    }

    /// Whether the fragment is a whole element of a list, so that no operator is beside it.
    fn is_alone(&self) -> bool {
        self.ends_element() && (self.before.is_empty() || is_one_of(self.before.last(), ",;:"))
    }

    fn is_attribute(&self) -> bool {
        match self.before {
            [.., hash, bang] if is_punct(Some(bang), '!') => is_punct(Some(hash), '#'),
            before => is_punct(before.last(), '#'),
        }
    }
}

/// A fragment that has been through several macros has a group for each.
fn innermost(group: &Group) -> Group {
    let mut trees = group.stream().into_iter();
    match (trees.next(), trees.next()) {
        (Some(TokenTree::Group(inner)), None) if inner.delimiter() == Delimiter::None => {
            innermost(&inner)
        }
        _ => group.clone(),
    }
}

fn is_negative_literal(tokens: &TokenStream) -> bool {
    match &tokens.clone().into_iter().collect::<Vec<_>>()[..] {
        [minus, TokenTree::Literal(_)] => is_punct(Some(minus), '-'),
        [TokenTree::Literal(literal)] => literal.to_string().starts_with('-'),
        _ => false,
    }
}

/// Whether `expression` ends a statement that it begins.
fn is_block_like(expression: &Expr) -> bool {
    use Expr::{Block, Const, ForLoop, If, Loop, Match, Unsafe, While};
    match expression {
        Expr::Group(group) => is_block_like(&group.expr),
        Expr::Macro(call) => matches!(call.mac.delimiter, syn::MacroDelimiter::Brace(_)),
        _ => matches!(
            expression,
            Block(_) | Const(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) | While(_)
        ),
    }
}

/// The operand that `expression` begins with.
fn leftmost(expression: &Expr) -> &Expr {
    match expression {
        Expr::Await(syn::ExprAwait { base: first, .. })
        | Expr::Call(syn::ExprCall { func: first, .. })
        | Expr::Field(syn::ExprField { base: first, .. })
        | Expr::Index(syn::ExprIndex { expr: first, .. })
        | Expr::MethodCall(syn::ExprMethodCall {
            receiver: first, ..
        })
        | Expr::Try(syn::ExprTry { expr: first, .. }) => leftmost(first),
        _ => expression,
    }
}

/// A `$p:path` such as `Wrapper<u8>` may stand in an expression. `Wrapper::<u8>` is right there and
/// as a type.
fn with_turbofish(tokens: TokenStream, span: Span) -> TokenStream {
    let Ok(mut path) = syn::parse2::<syn::Path>(tokens.clone()) else {
        return tokens;
    };
    for segment in &mut path.segments {
        if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert(Token![::](span));
        }
    }
    path.into_token_stream()
}

fn is_one_of(tree: Option<&TokenTree>, characters: &str) -> bool {
    matches!(tree, Some(TokenTree::Punct(punct)) if characters.contains(punct.as_char()))
}

fn is_pair(trees: &[TokenTree], first: char, second: char) -> bool {
    matches!(trees, [TokenTree::Punct(a), TokenTree::Punct(b), ..]
        if a.as_char() == first && a.spacing() == Spacing::Joint && b.as_char() == second)
}

fn is_group(tree: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(tree, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}
