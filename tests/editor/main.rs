//! What a real rust-analyzer knows of a machine. `.ci/editor` installs one and runs these.

mod server;

use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use server::Server;

const SUBJECT: &str = include_str!("subject.txt");

fn server() -> MutexGuard<'static, Server> {
    static SERVER: LazyLock<Mutex<Server>> = LazyLock::new(|| Server::open(SUBJECT).into());
    SERVER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The offset of the `$` in `marked`, which without it is in the subject once.
fn offset(marked: &str) -> usize {
    let text = marked.replace('$', "");
    assert_eq!(SUBJECT.matches(&text).count(), 1, "{text}");
    SUBJECT.find(&text).unwrap() + marked.find('$').unwrap()
}

/// Each place where `name` is a whole word of the subject.
fn words(name: &str) -> Vec<Range<usize>> {
    let places = SUBJECT
        .match_indices(name)
        .map(|(at, _)| at..at + name.len());
    let is_whole = |it: &Range<usize>| {
        !SUBJECT[..it.start].ends_with(char::is_alphanumeric)
            && !SUBJECT[it.end..].starts_with(char::is_alphanumeric)
    };
    places.filter(is_whole).collect()
}

fn renamed(server: &mut Server, at: usize) -> String {
    let answer = server.ask("rename", SUBJECT, at);
    let edits = &answer["documentChanges"][0]["edits"];
    let mut text = SUBJECT.to_owned();
    for range in server.ranges(edits).into_iter().rev() {
        let is_here = |&edit: &&Value| server.ranges(&[edit.clone()].into())[0] == range;
        let edit = edits.as_array().unwrap().iter().find(is_here).unwrap();
        text.replace_range(range, edit["newText"].as_str().unwrap());
    }
    text
}

/// The subject with `typed` in place of `old`, and the labels of what completes at its `$`.
fn completions(old: &str, typed: &str) -> Vec<String> {
    let start = offset(&format!("${old}"));
    let text = SUBJECT.replacen(old, &typed.replace('$', ""), 1);
    let answer = server().ask("completion", &text, start + typed.find('$').unwrap());
    let label = |item: &Value| {
        let label = item["label"].as_str().unwrap();
        label.split(['(', ' ']).next().unwrap().to_owned()
    };
    let items = answer["items"].as_array().into_iter().flatten();
    items.map(label).collect()
}

#[track_caller]
fn assert_completes(old: &str, each_typed: &[&str], wanted: &str, unwanted: &str) {
    for typed in each_typed {
        let found = completions(old, typed);
        let is_found = |name: &str| found.iter().any(|it| it == name);
        assert!(
            wanted.split_whitespace().all(is_found) && !unwanted.split_whitespace().any(is_found),
            "{typed:?} gives {found:?}"
        );
    }
}

/// Names of the subject that mean one thing, each with its declaration and its docs.
const NAMES: [(&str, &str, &str); 9] = [
    ("Parked", "state $Parked", "Waits with open doors"),
    ("Halted", "state $Halted", ""),
    ("Moving", "state $Moving", ""),
    ("Oiling", "state $Oiling", ""),
    ("Testing", "state $Testing", "Runs every motor once"),
    ("Resume", "history $Resume", "Where the work was left"),
    ("Summon", "$Summon(u8)", "A button on a floor"),
    ("Alarm", "$Alarm,", ""),
    ("Reset", "$Reset,", ""),
];

