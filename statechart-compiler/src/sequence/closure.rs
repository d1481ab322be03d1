//! `sequence!` as a value: the body as one `move` closure, whose captures are the fields. rustc
//! infers their types, and makes the closure `Clone` and `Send` when they are.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Expr, Stmt, Token};

use super::build::{Form, Kind, build};
use super::emit::{Emitter, allowances};
use super::graph::{Local, ROOT, Wait, WaitKind};
use super::header::{Header, USAGE, is_word};
use super::hidden;
use crate::errors::Errors;

pub(super) struct Closure {
    carry_time: bool,
    moved: Vec<Ident>,
    header: Header,
    body: Vec<Stmt>,
}

pub(super) fn parse(input: ParseStream) -> syn::Result<Closure> {
    let mut attributes = input.call(Attribute::parse_outer)?;
    let mut moved: Vec<Ident> = Vec::new();
    if input.peek(Token![move]) && input.peek2(syn::token::Paren) {
        input.parse::<Token![move]>()?;
        let names;
        syn::parenthesized!(names in input);
        for name in Punctuated::<Ident, Token![,]>::parse_terminated(&names)? {
            if moved.contains(&name) {
                let message = format!("`{name}` is already in this list; remove one");
                return Err(syn::Error::new(name.span(), message));
            }
            moved.push(name);
        }
    }
    let mut expression = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    while let Expr::Group(group) = expression {
        expression = *group.expr;
    }
    let Expr::Closure(closure) = expression else {
        return Err(syn::Error::new_spanned(expression, USAGE));
    };
    attributes.extend(closure.attrs);
    if let Some(other) = attributes.iter().find(|it| !is_word(it, "carry_time")) {
        let message = "the only attribute of a sequence without a name is `#[carry_time]`";
        return Err(syn::Error::new_spanned(other, message));
    }
    let bar = closure.inputs_begin.span;
    if closure.asyncness.is_some() || closure.constness.is_some() || closure.lifetimes.is_some() {
        return Err(syn::Error::new(bar, USAGE));
    }
    let header = Header::new(bar, closure.inputs.into_iter().collect(), closure.output)?;
    if let Some(clash) = moved.iter().find(|&name| *name == header.context) {
        let message = "the context is lent to each update, and cannot be moved in; remove it";
        return Err(syn::Error::new(clash.span(), message));
    }
    let body = match *closure.body {
        Expr::Block(block) if block.label.is_none() => block.block.stmts,
        // Printing adds the parentheses that an expression may need to be one statement.
        other => Block::parse_within.parse2(Stmt::Expr(other, None).into_token_stream())?,
    };
    Ok(Closure {
        carry_time: !attributes.is_empty(),
        moved,
        header,
        body,
    })
}

impl Closure {
    pub fn expand(self, runtime: &TokenStream, options: &crate::Options) -> TokenStream {
        let Self {
            carry_time,
            moved,
            header,
            body,
        } = self;
        let host = header.host(runtime, options);
        let parameters: Vec<_> = moved
            .iter()
            .map(|it| Local::new(it.clone(), true))
            .collect();
        let form = Form {
            kind: Kind::Closure,
            host: &host,
            parameters: &parameters,
            result: header.result.as_ref(),
        };
        let mut errors = Errors::default();
        let graph = build(body, form, &mut errors);

        let support = host.support();
        let mut emitter = Emitter::new(&graph, form);
        let (advance, cancel) = (emitter.advance(), emitter.cancel());
        // The runtime cancels a body that has panicked, and so ended.
        let drop_all = emitter.fields.drop_all();
        let serve = header.serve(&support, &advance, &quote!(#cancel #drop_all));
        let time_left = emitter.deadline(ROOT);
        let is_timed = |wait: &Wait| {
            matches!(
                wait.kind,
                WaitKind::Time | WaitKind::Over | WaitKind::Run(_)
            )
        };
        let mut waits = (0..graph.points.len()).filter_map(|point| graph.wait_at(point));
        let waits = match carry_time || waits.any(is_timed) {
            true => quote!(#support::TimedWaits),
            false => quote!(()),
        };
        let registers = emitter.fields.registers(&support).map(|field| {
            let super::stored::StoredField { name, ty, start } = field;
            quote!(let mut #name: #ty = #start;)
        });
        let kept = emitter
            .fields
            .kept()
            .map(|(id, field)| match moved.get(id) {
                Some(name) => quote!(let mut #field = ::core::option::Option::Some(#name);),
                None => quote!(let mut #field = ::core::option::Option::None;),
            });
        let Header {
            context,
            context_type,
            ..
        } = &header;
        let result_type = header.result_type();
        let items = &graph.items;
        let allowances = allowances();
        let [call, deadline, sequence, step] = ["call", "deadline", "sequence", "step"].map(hidden);
        // Inlining gives `update` and `cancel` each its own half of the closure.
        quote!({
            #errors
            #allowances
            let #sequence = {
                #(#registers)*
                #(#kept)*
                #support::ClosureSequence::<_, #waits, #carry_time>::new(
                    #[inline(always)]
                    move |#context: &mut (#context_type), #call: #support::Call, #deadline: &mut #support::Nanos| -> #support::Resumed<#result_type> {
                        #items
                        let #step = { #serve };
                        if let #support::Resumed::Running = #step { *#deadline = #time_left; }
                        #step
                    }
                )
            };
            #support::ClosureSequence::checked(#sequence)
        })
    }
}
