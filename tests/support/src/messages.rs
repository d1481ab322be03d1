//! What rustc says of programs that must not compile.

use std::path::Path;
use std::{env, fs};

use crate::programs::temporary_source;
use crate::rustc::{compile, programs_folder, shown};

const SUMMARIES: [&str; 3] = [
    "error: aborting due to",
    "For more information about",
    "Some errors have detailed explanations",
];

/// Checks that each `.rs` file in `folder` is refused in the words of the `.stderr` file beside it.
/// `MESSAGES=overwrite` writes those files.
#[track_caller]
pub fn assert_messages(folder: &str) {
    let mut sources = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
    sources.retain(|path| path.extension().is_some_and(|it| it == "rs"));
    assert!(!sources.is_empty(), "{folder} has no case");
    let mut differences = String::new();
    for source in sources {
        let (found, snapshot) = (messages(&source), source.with_extension("stderr"));
        let expected = fs::read_to_string(&snapshot).unwrap_or_default();
        let Some(difference) = difference(&expected, &found) else {
            continue;
        };
        if env::var("MESSAGES").is_ok_and(|mode| mode == "overwrite") {
            fs::write(snapshot, found).unwrap();
        } else {
            differences += &format!("{}\n{difference}\n", snapshot.display());
        }
    }
    assert!(
        differences.is_empty(),
        "{differences}`MESSAGES=overwrite` accepts these"
    );
}

/// The messages for `program`, which must not compile. They call its file `$FILE`.
#[track_caller]
pub fn refusal(name: &str, program: &str) -> String {
    let source = temporary_source(name, program);
    messages(&source).replace(source.to_str().unwrap(), "$FILE")
}

#[track_caller]
fn messages(source: &Path) -> String {
    let output = compile(source, &programs_folder().join(source.file_stem().unwrap()));
    assert!(!output.status.success(), "{} compiles", source.display());
    without_incidentals(&shown(&output), source)
}

/// Leaves out the summaries, the toolchain's folder, and the line numbers of other files than `source`.
fn without_incidentals(messages: &str, source: &Path) -> String {
    let mut kept = String::new();
    let mut is_in_other_file = false;
    for line in messages.lines() {
        let text = line.trim_start();
        if let Some(place) = text.strip_prefix("--> ").or(text.strip_prefix("::: ")) {
            let file = place.rsplitn(3, ':').last().unwrap();
            is_in_other_file = Path::new(file) != source;
            kept += &match file.split_once("/library/") {
                _ if !is_in_other_file => line.into(),
                Some((_, in_library)) => line.replace(place, &format!("$RUST/{in_library}")),
                None => line.replace(place, file),
            };
        } else if SUMMARIES.iter().any(|summary| line.starts_with(summary)) {
            continue;
        } else if is_in_other_file && text.starts_with(|c: char| "0123456789|.".contains(c)) {
            let code = text.trim_start_matches(|c: char| c.is_ascii_digit());
            kept += &(" ".repeat(line.len() - code.len()) + code);
        } else {
            is_in_other_file = false;
            kept += line.trim_end();
        }
        kept.push('\n');
    }
    kept.trim_end().to_owned() + "\n"
}

/// Indentation does not count, since it follows the line numbers of other files.
fn difference(expected: &str, found: &str) -> Option<String> {
    let [expected, found] = [expected, found].map(|text| {
        let lines = text
            .lines()
            .map(|line| line.trim_start_matches([' ', '.']).to_owned() + "\n");
        lines.collect::<String>()
    });
    let difference = similar::TextDiff::from_lines(&expected, &found);
    (expected != found).then(|| difference.unified_diff().to_string())
}