#[test]
#[ignore = "needs rust-analyzer"]
fn every_use_of_a_name_has_its_definition_and_its_docs() {
    let mut server = server();
    for (name, declaration, docs) in NAMES.into_iter().chain([("Service", "state $Service", "")]) {
        let declared = offset(declaration);
        for word in words(name).into_iter().filter(|it| it.start != declared) {
            let context = &SUBJECT[word.start - 12..word.end];
            let found = server.ask("definition", SUBJECT, word.start);
            let found = Vec::from_iter(server.ranges(&found).iter().map(|it| it.start));
            assert_eq!(found, [declared], "{context}");
            let hover = server.ask("hover", SUBJECT, word.start).to_string();
            let is_right = hover.contains(name) && hover.contains(docs) && !hover.contains("__");
            assert!(is_right, "{context}: {hover}");
        }
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn references_and_a_rename_reach_every_use_from_any_of_them() {
    let mut server = server();
    for (name, ..) in NAMES {
        for word in words(name) {
            let context = &SUBJECT[word.start - 12..word.end];
            let found = server.ask("references", SUBJECT, word.start);
            assert_eq!(server.ranges(&found), words(name), "{context}");
            let wanted = SUBJECT.replace(name, "Renamed");
            assert_eq!(renamed(&mut server, word.start), wanted, "{context}");
        }
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn a_rename_keeps_to_its_scope_and_reaches_taken_data() {
    let mut server = server();
    let inner = (SUBJECT.replace("goto!(Waiting)", "goto!(Renamed)"))
        .replace("state Waiting {", "state Renamed {");
    assert_eq!(renamed(&mut server, offset("goto!($Waiting)")), inner);
    let outer = SUBJECT.replace("Waiting;", "Renamed;");
    assert_eq!(renamed(&mut server, offset("60s => $Waiting")), outer);
    for (name, declaration) in [("Service", "state $Service"), ("note", "let $note")] {
        let wanted = SUBJECT.replace(name, "Renamed");
        assert_eq!(renamed(&mut server, offset(declaration)), wanted);
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn the_first_word_of_a_condition_means_only_itself() {
    let mut server = server();
    let hover = server
        .ask("hover", SUBJECT, offset("when $motor"))
        .to_string();
    assert!(
        hover.contains("&mut Motor") && !hover.contains("bool"),
        "{hover}"
    );
}

#[test]
#[ignore = "needs rust-analyzer"]
fn states_complete() {
    let typed = [
        "after 9s => $",
        "after 9s => $;",
        "after 9s => Pa$;",
        "after 9s => Pa$ked;",
        "after 9s => push $",
        "after 9s => (Parked, $);",
        "after 9s => $\n on Reset => Parked;",
        "execute { goto!($) }",
        "when in_state!(P$) => pop;",
        "initial $",
    ];
    let visible = "Parked Moving Service Waiting back pop";
    assert_completes("after 9s => pop;", &typed, visible, "Oiling Resume motor");
    assert_completes("1s => Oiling;", &["1s => $"], "Oiling Resume Parked", "");
    let within = ["Service::$;", "Service::O$;"];
    assert_completes("Service::Resume;", &within, "Oiling Resume", "Parked back");
    assert_completes("Up => Lit;", &["Up => $"], "Dark Lit", "Parked");
}

#[test]
#[ignore = "needs rust-analyzer"]
fn events_and_errors_complete() {
    let typed = [
        "on $",
        "on Su$",
        "on Reset | $ => Parked;",
        "on LiftEvent::$",
        "defer $;",
        "enter { raise!($) }",
    ];
    assert_completes("after 9s => pop;", &typed, "Summon Alarm", "Parked from");
    let rule = "on Key::Up => Lit;";
    assert_completes(rule, &["on Key::$", "on Key::D$ => Lit;"], "Up Down", "Jam");
    assert_completes(rule, &["on $"], "Key::Up Key::Down", "NamesOfKind0");
    assert_completes("events {} }", &["events { Key::$ } }"], "Up Down", "");
    assert_completes(rule, &["on_error Trouble::$"], "Jam Heat", "Up");
    assert_completes(rule, &["on_error $"], "Trouble::Heat", "");
}

#[test]
#[ignore = "needs rust-analyzer"]
fn keywords_complete_where_they_can_stand() {
    let typed = ["$", "af$", "en$ {}", "exit {} $", "ev$\n on Reset => pop;"];
    let of_states = "on after every enter state machine on_load on_changed draw";
    assert_completes("after 9s => pop;", &typed, of_states, "events on_fault");
    assert_completes(
        "view draw();",
        &["$"],
        "view stack on_fault state",
        "machine",
    );
    assert_completes("events {} }", &["$ }"], "new update events", "state");
}

#[test]
#[ignore = "needs rust-analyzer"]
fn data_payloads_and_locals_complete_before_they_are_used() {
    let typed = ["$", "ri$", "*r$ += 1;", "motor.brake($);"];
    assert_completes("motor.brake(1);", &typed, "riders motor", "goal load");
    assert_completes("motor.brake(2);", &["$", "fl$"], "floor riders", "");
    assert_completes("load > *riders", &["$", "lo$"], "load riders", "");
    assert_completes("exit {}", &["exit { li$ }"], "lift", "spare");
    let typed = ["$", "fo$", "fo$;", "let _ = go$;"];
    assert_completes(
        "motor.brake(force);",
        &typed,
        "force goal note dt",
        "riders",
    );
    assert_completes("motor.speed = 0;", &["st$;"], "steps", "");
}

#[test]
#[ignore = "needs rust-analyzer"]
fn fields_and_methods_complete_in_unfinished_statements() {
    let typed = [
        "motor.$",
        "motor.$;",
        "motor.sp$;",
        "motor.$\n motor.brake(0);",
        "motor.$\n let later = 1;",
        "let speed = motor.$;",
        "drop(motor.$);",
        "if motor.$ {}",
        "println!(\"{}\", motor.$);",
    ];
    for old in ["motor.brake(1);", "motor.brake(force);", "motor.speed = 0;"] {
        assert_completes(old, &typed, "speed brake", "");
    }
    let typed = ["motor.$\n wait!(2s);", "wait!(until motor.$);"];
    assert_completes("wait!(2s);", &typed, "speed", "");
    assert_completes("raise!(Reset);", &["motor.$\n", "note.len().$"], "into", "");
    assert_completes("motor.is_stalled &&", &["motor.$ &&"], "speed", "");
}

#[test]
#[ignore = "needs rust-analyzer"]
fn generated_items_do_not_complete() {
    let typed = ["exit { motor.$ }"];
    assert_completes("exit {}", &typed, "speed", "__stop_inside");
    for (typed, wanted) in [("$", "LiftState"), ("lift.$", "send"), ("Lift::$", "new")] {
        let found = completions("let _ = Panel::<u8>::new(&mut motor);", typed);
        let is_hidden = |label: &String| label.starts_with("__");
        assert!(found.iter().any(|it| it == wanted), "{found:?}");
        assert!(!found.iter().any(is_hidden), "{found:?}");
    }
}

#[test]
#[ignore = "needs rust-analyzer"]
fn only_a_mistake_is_marked() {
    let mut server = server();
    let mut marked = |text: &str| {
        let answer = server.ask("diagnostic", text, 0);
        let mut items = answer["items"].as_array().unwrap().clone();
        items.retain(|item| item["code"] != "inactive-code");
        let ranges = server.ranges(&items.clone().into());
        (
            Vec::from_iter(ranges.into_iter().map(|it| text[it].to_owned())),
            items,
        )
    };
    assert_eq!(marked(SUBJECT).1, [] as [Value; 0]);
    let (words, items) = marked(&SUBJECT.replace("goto!(Parked)", "goto!(Parkd)"));
    assert_eq!(words, ["Parkd"], "{items:?}");
}
