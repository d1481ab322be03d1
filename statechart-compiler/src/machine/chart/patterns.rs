//! The patterns of `on`, `defer` and `on_error`, and the events of `raise!`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Fields, Member, Pat, PatIdent, PatPath, Path, Token};

use super::bindings::{Names, as_path, is_binding};
use super::build::Builder;
use super::{Among, Events, Header};
use crate::machine::conditional::Part;
use crate::machine::syntax::{Body, TargetKind};
use crate::machine::{generics, suggest};

#[derive(Default)]
pub(crate) struct EventPattern {
    /// As Rust wants it, with the enum's name before each declared event. `None` after an error.
    pub tokens: Option<TokenStream>,
    pub alternatives: Vec<Alternative>,
    /// The names that the pattern binds, or none after an error.
    pub bindings: Vec<Ident>,
}

/// One side of a `|`.
pub(crate) struct Alternative {
    /// The one declared event that it can match, or `None` if it may match any.
    pub event: Option<usize>,
    /// Whether it matches whatever the payload is.
    pub is_certain: bool,
    /// What it says, to tell a repeat where it is not certain.
    pub text: String,
    /// Where the events are of an existing type, the one of [`Chart::event_paths`](super::Chart) that
    /// matches all that it does.
    pub path: Option<usize>,
    /// Whether it also matches all that this path does.
    pub fills_path: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Matched {
    /// One of `events { .. }`, so that a bare name is an event.
    DeclaredEvent,
    ExistingEvent,
    Error,
}

impl EventPattern {
    pub fn may_match(&self, event: Option<usize>) -> bool {
        self.alternatives
            .iter()
            .any(|a| a.event.is_none() || event.is_none() || a.event == event)
    }

    /// Whether it matches every value of the declared `event`, or with `None` every event.
    pub fn must_match(&self, event: Option<usize>) -> bool {
        self.alternatives
            .iter()
            .any(|a| a.is_certain && (a.event.is_none() || a.event == event))
    }

    /// Whether it matches everything that `other` does.
    pub fn covers(&self, other: &Alternative) -> bool {
        self.must_match(other.event)
            || self
                .alternatives
                .iter()
                .any(|a| !a.is_certain && a.text == other.text)
    }
}

impl Builder<'_> {
    pub(super) fn pattern(&mut self, pattern: Option<Box<Pat>>, keyword: &Ident) -> EventPattern {
        let matched = match self.chart.header.event_variants() {
            Some(_) => Matched::DeclaredEvent,
            None => Matched::ExistingEvent,
        };
        let has_events = pattern.is_some() && self.has_events(keyword);
        self.resolve_pattern(pattern, has_events, matched)
    }

    /// The pattern of an `on_error`, which is plain Rust as with `events: Type;`.
    pub(super) fn error_pattern(
        &mut self,
        pattern: Option<Box<Pat>>,
        keyword: &Ident,
    ) -> EventPattern {
        let has_error_type = self.chart.header.error.is_some();
        if !has_error_type {
            let remedy = self.chart.why_undeclared("error");
            let remedy = remedy
                .as_deref()
                .unwrap_or("declare `error: MyError;` in the machine");
            self.errors.at(
                keyword.span(),
                format!("`on_error` needs an error type; {remedy}"),
            );
        }
        self.resolve_pattern(pattern, has_error_type, Matched::Error)
    }

    fn resolve_pattern(
        &mut self,
        pattern: Option<Box<Pat>>,
        has_type: bool,
        matched: Matched,
    ) -> EventPattern {
        let mut resolved = EventPattern::default();
        let Some(mut pattern) = pattern else {
            return resolved;
        };
        let is_sound = has_type && self.resolve(&mut pattern, matched, &mut resolved.alternatives);
        Names(&mut resolved.bindings).visit_pat_mut(&mut pattern);
        self.given.extend(resolved.bindings.iter().cloned());
        resolved.tokens = is_sound.then(|| pattern.into_token_stream());
        resolved
    }

