//! A piece of the user's Rust: what it names, and the intrinsics such as `goto!` in it.
//!
//! Intrinsics are found among tokens, not in a syntax tree, so that they work inside other macros
//! and in a block that is only half typed.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Attribute;
use syn::ext::IdentExt;

use super::build::Builder;
use super::flow::{self, Flow};
use super::place::Place;
use super::{EdgeId, Node, ROOT, StateId, bindings, variables, waits};
use crate::input::refill;
use crate::machine::conditional::Part;
use crate::machine::syntax::Rust;
use crate::machine::{parse, suggest};
use crate::sorted::SortedSet;

pub(crate) struct Code {
    /// Each `goto!` and `in_state!` is empty here, and stands for the next of `gotos` and
    /// `tested_states`. A `raise!` holds a whole expression.
    pub tokens: TokenStream,
    /// As the user wrote it.
    pub written: TokenStream,
    pub span: Span,
    /// The span of the word before a block, or else `span`.
    pub keyword: Span,
    pub lints: Vec<Attribute>,
    pub state: StateId,
    /// Whether it can run in the middle of a transition.
    pub is_transitional: bool,
    /// Whether a `?` or a `return` with a value shows that it can leave with an error.
    pub can_fail: bool,
    /// Whether it calls a macro that is no intrinsic, which may hide a `?` or an `.await`.
    pub has_macro: bool,
    pub intrinsics: SortedSet<Intrinsic>,
    pub gotos: Vec<EdgeId>,
    pub tested_states: Vec<StateId>,
    /// Each `take!`: the name, and the state that owns it.
    pub takes: Vec<(Ident, StateId)>,
    /// The code's identifiers outside `take!`.
    pub words: SortedSet<String>,
    /// The `words` that stand where a variable can.
    pub variables: SortedSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Intrinsic {
    Goto,
    Raise,
    Take,
    InState,
    Frame,
    Elapsed,
    Previous,
}

impl Intrinsic {
    fn named(name: &Ident) -> Option<Self> {
        Some(match name.to_string().as_str() {
            "goto" => Self::Goto,
            "raise" => Self::Raise,
            "take" => Self::Take,
            "in_state" => Self::InState,
            "frame" => Self::Frame,
            "elapsed" => Self::Elapsed,
            "previous" => Self::Previous,
            _ => return None,
        })
    }
}

/// Whether `trees` end in `::`, so that a macro named next is the user's own.
pub(super) fn ends_in_path(trees: &[TokenTree]) -> bool {
    matches!(trees, [.., TokenTree::Punct(first), TokenTree::Punct(second)]
        if first.as_char() == ':' && second.as_char() == ':')
}

/// Whether `tokens` are one `take!(..)`.
fn is_one_take(tokens: TokenStream) -> bool {
    syn::parse2(tokens).is_ok_and(|call: syn::Macro| call.path.is_ident("take"))
}

/// Replaces each outermost intrinsic with what `replace` makes of it, its name and its arguments.
pub(crate) fn replace_intrinsics(
    tokens: TokenStream,
    replace: &mut dyn FnMut(Intrinsic, &Ident, &Group) -> TokenStream,
) -> TokenStream {
    let is_punct = |tree: Option<&TokenTree>, punct: char| matches!(tree, Some(TokenTree::Punct(found)) if found.as_char() == punct);
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let mut replaced = Vec::with_capacity(trees.len());
    let mut at = 0;
    while let Some(tree) = trees.get(at) {
        if let (TokenTree::Ident(name), Some(TokenTree::Group(arguments))) =
            (tree, trees.get(at + 2))
            && is_punct(trees.get(at + 1), '!')
            && !ends_in_path(&trees[..at])
            && let Some(intrinsic) = Intrinsic::named(name)
        {
            replaced.extend(replace(intrinsic, name, arguments));
            at += 3;
            continue;
        }
        replaced.push(match tree {
            TokenTree::Group(group) if Survey::of(group.stream()).has_intrinsic => {
                refill(group, replace_intrinsics(group.stream(), replace)).into()
            }
            tree => tree.clone(),
        });
        at += 1;
    }
    replaced.into_iter().collect()
}

/// What one look at some tokens finds.
#[derive(Default)]
struct Survey {
    words: SortedSet<String>,
    has_intrinsic: bool,
    has_macro: bool,
    /// Whether there is a `goto`, a `return`, an `await` or a `?`, for which [`flow`] needs the syntax tree.
    has_jump: bool,
}

impl Survey {
    fn of(tokens: TokenStream) -> Self {
        let mut survey = Self::default();
        survey.add(tokens);
        survey
    }

