//! The same tokens, with other white space and more comments.

use fastrand::Rng;

use crate::tokens;

const BLANKS: [&str; 8] = [" ", " ", "   ", "\t", "\n", "\n      ", " \n\t", "\n\n\n  "];

/// One gap in `comment_rarity` gets a comment, or none if that is 0.
pub fn scramble(text: &str, seed: u64, comment_rarity: u32) -> String {
    // Each text has its own numbers, so that a new machine does not change the others.
    let rng = &mut Rng::with_seed(seed << 32 | text.len() as u64);
    let is_mark = |word: &str| word.len() == 1 && "+-*/%^!&|<>=.:#$'?@".contains(word);
    let mut scrambled = String::new();
    let mut last = 0..0;
    for extent in tokens::extents(text) {
        let gap = &text[last.end..extent.start];
        let before = &text[last];
        let word = &text[extent.clone()];
        // `0.` would be a number, where `pair.0.len()` has a field.
        let is_field =
            before == "." && scrambled[..scrambled.len() - 1].ends_with(char::is_numeric);
        let is_one_token =
            is_field || matches!(before, "$" | "'") || is_mark(before) && is_mark(word);
        if !gap.trim().is_empty() || before.starts_with("//") {
            scrambled += gap;
        } else if !gap.is_empty() || !is_one_token && rng.u8(..4) == 0 {
            scrambled += BLANKS[rng.usize(..BLANKS.len())];
            if comment_rarity > 0 && rng.u32(..comment_rarity) == 0 {
                scrambled += &comment(rng);
            }
        }
        scrambled += word;
        last = extent;
    }
    scrambled + &text[last.end..]
}

fn comment(rng: &mut Rng) -> String {
    let number = rng.u16(..);
    match rng.u8(..6) {
        0 | 1 => format!("// note {number}, with }} and \" \n"),
        2 => format!("// note {number}\n  // and more\n\n"),
        3 => format!("/* note {number} */ "),
        4 => format!("/* note /* {number} */ é */\n"),
        _ => format!("/* note\n {number} */ "),
    }
}
