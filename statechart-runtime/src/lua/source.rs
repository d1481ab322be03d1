//! From a file to the text that both Lua and the parser read.

use std::path::Path;
use std::string::String;
use std::{format, fs};

use super::ScriptError;

pub(super) fn read(path: &Path) -> Result<String, ScriptError> {
    let bytes = fs::read(path).map_err(|error| {
        ScriptError::new(path, None, format!("cannot read the script: {error}"))
    })?;
    let not_utf8 = |before: &[u8]| {
        let line = before.split(|&byte| byte == b'\n').count();
        ScriptError::new(
            path,
            Some(line),
            "the script is not UTF-8 text; save it as UTF-8",
        )
    };
    let text = str::from_utf8(&bytes).map_err(|error| not_utf8(&bytes[..error.valid_up_to()]))?;
    // ASCII saved as UTF-16 is valid UTF-8, with a zero in every other byte.
    if let Some(zero) = text.find('\0') {
        return Err(not_utf8(&bytes[..zero]));
    }

    // Lua takes all three line ends as one, in strings too; the parser counts only `\n`.
    let mut text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    // The `lua` program skips a `#!` line, but loading from memory does not.
    if text.starts_with('#') {
        text.insert_str(0, "--");
    }
    Ok(text)
}
