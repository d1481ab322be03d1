//! The page as one HTML text, with its styles and scripts inside it.

use std::io::{self, Write};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::batch::Feed;
use crate::drawing::{self, with_texts};

const MODULES: &[(&str, &str)] = with_texts!(
    "address.js",
    "banner.js",
    "batch.js",
    "causes.js",
    "details.js",
    "listing.js",
    "main.js",
    "run.js",
    "session.js",
    "sheets.js",
    "sidebar.js",
    "steps.js",
    "timeline.js",
    "virtual-list.js",
    "wording.js"
);
const PLACE_OF_RUN: &str = "<!-- the batches, or the key -->";

fn empty() -> String {
    drawing::page(include_str!("page.html"), include_str!("page.css"), MODULES)
}

/// It asks the server for the batches. With the user's `key` it finds the next run on its port.
pub fn served(key: &str) -> String {
    let key = format!(r#"<script type="text/plain" id="key">{key}</script>"#);
    empty().replace(PLACE_OF_RUN, &key)
}

pub fn export(feed: &Feed, file: &mut impl Write) -> io::Result<()> {
    let page = empty();
    let (before, after) = (page.split_once(PLACE_OF_RUN)).expect("the page has a place for them");
    file.write_all(before.as_bytes())?;
    for batch in feed.since(0, Duration::ZERO) {
        let text = BASE64_STANDARD.encode(batch);
        writeln!(
            file,
            r#"<script type="text/plain" class="batch">{text}</script>"#
        )?;
    }
    file.write_all(after.as_bytes())
}
