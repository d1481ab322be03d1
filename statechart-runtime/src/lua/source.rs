//! From a file to the text that both Lua and the parser read.

use std::path::Path;
use std::string::String;
use std::{format, fs};

use super::ScriptError;

pub(super) fn read(path: &Path) -> Result<String, ScriptError> {
    let bytes = fs::read(path).map_err(|error| {
        ScriptError::new(path, None, format!("cannot read the script: {error}"))
    })?;
    let refuse = |at: usize, cause: &str| {
        let line = bytes[..at].split(|&byte| byte == b'\n').count();
        ScriptError::new(path, Some(line), format!("{cause}; save it as UTF-8"))
    };
    let text = str::from_utf8(&bytes)
        .map_err(|error| refuse(error.valid_up_to(), "the script is not UTF-8 text"))?;
    // ASCII saved as UTF-16 is valid UTF-8, with a zero in every other byte.
    if let Some(zero) = text.find('\0') {
        return Err(refuse(zero, "the script holds a zero byte, as UTF-16 does"));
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
