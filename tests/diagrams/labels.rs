//! Text that could be taken for syntax. `.ci/diagrams` shows the same machines to real viewers.

#![allow(dead_code)]

use roxmltree::Document;
use statechart_runtime::state_machine;

use crate::geometry::Drawing;
use crate::support::awkward_labels::{LABELS, sets_direction, shown_by_mermaid};
use crate::written;

/// Puts each label on a state, on the state inside it, and on a rule.
macro_rules! awkward {
    ($($outer:ident $inner:ident $label:literal,)*) => {
        state_machine! {
            #[allow(unused)]
            machine Digraph(go: bool) {
                $(
                    #[label = $label]
                    state $outer {
                        #[label = $label]
                        state $inner { #[label = $label] when go => $inner; }
                    }
                )*
            }
        }
    };
}

crate::support::with_awkward_labels!(awkward);

state_machine! {
    machine Keywords(go: bool) {
        state Note { when go => End; }
        state End { when go => Graph; }
        state Graph { state Node { when go => Edge; } state Edge { when go => Subgraph; } }
        state Subgraph { when go => State; }
        state State { when go => Class; }
        state Class { when go => Direction; }
        state Direction { when go => TB; }
        state TB { when go => 待機; }
        #[label = "bell\u{7}\ttab\r\n\r\nend"]
        state 待機 { #[label = ""] when go => 終了; }
        #[label = " "]
        final 終了;
    }
}

macro_rules! typed {
    ($limit:expr, $method:ident) => {
        state_machine! {
            machine Typed(items: &Vec<i32>, name: &str) {
                state First {
                    when items.iter().any(|&x| x>-1) && !name.is_empty() => Second;
                    when name == "a  -->  \"b\";" || items[..2] == [1,2] => Second;
                    when items
                        .iter() // Not shown.
                        .eq(
                            &[0],
                        ) => Second;
                    when items.$method() > $limit => Second;
                }
                state Second {
                    when items.iter().copied().filter(|item| item % 2 == 0).map(i64::from).sum::<i64>() > 1_000
                        && name.split_whitespace().any(|word| word.eq_ignore_ascii_case("finished")) => First;
                }
            }
        }
    };
}

typed!(1 + 2, len);

state_machine! {
    machine Racing(door: Option<u8>) {
        update(dt: std::time::Duration);
        state Start {
            run {
                race!({ wait!(1s); goto!(A) }, {
                    if door == Some(1) { goto!(B) } else if door == Some(2) { wait!(1s); } else { goto!(C) }
                }, {
                    match door { Some(3) => goto!(D), Some(4 | 5) => { wait!(1s); goto!(E) } _ => {} }
                    let Some(_) = door else { goto!(F) };
                    goto!(G)
                });
            }
        }
        state A; state B; state C; state D; state E; state F; state G;
    }
}

#[test]
fn a_goto_inside_a_race_shows_its_condition() {
    let edges = Racing::MERMAID
        .lines()
        .filter_map(|line| line.strip_prefix("  s_Start --> s_"));
    assert_eq!(
        edges.collect::<Vec<_>>(),
        [
            "A : run",
            "B : run<br>if door == Some(1)",
            "C : run<br>unless door == Some(2)",
            "D : run<br>match door<br>Some(3)",
            "E : run<br>match door<br>Some(4 #124; 5)",
            "F : run<br>unless let Some(#95;) = door",
            "G : run",
        ]
    );
}

/// The content of each element called `tag`.
pub fn contents(file: &str, tag: &str) -> Vec<String> {
    let svg = written(file);
    let document = Document::parse(&svg).unwrap();
    let elements = document.descendants().filter(|node| node.has_tag_name(tag));
    elements
        .map(|node| node.text().unwrap_or_default().to_owned())
        .collect()
}

#[test]
fn awkward_labels_stay_text() {
    for shown in [
        contents("labels/Digraph.svg", "text"),
        shown_by_mermaid(Digraph::MERMAID),
    ] {
        for line in LABELS.iter().flat_map(|label| label.lines()) {
            let count = shown.iter().filter(|text| *text == line).count();
            assert_eq!(count, 3, "{line}");
        }
    }
    assert!(!sets_direction(Digraph::MERMAID));
    insta::assert_snapshot!(Digraph::MERMAID);
}

#[test]
fn names_are_never_keywords() {
    insta::assert_snapshot!("keywords_mmd", Keywords::MERMAID);
    insta::assert_snapshot!("keywords_dot", Keywords::DOT);
}

#[test]
fn control_characters_are_replaced() {
    let shown = contents("labels/Keywords.svg", "text");
    assert!(
        shown
            .windows(3)
            .any(|lines| lines == ["bell\u{fffd} tab", "", "end"]),
        "{shown:?}"
    );
}

#[test]
fn code_is_shown_as_typed() {
    let shown = [
        contents("labels/Typed.svg", "text"),
        contents("labels/Typed.svg", "title"),
    ]
    .concat();
    for code in [
        "when items.iter().any(|&x| x>-1) && !name.is_empty()",
        r#"when name == "a  -->  \"b\";" || items[..2] == [1,2]"#,
        "when items.iter().eq(&[0])",
        "when items.len() > (1 + 2)",
    ] {
        assert!(
            shown.iter().any(|text| text == code),
            "{code} is not in {shown:#?}"
        );
    }
}

#[test]
fn long_text_is_shortened_and_whole_in_a_tooltip() {
    let whole = "when items.iter().copied().filter(|item| item % 2 == 0).map(i64::from).sum::<i64>() > 1_000 \
        && name.split_whitespace().any(|word| word.eq_ignore_ascii_case(\"finished\"))";
    let lines = contents("labels/Typed.svg", "text");
    assert!(lines.iter().all(|line| line.chars().count() <= 33));
    assert_eq!(lines.iter().filter(|line| line.ends_with('…')).count(), 1);
    assert!(
        contents("labels/Typed.svg", "title")
            .iter()
            .any(|title| title == whole)
    );
    assert!(Typed::DOT.contains(r#"eq_ignore_ascii_case(\"finished\"))""#));
    assert!(Typed::MERMAID.contains("finished"));
}

#[test]
fn all_of_it_fits() {
    for name in ["Digraph", "Keywords", "Typed"] {
        assert_eq!(
            Drawing::read(&written(&format!("labels/{name}.svg"))).flaws(),
            [""; 0]
        );
    }
}

/// Gives a state ten rules for each number. Its tooltip lists them all.
macro_rules! verbose {
    ($($rule:literal)*) => {
        verbose!(@ $($rule $rule $rule $rule $rule $rule $rule $rule $rule $rule)*);
    };
    (@ $($rule:literal)*) => {
        state_machine! {
            machine Verbose(level: u8) {
                state Talking { $(when level & level & level & level & level & level & level & level == $rule {})* }
            }
        }
    };
}

verbose!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);

#[test]
fn no_string_is_too_long_for_graphviz() {
    assert!(Verbose::DOT.lines().any(|line| line.len() > 2 * 16_384));
    assert!(Verbose::DOT.split('"').all(|string| string.len() < 16_384));
}
