//! The page as one HTML text, with its styles and scripts inside it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, json};

use super::batch::Feed;
use crate::drawing;

macro_rules! with_texts {
    ($($file:literal),*) => { &[$(($file, include_str!($file))),*] };
}

const MODULES: &[(&str, &str)] = with_texts!(
    "batch.js",
    "causes.js",
    "details.js",
    "dom.js",
    "listing.js",
    "main.js",
    "run.js",
    "session.js",
    "sheets.js",
    "sidebar.js",
    "steps.js",
    "timeline.js",
    "viewport.js",
    "virtual-list.js",
    "wording.js"
);

/// A page without batches asks the server for them.
pub fn served() -> String {
    // An import map lets modules import each other within one file.
    let mut imports = Map::new();
    for (name, text) in MODULES {
        let url = format!(
            "data:text/javascript;base64,{}",
            BASE64_STANDARD.encode(text)
        );
        imports.insert(format!("#{name}"), url.into());
    }
    let head = format!(
        "<style>\n{}{}</style>\n<script type=\"importmap\">{}</script>",
        drawing::STYLE,
        include_str!("page.css"),
        json!({ "imports": imports })
    );
    include_str!("page.html").replace("<!-- styles and modules -->", &head)
}

pub fn export(feed: &Feed, path: &Path) -> io::Result<()> {
    let page = served();
    let (before, after) =
        (page.split_once("<!-- batches -->")).expect("the page has a place for them");
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(before.as_bytes())?;
    for batch in feed.since(0, Duration::ZERO) {
        let text = BASE64_STANDARD.encode(batch);
        writeln!(
            file,
            r#"<script type="text/plain" class="batch">{text}</script>"#
        )?;
    }
    file.write_all(after.as_bytes())?;
    file.flush()
}
