//! Every machine and named sequence in the repository, as written and scrambled.

use std::fs;
use std::path::Path;

use similar::TextDiff;

use crate::scramble::scramble;
use crate::support::Folder;
use crate::tokens;

#[test]
fn as_written() {
    check(&corpus(), str::to_owned);
}

#[test]
fn scrambled() {
    // A machine gets no new comments, a few, or many, and another of these with the next seed.
    let rarity = |text: &str| [0, 40, 5][(text.len() / 3 + seed() as usize) % 3];
    check(&corpus(), |text| scramble(text, seed(), rarity(text)));
}

/// Set `SEED` to try other scramblings.
fn seed() -> u64 {
    std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap())
}

/// The text of each invocation.
fn corpus() -> Vec<String> {
    let mut corpus = Vec::new();
    add_folder(
        Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap(),
        &mut corpus,
    );
    assert!(corpus.len() > 200, "only {} machines", corpus.len());
    corpus
}

fn add_folder(folder: &Path, corpus: &mut Vec<String>) {
    let entries = fs::read_dir(folder).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap().to_string_lossy();
        let read = || fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        if path.is_dir() && name != "target" && name != "node_modules" && !name.starts_with('.') {
            add_folder(&path, corpus);
        } else if name.ends_with(".rs") || name.ends_with(".txt") {
            add_text(&read(), corpus);
        } else if name.ends_with(".md") {
            for example in read().split("```rust").skip(1) {
                add_text(example.split("```").next().unwrap(), corpus);
            }
        }
    }
}

fn add_text(text: &str, corpus: &mut Vec<String>) {
    // The tests' macro `everywhere!` makes machines of what follows `body`.
    let text = text.replace("\n    body {", "\n    state_machine! {/* body */");
    for (name, group) in tokens::invocations(text.parse().unwrap_or_default()) {
        let text = group.span().source_text().unwrap();
        let inside = &text[1..text.len() - 1];
        corpus.push(match inside.strip_prefix("/* body */") {
            Some(body) => format!("{name}! {{ machine M {{{body}}} }}"),
            None => format!("{name}! {{{inside}}}"),
        });
    }
}

fn check(corpus: &[String], change: impl Fn(&str) -> String) {
    let folder = Folder::with(&[]);
    let mut refusals = 0;
    for invocations in corpus.chunks(60) {
        let mut written = String::new();
        for invocation in invocations {
            let (name, group) = invocation.split_once(' ').unwrap();
            let group = change(group);
            written += &match invocation.len() % 3 {
                0 => format!("{name} {group}\n"),
                1 => format!("fn f() {{\n    {name} {group}\n}}\n"),
                _ => format!("mod m {{\n    fn f() {{\n        {name} {group}\n    }}\n}}\n"),
            };
        }
        let first = folder.pipe(&[], &written);
        assert!(first.succeeded, "{}", first.stderr);
        assert!(
            !first.stderr.contains("read differently"),
            "{}",
            first.stderr
        );
        let formatted = first.stdout;
        assert_same(
            "the tokens",
            &tokens::lasting(&written).join("\n"),
            &tokens::lasting(&formatted).join("\n"),
        );
        assert_same(
            "the comments",
            &tokens::comments(&written).join("\n"),
            &tokens::comments(&formatted).join("\n"),
        );
        assert_same(
            "a second run",
            &formatted,
            &folder.pipe(&[], &formatted).stdout,
        );

        // rustfmt may shift a machine that the formatter has refused or skipped, but no other.
        let after_rustfmt = folder.rustfmt(&formatted).stdout;
        let refused: Vec<usize> = (first.stderr.lines())
            .map(|warning| warning.split(':').nth(2).unwrap().parse().unwrap())
            .collect();
        refusals += refused.len();
        let before = tokens::invocations(formatted.parse().unwrap());
        let after = tokens::invocations(after_rustfmt.parse().unwrap());
        assert_eq!(before.len(), after.len());
        for ((_, before), (_, after)) in before.iter().zip(&after) {
            let lines = before.span().start().line..=before.span().end().line;
            let [before, after] = [before, after].map(|it| it.span().source_text().unwrap());
            if !before.contains("skip") && !refused.iter().any(|line| lines.contains(line)) {
                assert_same("rustfmt", &before, &after);
            }
        }
    }
    // The tests of the compiler's messages have machines that do not parse.
    assert!(refusals * 4 < corpus.len(), "{refusals} were refused");
}

#[track_caller]
fn assert_same(what: &str, before: &str, after: &str) {
    let difference = || {
        TextDiff::from_lines(before, after)
            .unified_diff()
            .to_string()
    };
    assert!(before == after, "{what}:\n{}", difference());
}