    /// Declares what a refused pattern would have bound, in each piece of the rule's body, as values
    /// that cause no further error.
    pub(super) fn bind_refused(&self, pattern: &mut EventPattern, body: &mut Body) {
        if pattern.tokens.is_some() || pattern.bindings.is_empty() {
            return;
        }
        let (names, error) = (std::mem::take(&mut pattern.bindings), self.errors.echo());
        let mut pieces = Vec::new();
        match body {
            Body::Arrow { target, action } => {
                pieces.extend(action);
                if let TargetKind::To { destination, .. }
                | TargetKind::Push(destination)
                | TargetKind::ClearTo(destination) = &mut target.kind
                {
                    let mentions = destination.mentions.iter_mut();
                    pieces.extend(mentions.flat_map(|it| &mut it.arguments).flatten());
                }
            }
            Body::Block(block) => pieces.push(block),
            Body::Defer(_) => {}
        }
        for piece in pieces {
            let tokens = &piece.tokens;
            piece.tokens = quote!({ #(let #names = #error;)* #tokens });
        }
    }

    pub(super) fn has_events(&mut self, user: &Ident) -> bool {
        let has_events = self.chart.header.events.is_some();
        if !has_events
            && !std::mem::replace(&mut self.lacks_events, true)
            && !self.chart.skipped.contains("events")
        {
            let remedy = self.chart.why_undeclared("events");
            let remedy = remedy
                .as_deref()
                .unwrap_or("declare `events { Name, .. }` or `events: Type;`");
            self.errors
                .at(user.span(), format!("this machine has no events; {remedy}"));
        }
        has_events
    }

    fn resolve(
        &mut self,
        pattern: &mut Pat,
        matched: Matched,
        alternatives: &mut Vec<Alternative>,
    ) -> bool {
        let is_declared = matched == Matched::DeclaredEvent;
        if let Some((name, is_qualified)) = last_name_of_head(pattern) {
            let among = match matched {
                Matched::Error => Among::Errors { is_qualified },
                _ => Among::Events { is_qualified },
            };
            self.refer(name, among, None);
        }
        let event = match pattern {
            Pat::Or(or) => {
                return or
                    .cases
                    .iter_mut()
                    .filter_map(|case| (!self.resolve(case, matched, alternatives)).then_some(()))
                    .count()
                    == 0;
            }
            Pat::Paren(paren) => return self.resolve(&mut paren.pat, matched, alternatives),
            Pat::Ident(PatIdent {
                subpat: Some((_, inner)),
                ..
            }) => return self.resolve(inner, matched, alternatives),
            Pat::Ident(PatIdent {
                ident,
                by_ref: None,
                mutability: None,
                ..
            }) if is_declared && self.means_an_event(ident) => {
                let mut path = Path::from(ident.clone());
                let event = self.qualify(&mut path);
                *pattern = Pat::Path(PatPath {
                    attrs: Vec::new(),
                    qself: None,
                    path,
                });
                event
            }
            Pat::Path(PatPath {
                path, qself: None, ..
            })
            | Pat::TupleStruct(syn::PatTupleStruct {
                path, qself: None, ..
            })
            | Pat::Struct(syn::PatStruct {
                path, qself: None, ..
            }) if is_declared => self.qualify(path),
            _ => Ok(None),
        };
        let Ok(event) = event else { return false };
        let is_certain = match event.zip(self.chart.header.event_variants()) {
            Some((event, variants)) => takes_any_payload(pattern, &variants[event].fields),
            None => is_irrefutable(pattern),
        };
        let text = if is_certain {
            String::new()
        } else {
            pattern.to_token_stream().to_string()
        };
        let path = outer_path(pattern).filter(|_| matched == Matched::ExistingEvent);
        alternatives.push(Alternative {
            event,
            is_certain,
            text,
            path: path.as_ref().map(|(path, _)| self.event_path(path)),
            fills_path: path.is_some_and(|(_, is_whole)| is_whole),
        });
        true
    }

    fn event_path(&mut self, path: &TokenStream) -> usize {
        let paths = &mut self.chart.event_paths;
        *self.event_paths.entry(path.to_string()).or_insert_with(|| {
            paths.push(path.clone());
            paths.len() - 1
        })
    }

    /// Whether a bare name is meant as an event and not as a binding. One that differs from an
    /// event in case alone is taken as a slip.
    fn means_an_event(&self, name: &Ident) -> bool {
        let text = name.unraw().to_string();
        !is_binding(name)
            || self
                .events
                .keys()
                .any(|event| event.eq_ignore_ascii_case(&text))
    }

    /// Puts the enum's name before a bare event. `Ok(None)` for a path that is something else.
    fn qualify(&mut self, path: &mut Path) -> Result<Option<usize>, ()> {
        let enum_name = self.chart.header.item_name("Event");
        match &path
            .segments
            .iter()
            .map(|segment| segment.ident.clone())
            .collect::<Vec<_>>()[..]
        {
            [name] => {
                let event = self.event(name).ok_or(())?;
                path.segments
                    .insert(0, Ident::new(&enum_name.to_string(), name.span()).into());
                Ok(Some(event))
            }
            [owner, name] if *owner == enum_name => {
                Ok(self.events.get(&name.unraw().to_string()).copied())
            }
            _ => Ok(None),
        }
    }

    fn event(&mut self, name: &Ident) -> Option<usize> {
        let text = name.unraw().to_string();
        let event = self.events.get(&text).copied();
        if event.is_none() && !self.chart.skipped.contains(&text) {
            let variants = self.chart.header.event_variants().unwrap_or_default();
            let known = variants.iter().map(|variant| variant.ident.to_string());
            let removed = self.chart.configuration.why_removed(Part::Event, &text);
            let remedy = removed
                .unwrap_or_else(|| suggest::remedy(&text, known, "add it to `events { .. }`"));
            self.errors
                .at(name.span(), format!("unknown event `{name}`; {remedy}"));
        }
        event
    }

    /// The inside of a `raise!` as an expression, or `None` after an error.
    pub(super) fn raised_event(
        &mut self,
        raise: &Ident,
        event: TokenStream,
    ) -> Option<TokenStream> {
        if !self.has_events(raise) {
            return None;
        }
        if self.chart.header.has_borrowed_events() {
            self.errors.at(
                raise.span(),
                "borrowed events cannot be raised; let the events own their payloads",
            );
            return None;
        }
        let mut tokens = event.clone().into_iter();
        let (first, second) = (tokens.next(), tokens.next());
        if let (Some(TokenTree::Ident(name)), None | Some(TokenTree::Group(_))) = (&first, &second)
            && self.chart.header.event_variants().is_some()
        {
            self.refer(
                name,
                Among::Events {
                    is_qualified: false,
                },
                None,
            );
        }
        match (first, second) {
            (None, _) => {
                self.errors
                    .at(raise.span(), "expected an event: `raise!(Event)`");
                None
            }
            (Some(TokenTree::Ident(name)), None | Some(TokenTree::Group(_)))
                if self.chart.header.event_variants().is_some()
                    && (!is_binding(&name)
                        || self.events.contains_key(&name.unraw().to_string())) =>
            {
                self.event(&name)?;
                let mut enum_name = self.chart.header.item_name("Event");
                enum_name.set_span(enum_name.span().located_at(name.span()));
                Some(quote!(#enum_name::#event))
            }
            _ => Some(event),
        }
    }
}

impl Header {
    /// Whether an event is only lent for the one call.
    pub fn has_borrowed_events(&self) -> bool {
        match &self.events {
            Some(Events::Declared { lifetimes, .. }) => !lifetimes.is_empty(),
            Some(Events::Existing(ty)) => {
                let ty = generics::name_elided_lifetimes(ty);
                !generics::free_lifetimes(&self.generics, [&ty].into_iter()).is_empty()
            }
            None => false,
        }
    }
}

/// The last name of the path that a pattern begins with, and whether there are more.
fn last_name_of_head(pattern: &Pat) -> Option<(&Ident, bool)> {
    let path = match pattern {
        Pat::Ident(PatIdent {
            ident,
            subpat: None,
            ..
        }) => return Some((ident, false)),
        Pat::Path(PatPath { path, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Struct(syn::PatStruct { path, .. }) => path,
        _ => return None,
    };
    Some((&path.segments.last()?.ident, path.segments.len() > 1))
}

fn is_irrefutable(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) => true,
        Pat::Ident(PatIdent {
            ident,
            subpat: None,
            ..
        }) => is_binding(ident),
        _ => false,
    }
}

/// The variant or constant that a pattern begins with, as a pattern for all of its values, and whether
/// that is the same pattern. A name inside it may be a constant, so only `_` and `..` are sure to match.
fn outer_path(pattern: &Pat) -> Option<(TokenStream, bool)> {
    let is_wild = |pattern: &Pat| matches!(pattern, Pat::Wild(_) | Pat::Rest(_));
    match pattern {
        Pat::Path(path) => Some((path.to_token_stream(), true)),
        Pat::Ident(PatIdent {
            ident,
            by_ref: None,
            mutability: None,
            ..
        }) if !is_binding(ident) => Some((as_path(ident), true)),
        Pat::TupleStruct(syn::PatTupleStruct {
            path,
            qself: None,
            elems,
            ..
        }) => Some((quote!(#path(..)), elems.iter().all(is_wild))),
        Pat::Struct(syn::PatStruct {
            path,
            qself: None,
            fields,
            ..
        }) => Some((
            quote!(#path { .. }),
            fields.iter().all(|field| is_wild(&field.pat)),
        )),
        _ => None,
    }
}

/// Also false if the pattern has the wrong shape, so that it is emitted and rustc reports that.
fn takes_any_payload(pattern: &Pat, fields: &Fields) -> bool {
    let fits = |elements: &Punctuated<Pat, Token![,]>| {
        let rests = elements
            .iter()
            .filter(|element| matches!(element, Pat::Rest(_)))
            .count();
        let taken = elements
            .iter()
            .filter(|element| is_irrefutable(element))
            .count();
        taken + rests == elements.len() && (rests, taken) == (0, fields.len())
            || taken + 1 == elements.len() && rests == 1 && taken <= fields.len()
    };
    match (pattern, fields) {
        (Pat::Path(_), Fields::Unit) => true,
        (Pat::TupleStruct(tuple), Fields::Unnamed(_)) => fits(&tuple.elems),
        (Pat::Struct(record), _) => {
            let exists = |member: &Member| fields.members().any(|field| field == *member);
            record
                .fields
                .iter()
                .all(|field| exists(&field.member) && is_irrefutable(&field.pat))
                && (record.rest.is_some() || record.fields.len() == fields.len())
        }
        _ => false,
    }
}
