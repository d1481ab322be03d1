//! Parses valid Lua 5.4, also where the parser alone would refuse it.

use std::path::Path;
use std::string::String;
use std::{format, panic, thread};

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};
use full_moon::visitors::Visitor;

use super::ScriptError;
use super::syntax::Syntax;

/// The parser recurses with large frames, and Lua accepts 200 levels of nesting.
const STACK: usize = 64 << 20;

/// Reads `text`, which Lua has compiled without an error.
pub(super) fn read(path: &Path, text: &str) -> Result<Syntax, ScriptError> {
    let parse = || {
        let ast =
            full_moon::parse_fallible(&rewrite_for_parser(text), LuaVersion::lua54()).into_result();
        let ast = ast.map_err(|errors| {
            let (line, cause) = (errors[0].range().0.line(), errors[0].error_message());
            let message = format!("the checks cannot read this ({cause}); write it another way");
            ScriptError::new(path, Some(line), message)
        })?;
        let mut syntax = Syntax::default();
        syntax.visit_ast(&ast);
        Ok(syntax)
    };
    thread::scope(|scope| {
        let parser = thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, parse);
        parser
            .map_err(|e| ScriptError::new(path, None, format!("cannot start the parser: {e}")))?
            .join()
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Overwrites what Lua allows and the parser does not: form feeds and vertical tabs, empty
/// statements, and a `break` with statements after it. Everything keeps its position.
fn rewrite_for_parser(text: &str) -> String {
    let mut text = text.replace(['\x0b', '\x0c'], " ");
    let LexerResult::Ok(tokens) = Lexer::new(&text, LuaVersion::lua54()).collect() else {
        return text;
    };
    let (mut follows_statement, mut in_signature) = (false, false);
    for token in tokens
        .iter()
        .filter(|token| !token.token_type().is_trivia())
    {
        let bytes = token.start_position().bytes()..token.end_position().bytes();
        let TokenType::Symbol { symbol } = token.token_type() else {
            follows_statement = true;
            continue;
        };
        let ends_signature = in_signature && *symbol == Symbol::RightParen;
        match symbol {
            Symbol::Semicolon if !follows_statement => text.replace_range(bytes, " "),
            Symbol::Break => text.replace_range(bytes, "_=nil"),
            Symbol::Function => in_signature = true,
            Symbol::RightParen => in_signature = false,
            _ => {}
        }
        follows_statement = !ends_signature
            && !matches!(
                symbol,
                Symbol::Semicolon | Symbol::Do | Symbol::Then | Symbol::Else | Symbol::Repeat
            );
    }
    text
}
