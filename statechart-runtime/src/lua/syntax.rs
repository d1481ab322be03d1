//! What a script says, read without running it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

use full_moon::ast::{self, BinOp, Expression, FunctionArgs, Index, Prefix, Suffix, Var};
use full_moon::node::Node;
use full_moon::tokenizer::{Token, TokenReference, TokenType};
use full_moon::visitors::Visitor;
use mlua::Lua;

#[derive(Default)]
pub(super) struct Syntax {
    pub requests: Vec<Request>,
    pub functions: Vec<Function>,
    /// Lines that call `x.change_state(name)` or `x.change_to_previous()`, with no object.
    pub missing_colons: Vec<(usize, &'static str)>,
    /// The locals that are given a table.
    pub local_tables: BTreeSet<String>,
    /// The lines on which each variable is assigned.
    assignments: BTreeMap<String, Vec<usize>>,
    /// The text of each `-- state:` comment, by line.
    labels: BTreeMap<usize, String>,
    /// The dotted name of the function or table that starts at each byte.
    names: BTreeMap<usize, String>,
    /// Every use of a dotted name, by byte.
    mentions: Vec<(usize, String)>,
    /// The bytes and the condition of each arm of each `if`, outermost first.
    arms: Vec<(Range<usize>, String)>,
}

/// A call that asks for a transition.
pub(super) struct Request {
    pub target: Target,
    pub line: usize,
    pub byte: usize,
}

pub(super) enum Target {
    Named(String),
    Previous,
    Computed,
}

pub(super) struct Function {
    /// Such as `helper` or `Turn.Enter`.
    pub name: Option<String>,
    pub bytes: Range<usize>,
    pub first_line: usize,
    pub last_line: usize,
    /// Declared with `:` and with parameters besides `self`.
    pub takes_self_first: bool,
}

impl Syntax {
    pub fn line_of(&self, variable: &str) -> Option<usize> {
        self.assignments.get(variable)?.first().copied()
    }

    pub fn label_of(&self, variable: &str) -> Option<&str> {
        let lines = self.assignments.get(variable)?;
        lines
            .iter()
            .find_map(|line| self.labels.get(line))
            .map(String::as_str)
    }

    /// Whether the variable has a state's label, or is a literal target.
    pub fn names_as_state(&self, name: &str) -> bool {
        let is_target = |it: &Request| matches!(&it.target, Target::Named(to) if to == name);
        self.label_of(name).is_some() || self.requests.iter().any(is_target)
    }

    /// The requests in `function` and in the functions that it names, however indirectly.
    pub fn requests_from<'a>(&'a self, function: &'a Function) -> Vec<&'a Request> {
        let mut reached = vec![&function.bytes];
        let mut next = 0;
        while let Some(&bytes) = reached.get(next) {
            next += 1;
            let is_inside = |(byte, _): &&(usize, String)| bytes.contains(byte);
            for (_, name) in self.mentions.iter().filter(is_inside) {
                let is_named = |function: &&Function| function.name.as_ref() == Some(name);
                for callee in self.functions.iter().filter(is_named) {
                    if !reached.contains(&&callee.bytes) {
                        reached.push(&callee.bytes);
                    }
                }
            }
        }
        let is_reached = |r: &&Request| reached.iter().any(|bytes| bytes.contains(&r.byte));
        self.requests.iter().filter(is_reached).collect()
    }

    /// The conditions of the `if` arms around `request`, outermost first.
    pub fn conditions(&self, request: &Request) -> Vec<&str> {
        let around = self
            .arms
            .iter()
            .filter(|(bytes, _)| bytes.contains(&request.byte));
        around.map(|(_, condition)| condition.as_str()).collect()
    }

    fn note_name(&mut self, value: &Expression, name: String) {
        match value {
            Expression::Function(function) => {
                self.names.insert(bytes(function.body()).start, name);
            }
            Expression::TableConstructor(table) => {
                for field in table.fields() {
                    let (key, value) = match field {
                        ast::Field::NameKey { key, value, .. } => (Some(word(key)), value),
                        ast::Field::ExpressionKey { key, value, .. } => (literal(key), value),
                        _ => continue,
                    };
                    if let Some(key) = key {
                        self.note_name(value, format!("{name}.{key}"));
                    }
                }
            }
            _ => {}
        }
    }