    fn add(&mut self, tokens: TokenStream) {
        let mut last_name = None;
        let mut in_take = false;
        let mut follows_bang = false;
        for tree in tokens {
            let (before, is_taken) = (last_name.take(), std::mem::take(&mut in_take));
            self.has_macro |=
                std::mem::take(&mut follows_bang) && matches!(tree, TokenTree::Group(_));
            match tree {
                TokenTree::Ident(name) => {
                    let word = name.to_string();
                    self.has_jump |= ["goto", "return", "await"].contains(&word.as_str());
                    self.words
                        .insert(word.strip_prefix("r#").map_or(word.clone(), String::from));
                    last_name = Some(name);
                }
                TokenTree::Punct(punct) if punct.as_char() == '!' => {
                    let intrinsic = before.as_ref().and_then(Intrinsic::named);
                    self.has_intrinsic |= intrinsic.is_some();
                    follows_bang = intrinsic.is_none() && before.is_some_and(|name| name != "if");
                    in_take = intrinsic == Some(Intrinsic::Take);
                }
                TokenTree::Punct(punct) => self.has_jump |= punct.as_char() == '?',
                TokenTree::Group(_) if is_taken => {}
                TokenTree::Group(group) => self.add(group.stream()),
                TokenTree::Literal(_) => {}
            }
        }
    }
}

/// The identifiers of `tokens`, outside `take!`.
pub(super) fn words_in(tokens: TokenStream) -> SortedSet<String> {
    Survey::of(tokens).words
}

impl Code {
    pub fn mentions(&self, name: &Ident) -> bool {
        self.variables.contains(&name.unraw().to_string())
    }

    /// Whether a pattern in it binds `name`, so that a mention may be of that.
    pub fn declares(&self, name: &Ident) -> bool {
        bindings::declared_in(self.written.clone())
            .iter()
            .any(|declared| declared.unraw() == name.unraw())
    }

    /// The datum and its owner, if this is a `take!` and no more.
    pub fn taken_whole(&self) -> Option<&(Ident, StateId)> {
        self.takes
            .first()
            .filter(|_| is_one_take(self.written.clone()))
    }

    #[cfg(feature = "async")]
    pub fn may_return(&self) -> bool {
        self.has_macro || self.can_fail || self.words.contains("return")
    }

    /// Whether only a macro could make it fail.
    pub fn may_hide_failure(&self) -> bool {
        self.has_macro && !self.can_fail && !self.words.contains("return")
    }

    pub fn may_await(&self) -> bool {
        self.has_macro || self.words.contains("await")
    }

    pub fn uses(&self, intrinsic: Intrinsic) -> bool {
        self.intrinsics.contains(&intrinsic)
    }
}

impl Builder<'_> {
    pub(super) fn code(&mut self, mut rust: Rust, state: StateId, place: Place) -> Code {
        if let Some(kept) = self
            .chart
            .configuration
            .without_statements_that_are_off(&rust.tokens)
        {
            rust.tokens = kept;
        }
        let survey = Survey::of(rust.tokens.clone());
        let mut code = Code {
            variables: variables::named_in(rust.tokens.clone()),
            tokens: rust.tokens.clone(),
            written: rust.tokens,
            span: rust.span,
            keyword: rust.span,
            lints: Vec::new(),
            state,
            is_transitional: place.is_transitional(),
            can_fail: false,
            has_macro: survey.has_macro,
            intrinsics: SortedSet::new(),
            gotos: Vec::new(),
            tested_states: Vec::new(),
            takes: Vec::new(),
            words: survey.words,
        };
        if place != Place::Run && code.words.contains("wait") {
            code.tokens = waits::refuse(code.tokens, self.errors);
        }
        let mut flow = Flow::default();
        if survey.has_jump && place != Place::GotoArgument {
            flow = flow::follow(&mut code.tokens, place, &self.chart, self.errors);
            code.can_fail = flow.can_fail;
        }
        if survey.has_intrinsic {
            code.tokens = self.resolve_intrinsics(code.tokens.clone(), place, &flow, &mut code);
        }
        self.refuse_update_arguments(&mut code, place);
        code
    }

