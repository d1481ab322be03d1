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

/// Says `x`, and then sets it to the order.
const STORING: &str = "A = { Execute = function(h) h:say(tostring(x)) x = h.order end }";

#[test]
fn a_global_keeps_its_value_while_the_top_level_gives_it_the_same_constant() {
    let long = format!("'{}'", "long".repeat(20));
    let after_edit = |before: &str, now: &str| {
        let mut rig = Rig::new(format!("x = {before} {STORING}"));
        rig.order("kept");
        assert_eq!(rig.edit(format!("{STORING} x = {now}")), Ok(true));
        rig.update()
    };
    for same in ["nil", "false", "1", "0.5", "0/0", "'text'", &long] {
        assert_eq!(after_edit(same, same), "kept", "{same}");
    }
    for (before, now) in [
        ("nil", "false"),
        ("1", "2"),
        ("1", "1.0"),
        ("'1'", "1"),
        ("0", "nil"),
    ] {
        assert_eq!(after_edit(before, now), now);
    }
    assert!(after_edit("{}", "{}").starts_with("table"));
    assert!(after_edit("print", "print").starts_with("function"));
}

#[test]
fn a_half_written_file_loses_nothing() {
    let half = "A = { Execute = function(h)
        h:say(('%s/%s'):format(visits, B and B.seen))
        if h.order then h:change_state(h.order) end
    end }\n";
    let whole = half.to_owned()
        + "visits = 0 B = { Enter = function(h) visits, B.seen = visits + 1, true h:change_state('A') end }";
    let mut rig = Rig::new(&whole);
    rig.order("B");
    rig.host.order = None;
    for _ in 0..2 {
        rig.file.write(half);
        rig.machine.reload().unwrap();
        assert_eq!((&*rig.update(), rig.machine.previous()), ("nil/nil", None));
    }
    rig.edit(&whole).unwrap();
    assert_eq!(
        (&*rig.update(), rig.machine.previous()),
        ("1/true", Some("B"))
    );
}

#[test]
fn a_kept_coroutine_runs_the_old_code_on_the_machines_globals() {
    let script = |word: &str| {
        format!(
            "declared = 0 function word() return '{word}' end A = {{}}
            function A.Enter()
                assigned, A.field = 0, 0
                resume = coroutine.wrap(function() while true do
                    declared, assigned, A.field = declared + 1, assigned + 1, A.field + 1
                    coroutine.yield(word())
                end end)
            end
            function A.Execute(h) h:say(resume()) h:say(declared + assigned + A.field) end"
        )
    };
    let lua = Lua::new();
    let mut rig = Rig::with(lua.clone(), script("old"));
    assert_eq!(rig.update(), "old 3");
    rig.edit(script("new")).unwrap();
    assert_eq!(rig.update(), "old 6");

    let before = lua.used_memory();
    for _ in 0..100 {
        rig.machine.reload().unwrap();
    }
    assert_eq!(rig.update(), "old 9");
    assert!(
        lua.used_memory() < 2 * before,
        "the versions in between are freed"
    );
}