    fn note_function(&mut self, first_line: usize, body: &ast::FunctionBody, is_method: bool) {
        self.functions.push(Function {
            name: self.names.remove(&bytes(body).start),
            bytes: bytes(body),
            first_line,
            last_line: line(body.end_token()),
            takes_self_first: is_method && !body.parameters().is_empty(),
        });
    }

    /// Reads a chain such as `a.b:c(x).d(y)`.
    fn note_chain<'a>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) {
        let suffixes: Vec<&Suffix> = suffixes.collect();
        let (name, _) = dotted_name(prefix, suffixes.iter().copied());
        self.mentions.push((bytes(prefix).start, name));

        let mut field = None;
        for suffix in suffixes {
            match (suffix, field.take()) {
                (Suffix::Call(ast::Call::MethodCall(call)), _) => {
                    self.note_call(&word(call.name()), call.args(), 0);
                }
                (Suffix::Call(ast::Call::AnonymousCall(args)), Some(field)) => {
                    self.note_call(&word(field), args, 1);
                }
                (Suffix::Index(Index::Dot { name, .. }), _) => field = Some(name),
                _ => {}
            }
        }
    }

    /// Notes a call of `change_state` or `change_to_previous`. `skip` is 1 where the object is
    /// written as the first argument.
    fn note_call(&mut self, method: &str, args: &FunctionArgs, skip: usize) {
        let (method, needed) = match method {
            "change_state" => ("change_state", 1),
            "change_to_previous" => ("change_to_previous", 0),
            _ => return,
        };
        let bare;
        let values: Vec<&Expression> = match args {
            FunctionArgs::Parentheses { arguments, .. } => arguments.iter().collect(),
            FunctionArgs::String(text) => {
                bare = Expression::String(text.clone());
                vec![&bare]
            }
            _ => return,
        };
        if skip == 1 && values.len() == needed {
            self.missing_colons.push((line(args), method));
        } else if needed == 0 {
            self.note_request(Target::Previous, args);
        } else if let Some(target) = values.get(skip) {
            self.note_targets(target);
        }
    }

    /// Follows `ready and "Go" or "Wait"` to the values that it can have.
    fn note_targets(&mut self, value: &Expression) {
        match value {
            Expression::Parentheses { expression, .. } => self.note_targets(expression),
            Expression::BinaryOperator {
                binop: BinOp::And(_),
                rhs,
                ..
            } => self.note_targets(rhs),
            Expression::BinaryOperator {
                binop: BinOp::Or(_),
                lhs,
                rhs,
            } => {
                self.note_targets(lhs);
                self.note_targets(rhs);
            }
            _ => self.note_request(
                literal(value).map_or(Target::Computed, Target::Named),
                value,
            ),
        }
    }

    fn note_request(&mut self, target: Target, at: &impl Node) {
        self.requests.push(Request {
            target,
            line: line(at),
            byte: bytes(at).start,
        });
    }
}

impl Visitor for Syntax {
    fn visit_assignment(&mut self, assignment: &ast::Assignment) {
        for (variable, value) in assignment.variables().iter().zip(assignment.expressions()) {
            let name = match variable {
                Var::Name(name) => word(name),
                Var::Expression(chain) => match dotted_name(chain.prefix(), chain.suffixes()) {
                    (name, true) => name,
                    (_, false) => continue,
                },
                _ => continue,
            };
            self.assignments
                .entry(name.clone())
                .or_default()
                .push(line(variable));
            self.note_name(value, name);
        }
    }

    fn visit_local_assignment(&mut self, assignment: &ast::LocalAssignment) {
        for (name, value) in assignment.names().iter().zip(assignment.expressions()) {
            if matches!(value, Expression::TableConstructor(_)) {
                self.local_tables.insert(word(name));
            }
            self.note_name(value, word(name));
        }
    }

