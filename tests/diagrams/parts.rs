//! Sequences, inner machines, scopes and the rules that recover, buffer and await.

#![allow(dead_code)]

use std::time::Duration;

use statechart_runtime::{sequence, state_machine};

use crate::geometry::Drawing;
use crate::labels::contents;
use crate::support::awkward_labels::shown_by_mermaid;
use crate::written;

/// Checks that each format shows these lines in a row, and that the SVG is well laid out.
#[track_caller]
fn shows(machine: &str, lines: &[&str]) {
    let file = |extension: &str| format!("parts/{machine}.{extension}");
    for shown in [
        contents(&file("svg"), "text"),
        shown_by_mermaid(&written(&file("mmd"))),
    ] {
        assert!(
            shown.windows(lines.len()).any(|it| it == lines),
            "{shown:#?}"
        );
    }
    let dot = written(&file("dot"));
    assert!(
        dot.contains(&lines.join("\\n").replace('&', "&amp;")),
        "{dot}"
    );
    assert_eq!(Drawing::read(&written(&file("svg"))).flaws(), [""; 0]);
}

sequence! {
    fn walk_to(mark: f32) |x: &mut f32| {
        over!(1s, |t| *x = mark * t);
    }
}

state_machine! {
    machine Scene(x: &mut f32) {
        update(dt: Duration);
        state Arriving {
            run {
                run!(walk_to(10.0));
                race!({ wait!(until *x > 5.0); }, { wait!(1.5s); goto!(Bowing) });
                over!(0.5s, |t| *x = t);
            }
            done => Counting;
        }
        state Bowing {
            #[label = "bow twice"]
            run { wait!(2 frames); }
        }
        state Counting {
            run {
                wait!(1s); wait!(2s); wait!(3s); wait!(4s); wait!(5s); wait!(6s); wait!(7s);
                wait!(8s); wait!(9s); wait!(10s); wait!(11s); wait!(12s); wait!(13s);
            }
        }
    }
}

#[test]
fn a_run_is_shown_by_its_waits() {
    let waits = [
        "Arriving",
        "«run»",
        "run!(walk_to(10.0))",
        "race!(..)",
        "wait!(until *x > 5.0)",
        "wait!(1.5s)",
        "over!(0.5s, ..)",
    ];
    shows("Scene", &waits);
    shows("Scene", &["wait!(11s)", "and 2 more"]);
    shows("Scene", &["Bowing", "bow twice"]);
    assert!(!Scene::DOT.contains("2 frames"));
}

#[cfg(feature = "async")]
async fn dial<const N: u8>(line: &mut u8) -> Option<u8> {
    Some(*line + N)
}

#[cfg(feature = "async")]
state_machine! {
    async machine Client(line: &mut u8) {
        state Dialling {
            async {
                *line += self::dial::<1>(line).await.unwrap_or(0);
                if std::future::ready(true).await { goto!(Online) }
            }
        }
        state Online {
            await answer = dial::<2>(line) { *line = answer.unwrap_or(0); }
            await std::future::pending::<()>() => Dialling;
        }
    }
}

#[cfg(feature = "async")]
#[test]
fn an_async_machine_shows_what_it_awaits() {
    shows(
        "Client",
        &[
            "Dialling",
            "«async»",
            "self::dial::<1>(line).await",
            "std::future::ready(true).await",
        ],
    );
    shows("Client", &["Online", "await answer = dial::<2>(line)"]);
    assert!(Client::DOT.contains("await std::future::pending::<()>()"));
}

state_machine! { trait Style(x: &mut f32) {} }
state_machine! { machine Swing(x: &mut f32) { state Raised; } }

state_machine! {
    machine Boss<S: Style>(x: &mut f32) {
        #[scope]
        state Phase1 {
            state Idle { when *x > 1.0 => Attack; }
            state Attack { machine swing: Swing(x); done => Phase2; }
        }
        #[scope]
        state Phase2 {
            history Last;
            state Idle { when *x > 2.0 => Attack; }
            state Attack { machine style: S(x); after 9 frames => Phase1::Idle; }
        }
    }
}

#[test]
fn an_inner_machine_is_shown_in_its_state() {
    shows("Boss", &["Attack", "machine swing: Swing"]);
    shows("Boss", &["Attack", "machine style: S"]);
}

#[test]
fn states_of_one_name_keep_apart_in_their_scopes() {
    shows("Boss", &["Phase2", "«scope»"]);
    let tooltips = contents("parts/Boss.svg", "title");
    for path in ["Idle\nPhase1::Idle", "Idle\nPhase2::Idle"] {
        assert!(tooltips.iter().any(|it| it == path), "{tooltips:?}");
    }
    let mermaid = written("parts/Boss.mmd");
    let idle = mermaid
        .lines()
        .filter_map(|line| line.trim().strip_prefix("state \"Idle\" as "));
    assert_eq!(idle.collect::<std::collections::BTreeSet<_>>().len(), 2);
}

state_machine! {
    machine Link(port: Option<u8>) {
        events { Jab }
        error: u8;
        state Up {
            defer Jab for 6 frames if port.is_some();
            when let Some(n) = port && n > 1 => Down;
            on_error e if e > 3 => Down;
        }
        state Down { on_error _ { assert!(port.is_none()); } on Jab => Up; }
    }
}

#[test]
fn rules_that_bind_buffer_and_recover_are_shown_as_typed() {
    shows(
        "Link",
        &["Up", "defer Jab for 6 frames", "if port.is_some()"],
    );
    shows("Link", &["when let Some(n) = port && n > 1"]);
    shows("Link", &["Down", "on_error _"]);
    let red = Link::DOT.lines().filter(|line| line.contains("#c22a3a"));
    let red: Vec<_> = red.collect();
    assert!(
        red.len() == 1 && red[0].contains("on_error e if e > 3"),
        "{red:?}"
    );
}

#[cfg(feature = "serde")]
#[test]
fn on_load_is_a_note_and_on_changed_an_edge() {
    shows("Patched", &["on_load"]);
    shows("Patched", &["on_changed"]);
}

#[cfg(feature = "serde")]
state_machine! {
    #[snapshot]
    machine Patched {
        state Talk { on_load {} on_changed => Square; }
        state Square;
    }
}
