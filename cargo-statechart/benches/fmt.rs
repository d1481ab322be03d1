//! The time that `cargo statechart fmt` takes on 500 lines of machines, over the time that rustfmt
//! takes on 500 lines of plain Rust. Both come from the examples and hosts, and both commands are timed whole.

use std::cmp::Reverse;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use syn::Item;
use syn::spanned::Spanned;

const LINES: usize = 500;
const ROUNDS: usize = 41;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = "[package]\nname = 'game'\nedition = '2024'\n";
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    let file = folder.path().join("lib.rs");
    let mut ours = Command::new(env!("CARGO_BIN_EXE_cargo-statechart"));
    ours.args(["statechart", "fmt"]).arg(&file);
    let mut rustfmt = Command::new(env::var_os("RUSTFMT").unwrap_or_else(|| "rustfmt".into()));
    rustfmt.arg("--edition=2024").arg(&file);

    let is_machine =
        |item: &Item| matches!(item, Item::Macro(it) if it.mac.path.is_ident("state_machine"));
    let is_plain = |item: &Item| {
        matches!(
            item,
            Item::Fn(_) | Item::Impl(_) | Item::Struct(_) | Item::Enum(_)
        )
    };
    let machines = gather(is_machine, &mut ours, &file);
    let plain = gather(is_plain, &mut rustfmt, &file);
    println!(
        "{} lines of machines, {} of plain Rust",
        machines.lines().count(),
        plain.lines().count()
    );

    let unindented = |text: &str| text.replace("    ", "");
    let commented = |text: &str| text.replacen(" = ", " = /* why */ ", 1).replace("    ", "");
    for (name, machines, plain) in [
        ("already formatted", machines.clone(), plain.clone()),
        (
            "without indentation",
            unindented(&machines),
            unindented(&plain),
        ),
        (
            "and a comment within a statement",
            commented(&machines),
            commented(&plain),
        ),
    ] {
        let pairs: Vec<_> = (0..ROUNDS)
            .map(|_| {
                (
                    milliseconds(&mut ours, &file, &machines),
                    milliseconds(&mut rustfmt, &file, &plain),
                )
            })
            .collect();
        let [low, ratio, high] = quartiles(pairs.iter().map(|pair| pair.0 / pair.1));
        let [_, ours, _] = quartiles(pairs.iter().map(|pair| pair.0));
        let [_, theirs, _] = quartiles(pairs.iter().map(|pair| pair.1));
        println!(
            "{name:34}{ours:6.1} ms /{theirs:6.1} ms   {ratio:.2} (quartiles {low:.2} to {high:.2})"
        );
    }
}

/// Wanted items that make [`LINES`] lines or a few more, once `formatter` has formatted them.
fn gather(is_wanted: impl Fn(&Item) -> bool, formatter: &mut Command, file: &Path) -> String {
    let root = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let mut items = Vec::new();
    for path in ["examples/*", "hosts/*/src"]
        .iter()
        .flat_map(|it| glob::glob(&format!("{root}/../{it}/*.rs")).unwrap())
    {
        let example = syn::parse_file(&fs::read_to_string(path.unwrap()).unwrap()).unwrap();
        let wanted = example.items.iter().filter(|item| is_wanted(item));
        items.extend(wanted.map(|item| item.span().source_text().unwrap() + "\n"));
    }
    // The longest first, so that the short ones fill what is left.
    items.sort_by_key(|item| Reverse(item.lines().count()));
    let mut text = String::new();
    let mut spare = String::new();
    for item in items {
        milliseconds(formatter, file, &item);
        let item = fs::read_to_string(file).unwrap();
        if text.lines().count() + item.lines().count() <= LINES {
            text += &item;
        } else {
            spare = item;
        }
    }
    if text.lines().count() < LINES {
        text += &spare;
    }
    text
}

fn milliseconds(formatter: &mut Command, file: &Path, text: &str) -> f64 {
    fs::write(file, text).unwrap();
    let start = Instant::now();
    let output = formatter.output().unwrap();
    let time = start.elapsed();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    time.as_secs_f64() * 1000.0
}

fn quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}
