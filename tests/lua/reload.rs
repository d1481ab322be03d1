use statechart_runtime::mlua::Lua;

use crate::host::{Rig, obedient};

fn saying(expression: &str) -> String {
    format!("A = {{ Execute = function(h) h:say({expression}) end }}\n")
}

#[test]
fn a_reload_keeps_the_states_by_name_and_runs_no_function() {
    let mut rig = Rig::new(obedient(&["A", "B"]));
    rig.order("B");
    assert_eq!(rig.edit(obedient(&["B", "C", "A"])), Ok(true));
    assert_eq!(
        (rig.machine.state(), rig.machine.previous()),
        ("B", Some("A"))
    );
    assert_eq!(rig.order("C"), "B -B +C");
}

#[test]
fn a_change_is_seen_by_its_text_and_only_once() {
    let mut rig = Rig::new(saying("1"));
    assert_eq!(rig.edit(saying("1")), Ok(false));
    assert_eq!(rig.edit(saying("2")), Ok(true));
    assert_eq!(rig.edit(saying("2")), Ok(false));
    assert!(rig.edit("A = {").is_err());
    assert_eq!(rig.edit("A = {"), Ok(false));
    assert!(rig.machine.reload().is_err(), "`reload` always tries");
    assert_eq!(rig.update(), "2");
}

#[test]
fn a_bad_script_leaves_the_old_logic_untouched() {
    let mut rig = Rig::new(saying("word") + "word = 'old'");
    let new = saying("'new'") + "word = 'new' _G.word = 'new'\n";
    for (bad, cause) in [
        (String::new(), "the current state is missing"),
        (new[..30].into(), "near <eof>"),
        (new.replace("A =", "B ="), "the current state is missing"),
        (new.clone() + "error('late')", "late"),
        (new.clone() + "while true do end", "still running"),
        (new.clone() + "function A.exit() end", "did you mean `Exit`"),
        (
            new.clone() + "function A.Enter(h) h:change_state('X') end",
            "no state is named `X`",
        ),
    ] {
        let message = rig.edit(bad).unwrap_err();
        assert!(message.contains(cause), "{message}");
        assert_eq!(rig.update(), "old");
    }
    assert_eq!(rig.edit(new), Ok(true));
    assert_eq!(rig.update(), "new");
}

#[test]
fn a_file_that_vanishes_is_reported_once() {
    let mut rig = Rig::new(saying("1"));
    std::fs::remove_file(&rig.file.path).unwrap();
    assert!(
        rig.machine
            .reload_if_changed()
            .unwrap_err()
            .message()
            .starts_with("cannot read")
    );
    assert!(!rig.machine.reload_if_changed().unwrap());
    assert_eq!(rig.update(), "1");
    assert_eq!(rig.edit(saying("2")), Ok(true));
}

#[test]
fn a_deleted_state_is_gone() {
    let mut rig = Rig::new(obedient(&["A", "B", "C"]));
    rig.order("B");
    rig.order("C");
    rig.edit(obedient(&["A", "C"]) + "assert(B == nil)")
        .unwrap();
    assert_eq!(rig.machine.previous(), None);
    rig.host.order = Some("B".into());
    assert!(rig.failure().contains("no state is named `B`"));
    assert_eq!(rig.order("back"), "C -C +A");

    rig.order("C");
    rig.edit(obedient(&["C"])).unwrap();
    rig.host.order = Some("back".into());
    assert!(rig.failure().contains("nowhere to go back to"));
}

#[test]
fn what_functions_stored_survives_and_what_the_file_defines_starts_afresh() {
    let script = |step: u32, rest: &str| {
        format!(
            "step = {step} A = {{ {rest} }}
             function A.Enter() A.count, total = 0, 0 end
             function A.Execute(h)
                 A.count, total = A.count + 1, total + step
                 h:say(('%d/%d/%s'):format(A.count, total, A.extra))
             end"
        )
    };
    let mut rig = Rig::new(script(10, "extra = true"));
    assert_eq!(rig.update(), "1/10/true");
    rig.edit(script(100, "")).unwrap();
    assert_eq!(rig.update(), "2/110/nil");
    rig.edit(script(1000, "")).unwrap();
    assert_eq!(rig.update(), "3/1110/nil");
    rig.edit(script(1000, "count = 50")).unwrap();
    assert_eq!(rig.update(), "51/2110/nil");
}

#[test]
fn the_hosts_globals_survive() {
    let lua = Lua::new();
    lua.globals().set("name", "Rosie").unwrap();
    let mut rig = Rig::with(lua, saying("1"));
    rig.edit(saying("name")).unwrap();
    assert_eq!(rig.update(), "Rosie");
}
