//! Writes text so that a Mermaid diagram shows it as it is. Depend on `statechart-runtime`.
//!
//! The compiler draws machines and the runtime draws Lua scripts, and neither can link the other.

#![forbid(unsafe_code)]

/// The label of a state or an arrow that shows `lines`.
///
/// It may end in `direction`, so the diagram's next line must not start with `TB`, `BT`, `LR` or `RL`.
pub fn label(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines = Vec::from_iter(lines.into_iter().map(|line| escape(line.as_ref())));
    match lines.join("<br>") {
        // Mermaid's grammar has no empty string.
        text if text.is_empty() => "#32;".to_owned(),
        text => text,
    }
}

/// A label passes through Mermaid's grammar, Markdown and HTML, so whatever is not known to be
/// harmless in all three is written as an entity.
fn escape(line: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let is_harmless = match c {
            // `direction LR` is a statement wherever it stands.
            _ if c.is_whitespace() => {
                at > 0 && c == ' ' && !before.to_ascii_lowercase().ends_with("direction")
            }
            // Inside a word, `_` starts no emphasis.
            '_' => {
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
            }
            // `1.` and `1)` start a list, and `www.` a link.
            '.' | ')' => !before.chars().all(|c| c.is_ascii_digit()) && !before.ends_with("www"),
            // At the start of a line, these make a list or a heading.
            '+' | '-' | '=' => at > 0,
            '(' | ',' | '!' | '?' | '/' | '\'' => true,
            _ => !c.is_ascii_punctuation() && !c.is_control(),
        };
        if is_harmless {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
    }
    escaped
}
