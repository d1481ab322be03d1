//! What formatted machines look like.

use crate::support::Folder;

/// The text formatted under `settings`. Neither a second run nor rustfmt changes its machines.
#[track_caller]
fn formatted(text: &str, settings: &str) -> String {
    let folder = Folder::with(&[("rustfmt.toml", settings)]);
    let formatted = folder.pipe(&["--rustfmt"], text).quiet();
    assert_eq!(folder.pipe(&["--rustfmt"], &formatted).quiet(), formatted);
    assert_eq!(folder.rustfmt(&formatted).quiet(), formatted);
    formatted
}

#[test]
fn every_part_of_the_syntax() {
    insta::assert_snapshot!(formatted(include_str!("samples/syntax.txt"), ""));
}

#[test]
fn long_lines() {
    let text = formatted(include_str!("samples/long.txt"), "");
    assert!(text.lines().all(|line| line.len() <= 100));
    insta::assert_snapshot!(text);
}

#[test]
fn comments_skips_and_fragments() {
    insta::assert_snapshot!(formatted(include_str!("samples/comments.txt"), ""));
}

#[test]
fn the_manual_shows_the_style() {
    let page = include_str!("../../../docs/formatting.md").replace("\r\n", "\n");
    let example = &page[page.find("statechart_runtime::state_machine!").unwrap()..];
    let (example, _) = example.split_once("```").unwrap();
    assert_eq!(formatted(&example.replace("    ", ""), ""), example);
}

const SMALL: &str = "state_machine! { machine M(it: &mut It) { state A {
    enter { it.start(Speed { x: x, y: 1 }); }
    when it.is_ready() && it.has_fuel() && it.is_level() => B;
} } }";

#[test]
fn width_and_indentation_are_the_users() {
    let settings = "max_width = 50\ntab_spaces = 2\nuse_field_init_shorthand = true";
    let expected = "\
state_machine! {
  machine M(it: &mut It) {
    state A {
      enter { it.start(Speed { x, y: 1 }); }
      when it.is_ready()
        && it.has_fuel()
        && it.is_level()
        => B;
    }
  }
}
";
    assert_eq!(formatted(SMALL, settings), expected);
}

#[test]
fn hard_tabs() {
    let long = include_str!("samples/long.txt");
    let tabs = formatted(long, "hard_tabs = true");
    assert!(!tabs.contains("  "));
    assert_eq!(tabs.replace('\t', "    "), formatted(long, ""));
}

#[test]
fn formatting_can_be_turned_off() {
    let folder = Folder::with(&[("rustfmt.toml", "disable_all_formatting = true")]);
    assert_eq!(folder.pipe(&["--rustfmt"], SMALL).quiet(), SMALL);
    let skipped = format!("#![rustfmt::skip]\n{SMALL}");
    assert_eq!(Folder::with(&[]).pipe(&[], &skipped).quiet(), skipped);
}

#[test]
fn a_line_is_filled_to_its_last_column() {
    let rule = |length: usize| format!("when {} && b => A;", "a".repeat(length - 24));
    let machine =
        |rule: &str| format!("state_machine! {{\n    machine M {{\n        {rule}\n    }}\n}}\n");
    assert_eq!(rule(100).len(), 92);
    assert_eq!(formatted(&machine(&rule(100)), ""), machine(&rule(100)));
    let broken = rule(101).replace(" =>", "\n            =>");
    assert_eq!(formatted(&machine(&rule(101)), ""), machine(&broken));
}

#[test]
fn strings_keep_their_contents() {
    let literals = [
        "\"a  \n\tb \\\n c\"",
        "r#\"\n} // \"  \n\"#",
        "\"snippet_ Zrames -*!*!-\"",
        "'}'",
    ];
    let blocks = literals.map(|it| {
        format!("enter {{ odd!{{ -> {it}\n}} }} exit {{ say({it}); wait!(until  a);wait!(2  frames) }} when x=={it}&&y=>A;")
    });
    let text = format!(
        "mod m {{\n    state_machine! {{ machine M {{ {} }} }}\n}}\n",
        blocks.concat()
    );
    let text = Folder::with(&[]).pipe(&[], &text).quiet();
    for literal in literals {
        assert_eq!(text.matches(literal).count(), 3, "{literal} in {text}");
    }
    assert_eq!(text.matches("wait!(2 frames)").count(), literals.len());
}

#[test]
fn rust_that_rustfmt_would_damage_stays_as_written() {
    let pattern = "(a\n/* one */ , // two\nb)";
    let text = formatted(
        &format!("state_machine! {{ machine M {{ on {pattern}=>A; }} }}\n"),
        "",
    );
    assert!(
        text.contains(&format!("        on {pattern} => A;\n")),
        "{text}"
    );
}

#[test]
fn a_let_chain_is_formatted_in_an_older_edition() {
    let text = "state_machine! { machine M { when let Some(a)=b&&a>1=>A; enter { rng.gen( ); } } }";
    let text = Folder::with(&[]).pipe(&["--edition=2021"], text).quiet();
    assert!(text.contains("when let Some(a) = b && a > 1 => A;\n        enter { rng.gen(); }"));
}