    fn resolve_intrinsics(
        &mut self,
        tokens: TokenStream,
        place: Place,
        flow: &Flow,
        code: &mut Code,
    ) -> TokenStream {
        replace_intrinsics(tokens, &mut |intrinsic, name, arguments| {
            let resolved = match place.why_no_intrinsic(intrinsic) {
                Some(message) => {
                    self.errors.at(name.span(), message);
                    None
                }
                None => self.resolve_intrinsic(intrinsic, name, arguments, place, flow, code),
            };
            let Some(resolved) = resolved else {
                // In braces, since a `goto! { .. }` may have stood as a statement with no `;`.
                let error = self.errors.echo();
                return quote!({ #error });
            };
            code.intrinsics.insert(intrinsic);
            quote!(#name!(#resolved))
        })
    }

    /// What goes between the parentheses of an intrinsic, or `None` after an error.
    fn resolve_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        name: &Ident,
        arguments: &Group,
        place: Place,
        flow: &Flow,
        code: &mut Code,
    ) -> Option<TokenStream> {
        let expected = |of: &str| syn::Error::new(name.span(), format!("expected `{name}!({of})`"));
        match intrinsic {
            Intrinsic::Goto => {
                let (condition, arguments) = flow.around_goto(arguments)?;
                let target =
                    parse::goto_target(&arguments, &mut self.chart.configuration, self.errors);
                let edge = self.edge(target, code.state, Place::GotoArgument, condition);
                for value in self.chart.edges[edge]
                    .target
                    .destination()
                    .into_iter()
                    .flat_map(|to| to.values())
                {
                    code.intrinsics.extend(value.intrinsics.iter().copied());
                }
                code.gotos.push(edge);
                Some(TokenStream::new())
            }
            Intrinsic::Raise => {
                let event = self.resolve_intrinsics(arguments.stream(), place, flow, code);
                self.raised_event(name, event)
            }
            Intrinsic::Take => {
                let datum: Ident = self
                    .errors
                    .ok(syn::parse2(arguments.stream()).map_err(|_| expected("name")))?;
                if matches!(place, Place::GotoArgument | Place::EarlyArgument)
                    && !is_one_take(code.written.clone())
                {
                    let message = format!(
                        "this argument is evaluated before the state is exited, and `{datum}` moves \
                         only after that; give `take!({datum})` as a whole argument, or clone it"
                    );
                    self.errors.at(name.span(), message);
                    return None;
                }
                let owner = self.owner(&datum, code.state)?;
                code.takes.push((datum.clone(), owner));
                Some(datum.into_token_stream())
            }
            Intrinsic::InState => {
                let path = self
                    .errors
                    .ok(parse::tested_state(arguments).ok_or_else(|| expected("State")))?;
                let Node::State(state) = self.node(&path, code.state)? else {
                    let tested = path.name;
                    let message =
                        format!("`{tested}` is a history and is never active; name a state");
                    self.errors.at(tested.span(), message);
                    return None;
                };
                code.tested_states.push(state);
                Some(TokenStream::new())
            }
            Intrinsic::Frame | Intrinsic::Elapsed | Intrinsic::Previous => {
                let mistake = if !arguments.stream().is_empty() {
                    format!("`{name}!` takes no arguments; write `{name}!()`")
                } else if intrinsic == Intrinsic::Previous && code.state == ROOT {
                    "the root is entered from nowhere, so it has no `previous!()`; use it in a state".to_owned()
                } else if intrinsic == Intrinsic::Elapsed && self.chart.header.dt().is_none() {
                    format!(
                        "`elapsed!()` needs to know the time; {}",
                        self.chart.remedy_for_missing_dt("")?
                    )
                } else {
                    return Some(TokenStream::new());
                };
                self.errors.at(name.span(), mistake);
                None
            }
        }
    }

    /// The state whose data `name` is, seen from `state`.
    fn owner(&mut self, name: &Ident, state: StateId) -> Option<StateId> {
        let names = |state: StateId| {
            self.chart.states[state]
                .data
                .iter()
                .map(|d| d.field.name.unraw().to_string())
        };
        let text = name.unraw().to_string();
        let owner = self
            .chart
            .ancestry(state)
            .find(|&state| names(state).any(|known| known == text));
        if owner.is_none() {
            let otherwise =
                "`take!` moves a state's parameter or `let`, and anything else moves without it";
            let known = self.chart.ancestry(state).flat_map(names);
            let removed = self.chart.configuration.why_removed(Part::Datum, &text);
            let remedy = removed.unwrap_or_else(|| suggest::remedy(&text, known, otherwise));
            self.errors
                .at(name.span(), format!("unknown data `{name}`; {remedy}"));
        }
        owner
    }
}