    fn visit_function_declaration(&mut self, function: &ast::FunctionDeclaration) {
        let (name, body) = (function.name(), function.body());
        let parts = Vec::from_iter(name.names().iter().chain(name.method_name()).map(word));
        self.names.insert(bytes(body).start, parts.join("."));
        let is_method = name.method_name().is_some();
        self.note_function(line(function.function_token()), body, is_method);
    }

    // For the next two forms Lua records the line of the parameters as the function's first.
    fn visit_local_function(&mut self, function: &ast::LocalFunction) {
        let body = function.body();
        self.names.insert(bytes(body).start, word(function.name()));
        self.note_function(line(body), body, false);
    }

    fn visit_anonymous_function(&mut self, function: &ast::AnonymousFunction) {
        self.note_function(line(function.body()), function.body(), false);
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.note_chain(call.prefix(), call.suffixes());
    }

    fn visit_expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Var(Var::Name(name)) => self.mentions.push((bytes(name).start, word(name))),
            Expression::Var(Var::Expression(chain)) => {
                self.note_chain(chain.prefix(), chain.suffixes())
            }
            _ => {}
        }
    }

    fn visit_if(&mut self, branch: &ast::If) {
        let mut starts = vec![(bytes(branch.then_token()).end, one_line(branch.condition()))];
        for arm in branch.else_if().into_iter().flatten() {
            starts.push((bytes(arm.then_token()).end, one_line(arm.condition())));
        }
        starts.extend(
            branch
                .else_token()
                .map(|token| (bytes(token).end, "else".into())),
        );
        let mut end = bytes(branch.end_token()).start;
        for (start, condition) in starts.into_iter().rev() {
            self.arms.push((start..end, condition));
            end = start;
        }
    }

    fn visit_single_line_comment(&mut self, token: &Token) {
        if let TokenType::SingleLineComment { comment } = token.token_type()
            && let Some(label) = comment.trim_start().strip_prefix("state:")
            && !label.trim().is_empty()
        {
            self.labels
                .insert(token.start_position().line(), label.trim().into());
        }
    }
}

/// The name that a chain starts with, such as `a.b.c` for `a["b"]:c(x).d`, and whether that is all
/// of the chain.
fn dotted_name<'a>(prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) -> (String, bool) {
    let Prefix::Name(first) = prefix else {
        return (String::new(), false);
    };
    let mut parts = vec![word(first)];
    let mut is_whole = true;
    for suffix in suffixes {
        let (part, goes_on) = match suffix {
            Suffix::Index(Index::Dot { name, .. }) => (Some(word(name)), true),
            Suffix::Index(Index::Brackets { expression, .. }) => (literal(expression), true),
            Suffix::Call(ast::Call::MethodCall(call)) => (Some(word(call.name())), false),
            _ => (None, false),
        };
        is_whole = goes_on && part.is_some();
        parts.extend(part);
        if !is_whole {
            break;
        }
    }
    (parts[usize::from(parts[0] == "_G")..].join("."), is_whole)
}

/// The value of a string literal.
fn literal(expression: &Expression) -> Option<String> {
    let Expression::String(token) = expression else {
        return None;
    };
    match token.token_type() {
        TokenType::StringLiteral { literal, .. } if !literal.contains(['\\', '\n']) => {
            Some(literal.to_string())
        }
        // The parser leaves escapes as they are written.
        _ => Lua::new()
            .load(format!("return {}", word(token)))
            .eval()
            .ok(),
    }
}

/// An expression as written, without comments or line breaks.
fn one_line(expression: &Expression) -> String {
    let mut tokens: Vec<&TokenReference> = expression.tokens().collect();
    tokens.sort_by_key(|token| bytes(token).start);
    let mut text = String::new();
    let mut end = None;
    for token in tokens {
        if end.is_some_and(|end| end < bytes(token).start) {
            text.push(' ');
        }
        text += &word(token);
        end = Some(bytes(token).end);
    }
    text
}

fn word(token: &TokenReference) -> String {
    token.token().to_string()
}

fn line(node: &impl Node) -> usize {
    node.start_position().unwrap_or_default().line()
}

fn bytes(node: &impl Node) -> Range<usize> {
    let (start, end) = node.range().unwrap_or_default();
    start.bytes()..end.bytes()
}
