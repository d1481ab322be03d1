//! What a trace keeps of a machine's source, so that a tool can tell whether a line was edited since.

use super::Place;

const DIGITS: usize = 4;

/// Of consecutive lines of one file.
#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Deserialize, serde::Serialize))]
pub struct Digests {
    #[cfg_attr(feature = "json", serde(flatten))]
    pub first: Place,
    digests: String,
}

impl Digests {
    /// `text` is the whole file.
    pub fn new(text: &str, first: Place, last: u32) -> Self {
        let lines = (1..=last)
            .zip(text.lines())
            .filter(|(number, _)| *number >= first.line);
        Self {
            digests: lines.map(|(_, line)| digest(line)).collect(),
            first,
        }
    }

    /// `None` if there is no digest of that line.
    pub fn matches(&self, number: u32, line: &str) -> Option<bool> {
        let index = number.checked_sub(self.first.line)? as usize;
        Some(self.digests.as_bytes().chunks(DIGITS).nth(index)? == digest(line).as_bytes())
    }
}

/// FNV-1a, folded to 16 bits.
fn digest(line: &str) -> String {
    let bytes = line.trim_start_matches('\u{feff}').trim().bytes();
    let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("{:0DIGITS$x}", (hash >> 16) ^ (hash & 0xffff))
}
