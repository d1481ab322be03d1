//! How each datum is saved: what serde's attributes say of it, and what it becomes in a save from before it.
//!
//! A mistake in an attribute is reported by serde's derive, which the data struct then has.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprPath, LitStr, Meta, Token, WherePredicate};

use crate::machine::chart::{Chart, Code, Datum, StateId};
use crate::machine::derives;
use crate::saving::{arguments, string_value};

/// A data struct with more fields gets serde's derive, which has no limit on them.
const MAX_FIELDS: usize = 32;

pub(crate) struct SavedDatum {
    /// The first is the one that is written.
    pub names: Vec<String>,
    /// Whether its attributes explain why a save may lack it.
    pub may_be_missing: bool,
    pub fallback: Fallback,
    pub is_written: bool,
    pub is_read: bool,
    /// A function that says when it is not written.
    pub skip_if: Option<ExprPath>,
    /// The functions that write and read it in place of its type's traits.
    pub with: [Option<TokenStream>; 2],
    /// What saving and loading need of generic parameters.
    pub bounds: [Vec<TokenStream>; 2],
}

/// As the runtime's `Fallback`.
pub(crate) enum Fallback {
    /// With the function that gives it.
    Default(TokenStream),
    Let,
    None,
    Parameter,
}

pub(super) fn of(chart: &Chart, state: StateId) -> Vec<SavedDatum> {
    chart.states[state]
        .data
        .iter()
        .map(|datum| SavedDatum::new(chart, datum))
        .collect()
}

