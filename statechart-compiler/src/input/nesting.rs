//! Refuses input that would overflow the compiler's stack.
//!
//! syn and both macros recurse, on rustc's stack, for each bracket and for each link of a chain
//! such as `a + b + c`, `f()()()` or `Box<Box<T>>`. This pass does not recurse, and errs on the
//! side of counting too many links.

use proc_macro2::{Delimiter, Punct, Spacing, TokenStream, TokenTree, token_stream};

const MAX_BRACKETS: usize = 128;
const MAX_LINKS: usize = 1024;
/// The links that a construct counts as if parsing it takes as much stack as a bracket.
const HEAVY: usize = MAX_LINKS / MAX_BRACKETS;

pub(crate) fn check(tokens: TokenStream) -> syn::Result<()> {
    let mut open = vec![Bracket::new(tokens, 0)];
    while let Some(bracket) = open.last_mut() {
        let Some(tree) = bracket.trees.next() else {
            open.pop();
            continue;
        };
        bracket.count(&tree);
        // The head of an `if` or a `match` is done with by the time that its block is parsed.
        if bracket.last == Last::Block {
            bracket.close_head();
        }
        let links = bracket.outer + bracket.links;
        if links > MAX_LINKS {
            let message = "this expression or type is too long a chain for the compiler; split it \
                           with `let` or `type`";
            return Err(syn::Error::new(tree.span(), message));
        }
        if let TokenTree::Group(group) = &tree {
            if open.len() > MAX_BRACKETS {
                let message = format!(
                    "brackets nest more than {MAX_BRACKETS} deep here; move the inner part into a \
                     function of its own"
                );
                return Err(syn::Error::new(group.span_open(), message));
            }
            open.push(Bracket::new(group.stream(), links));
        }
    }
    Ok(())
}

/// A bracket that is being read.
struct Bracket {
    trees: token_stream::IntoIter,
    last: Last,
    /// The links of the chains around the bracket.
    outer: usize,
    /// The links of the chain that is being read.
    links: usize,
    /// The `else`s of the present chain. Each nests, though the conditions between them do not.
    elses: usize,
    /// The `<`s that may be open. A comma between them does not end the chain.
    angles: usize,
    /// Whether a closure's parameters may be open, of which the same holds.
    in_parameters: bool,
    /// Whether an `if`, a `match` or a loop is yet to come to its block.
    in_head: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Last {
    Word,
    Block,
    /// Any other end of an operand.
    Value,
    /// The first character of an operator such as `=>` or `||`.
    Joint(char),
    /// The first half of the operator `&&`, as against a reference.
    And,
    Other,
}

impl Bracket {
    fn new(tokens: TokenStream, outer: usize) -> Self {
        Self {
            trees: tokens.into_iter(),
            last: Last::Other,
            outer,
            links: 0,
            elses: 0,
            angles: 0,
            in_parameters: false,
            in_head: false,
        }
    }

    fn end_chain(&mut self) {
        (self.links, self.elses, self.angles, self.in_parameters) = (0, 0, 0, false);
        self.in_head = false;
    }

    fn close_head(&mut self) {
        if std::mem::take(&mut self.in_head) {
            self.links = self.links.saturating_sub(HEAVY - 1);
        }
    }

    fn count(&mut self, tree: &TokenTree) {
        self.last = match tree {
            TokenTree::Ident(word) => self.word(&word.to_string()),
            TokenTree::Punct(punct) => self.punct(punct),
            TokenTree::Literal(_) => Last::Value,
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Last::Block,
            // An attribute, of which a long doc comment has one for each line.
            TokenTree::Group(_) if self.last == Last::Joint('#') => Last::Other,
            TokenTree::Group(_) => {
                self.links += usize::from(self.last == Last::Value);
                Last::Value
            }
        };
    }

    fn word(&mut self, word: &str) -> Last {
        if self.last == Last::Block && !matches!(word, "else" | "as" | "in") {
            self.end_chain();
        }
        match word {
            _ if self.last == Last::Joint('\'') => {}
            "else" => {
                self.elses += 1;
                self.links = self.elses;
            }
            "as" => self.links += 1,
            "in" | "move" => {}
            "if" | "match" | "while" | "for" => {
                self.in_head = true;
                self.links += HEAVY;
            }
            "mut" | "const" | "let" | "return" | "break" | "yield" | "become" | "box" => {
                self.links += HEAVY;
            }
            _ => return Last::Word,
        }
        Last::Other
    }

    fn punct(&mut self, punct: &Punct) -> Last {
        let is_joint = punct.spacing() == Spacing::Joint;
        match (self.last, punct.as_char()) {
            (_, '#') | (Last::Joint('#'), '!') => return Last::Joint('#'),
            (_, ';') | (Last::Joint('='), '>') => self.end_chain(),
            (_, ',') if self.angles == 0 && !self.in_parameters => self.end_chain(),
            (Last::Joint(':'), ':') => self.links += 1,
            (_, ',' | ':' | '\'') => {}
            (Last::Joint('-'), '>') => self.links += HEAVY,
            (_, '>') => self.angles = self.angles.saturating_sub(1),
            // `<<` and `<=` are operators.
            (Last::Joint('<'), '<' | '=') => {
                self.angles = self.angles.saturating_sub(1);
                self.links += 1;
            }
            (Last::Word | Last::Other | Last::Joint(_), '<') => {
                self.angles += 1;
                self.links += HEAVY;
            }
            (Last::Word | Last::Value | Last::Block, '&') if is_joint => return Last::And,
            (Last::Other | Last::Joint(_), '&') => self.links += HEAVY,
            (_, '|') if self.in_parameters => {
                self.in_parameters = false;
                return Last::Other;
            }
            (Last::Other, '|') => {
                self.in_parameters = true;
                self.links += HEAVY;
            }
            _ => self.links += 1,
        }
        match punct.as_char() {
            '?' => Last::Value,
            first if is_joint => Last::Joint(first),
            _ => Last::Other,
        }
    }
}
