//! The little JSON that a chart needs. Every user's build compiles this crate, so it takes no library for it.

use std::fmt::{Display, Write};

/// An object's members, without its braces.
#[derive(Default)]
pub struct Members(String);

impl Members {
    /// `value` displays as JSON.
    pub fn value(mut self, key: &str, value: impl Display) -> Self {
        let separator = if self.0.is_empty() { "" } else { "," };
        let _ = write!(self.0, "{separator}\"{key}\":{value}");
        self
    }

    pub fn optional(self, key: &str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.value(key, value),
            None => self,
        }
    }

    pub fn string(self, key: &str, value: &str) -> Self {
        self.value(key, string(value))
    }

    pub fn optional_string(self, key: &str, value: Option<&str>) -> Self {
        self.optional(key, value.map(string))
    }

    /// Leaves out an empty list.
    pub fn numbers(self, key: &str, numbers: &[usize]) -> Self {
        self.optional(key, (!numbers.is_empty()).then(|| list(numbers)))
    }

    pub fn object(self) -> String {
        format!("{{{}}}", self.0)
    }

    pub fn text(self) -> String {
        self.0
    }
}

pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    format!("[{}]", items.join(","))
}

fn string(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        ..' ' => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
