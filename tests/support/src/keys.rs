//! A context of words, by which a test tells guards to hold and blocks to fail.

use crate::log;

#[derive(Debug, PartialEq)]
pub struct Broken(pub &'static str);

/// Whether `word` is among the `keys`.
pub fn has(keys: &str, word: &str) -> bool {
    keys.split(' ').any(|key| key == word)
}

/// Logs `part`, or fails if it is among the `keys`.
pub fn work(keys: &str, part: &'static str) -> Result<bool, Broken> {
    if has(keys, part) {
        return Err(Broken(part));
    }
    log(part);
    Ok(true)
}