impl SavedDatum {
    fn new(chart: &Chart, datum: &Datum) -> Self {
        let written = datum
            .field
            .attributes
            .iter()
            .filter(|it| it.path().is_ident("serde"));
        let options = Vec::from_iter(written.flat_map(|it| arguments(&it.meta)).flatten());
        let named = |word: &'static str| options.iter().filter(move |it| it.path().is_ident(word));
        let has = |word| named(word).next().is_some();
        let path = |word| {
            named(word)
                .find_map(string_value)
                .and_then(|it| it.parse::<ExprPath>().ok())
        };
        // `word = ".."`, or one side of `word(serialize = "..", deserialize = "..")`.
        let sides = |word| {
            ["serialize", "deserialize"].map(|side| {
                let in_list = |it: &Meta| {
                    arguments(it)
                        .ok()?
                        .iter()
                        .find(|it| it.path().is_ident(side))
                        .and_then(string_value)
                };
                named(word).find_map(|it| string_value(it).or_else(|| in_list(it)))
            })
        };

        let own = datum.field.name.unraw().to_string();
        let mut names =
            Vec::from(sides("rename").map(|it| it.as_ref().map_or(own.clone(), LitStr::value)));
        names.dedup();
        names.extend(named("alias").filter_map(string_value).map(|it| it.value()));
        let is_read = !has("skip") && !has("skip_deserializing");
        let is_written = is_read && !has("skip_serializing");
        let has_default = has("default") || !is_read;
        let fallback = match &datum.value {
            _ if has_default => Fallback::Default(
                path("default").map_or(quote!(::core::default::Default::default), |it| quote!(#it)),
            ),
            Some(code) if is_written && is_constant(chart, code) => Fallback::Let,
            Some(_) => Fallback::None,
            None => Fallback::Parameter,
        };
        let with = [
            ("serialize_with", quote!(serialize)),
            ("deserialize_with", quote!(deserialize)),
        ]
        .map(|(word, function)| {
            path(word)
                .map(|it| quote!(#it))
                .or_else(|| path("with").map(|it| quote!(#it::#function)))
        });

        let ty = &datum.field.ty;
        // A bound on a type that holds the machine would depend on itself.
        let machine = chart.header.name.to_string();
        let needs_bound =
            is_generic(chart, ty) && !has_token(ty, &|it| it.to_string().starts_with(&machine));
        let inferred = [
            (is_written && with[0].is_none()).then(|| quote!(#ty: __snapshot::serde::Serialize)),
            (is_read && with[1].is_none())
                .then(|| quote!(#ty: __snapshot::serde::Deserialize<'__de>)),
        ];
        let mut given = sides("bound").into_iter();
        let mut bounds = inferred.map(|inferred| {
            given.next().flatten().map_or_else(
                || Vec::from_iter(inferred.filter(|_| needs_bound)),
                |it| predicates(&it),
            )
        });
        bounds[1].extend(
            (needs_bound && has_default && path("default").is_none())
                .then(|| quote!(#ty: ::core::default::Default)),
        );
        Self {
            names,
            may_be_missing: has("alias") || !is_written,
            fallback,
            is_written,
            is_read,
            // Without a default it is an `Option`, and a save must tell its `None` from a new datum.
            skip_if: path("skip_serializing_if").filter(|_| has_default),
            with,
            bounds,
        }
    }
}

fn predicates(text: &LitStr) -> Vec<TokenStream> {
    let text = LitStr::new(&text.value().replace("'de", "'__de"), text.span());
    let list = text.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated);
    list.into_iter()
        .flatten()
        .map(ToTokens::into_token_stream)
        .collect()
}

/// Only the derive reads serde's attributes, infers bounds and borrows from a save.
pub(super) fn needs_derive(chart: &Chart, state: StateId) -> bool {
    let data = &chart.states[state].data;
    let mut derived = chart.states[state].attributes.derives.iter();
    data.len() > MAX_FIELDS
        || !data.is_empty()
            && derived.any(|it| derives::filter(&it.meta, false, &mut derives::is_serde).is_some())
        || data.iter().any(|Datum { field, .. }| {
            field.attributes.iter().any(|it| !it.path().is_ident("doc"))
                || is_generic(chart, &field.ty)
        })
}

/// Whether a type names a lifetime, `Self` or a generic parameter.
fn is_generic(chart: &Chart, ty: &syn::Type) -> bool {
    let generics = &chart.header.generics;
    let parameters = || {
        generics
            .type_params()
            .map(|it| &it.ident)
            .chain(generics.const_params().map(|it| &it.ident))
    };
    has_token(ty, &|tree| match tree {
        TokenTree::Ident(name) => name == "Self" || parameters().any(|it| it == name),
        other => other.to_string() == "'",
    })
}

fn has_token(tokens: &dyn ToTokens, is_wanted: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens
        .to_token_stream()
        .into_iter()
        .any(|tree| match &tree {
            TokenTree::Group(group) => has_token(&group.stream(), is_wanted),
            tree => is_wanted(tree),
        })
}

/// Whether `code` holds only literals, constants, operators and constructors.
fn is_constant(chart: &Chart, code: &Code) -> bool {
    let header = &chart.header;
    let data = chart
        .ancestry(code.state)
        .flat_map(|state| &chart.states[state].data)
        .map(|datum| &datum.field);
    let mut variables = data
        .chain(&header.context)
        .chain(header.new.iter().flatten());
    !variables
        .any(|it| it.name.to_string().starts_with(char::is_uppercase) && code.mentions(&it.name))
        && syn::parse2(code.written.clone()).is_ok_and(|it| is_plain_value(&it))
}

fn is_plain_value(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) | Expr::Const(_) => true,
        Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase)),
        Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. }) => is_plain_value(expr),
        Expr::Binary(it) => is_plain_value(&it.left) && is_plain_value(&it.right),
        Expr::Range(it) => it.start.iter().chain(&it.end).all(|it| is_plain_value(it)),
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().all(is_plain_value)
        }
        Expr::Struct(it) => it
            .fields
            .iter()
            .map(|it| &it.expr)
            .chain(it.rest.as_deref())
            .all(is_plain_value),
        Expr::Call(it) => {
            (is_plain_value(&it.func) || is_standard_constructor(&it.func))
                && it.args.iter().all(is_plain_value)
        }
        Expr::Macro(it) => it.mac.path.is_ident("vec") && it.mac.tokens.is_empty(),
        _ => false,
    }
}

/// Any other type's `new` may do anything, such as draw an id.
fn is_standard_constructor(function: &Expr) -> bool {
    const TYPES: [&str; 9] = [
        "Box", "BTreeMap", "BTreeSet", "Duration", "HashMap", "HashSet", "String", "Vec",
        "VecDeque",
    ];
    let Expr::Path(function) = function else {
        return false;
    };
    let names = Vec::from_iter(function.path.segments.iter().map(|it| it.ident.to_string()));
    matches!(&names[..], [.., ty, name] if TYPES.contains(&ty.as_str()) && (name == "new" || name.starts_with("from")))
}
