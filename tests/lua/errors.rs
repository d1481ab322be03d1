use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use statechart_runtime::ScriptedMachine;

use crate::host::{File, Host, Rig, obedient, short};

#[test]
fn an_error_names_the_state_the_function_and_the_line() {
    for (statement, cause) in [
        ("error('boom')", "boom"),
        ("error('boom', 0)", "boom"),
        (
            "error(setmetatable({}, { __tostring = function() return 'boom' end }))",
            "boom",
        ),
        ("return h:fail()", "the sensor is silent"),
        ("h:sya()", "attempt to call a nil value (method 'sya')"),
        (
            "local x = nil + 1",
            "attempt to perform arithmetic on a nil value",
        ),
    ] {
        let mut rig = Rig::new(format!("A = {{}}\nfunction A.Execute(h)\n{statement}\nend"));
        let error = rig.machine.update(&mut rig.host).unwrap_err();
        assert_eq!(short(&error), format!("logic.lua:3: in A.Execute: {cause}"));
        assert_eq!(
            (error.state(), error.function(), error.line()),
            (Some("A"), Some("Execute"), Some(3))
        );
        assert_eq!(
            (error.path(), error.message()),
            (rig.file.path.as_path(), cause)
        );
    }
}

#[test]
fn the_hosts_own_error_can_be_recovered() {
    let mut rig = Rig::new("A = { Execute = function(h) h:fail() end }");
    let error = rig.machine.update(&mut rig.host).unwrap_err();
    let cause = error
        .lua_error()
        .unwrap()
        .downcast_ref::<io::Error>()
        .unwrap();
    assert_eq!(cause.kind(), io::ErrorKind::TimedOut);
}

#[test]
fn a_failed_execute_loses_its_request() {
    let a =
        "A = { Execute = function(h) if not h.order then h:change_state('B') h:fail() end end }";
    let mut rig = Rig::new(obedient(&["B"]) + a);
    rig.failure();
    assert_eq!(rig.order("stay"), "");
    assert_eq!(rig.machine.state(), "A");
}

#[test]
fn a_transition_completes_and_returns_its_first_error() {
    let mut rig = Rig::new(
        "A = { Execute = function(h) h:change_state('B') end, Exit = function() error('first') end }
         B = { Enter = function(h) h:say('+B') error('second') end, Execute = function(h) h:say('B') end }",
    );
    assert_eq!(rig.failure(), "logic.lua:1: in A.Exit: first");
    assert_eq!(rig.update(), "+B B");
}

#[test]
fn a_computed_target_is_checked_before_any_exit() {
    let mut rig = Rig::new(obedient(&["A", "Busy"]));
    rig.host.order = Some("Bsy".into());
    assert_eq!(
        rig.failure(),
        "logic.lua:4: in A.Execute: no state is named `Bsy`; the nearest is `Busy`"
    );
    assert_eq!(rig.said(), "+A");
    assert_eq!(rig.order("Busy"), "A -A +Busy");
}

#[test]
fn exit_cannot_ask_for_a_transition() {
    for request in ["change_state('A')", "change_to_previous()"] {
        let mut rig = Rig::new(format!(
            "B = {{}} A = {{ Execute = function(h) h:change_state('B') end,\nExit = function(h) h:{request} end }}"
        ));
        assert_eq!(
            rig.failure(),
            "logic.lua:2: in A.Exit: `Exit` cannot ask for a transition; ask in `Enter` or `Execute`"
        );
        assert_eq!(rig.machine.state(), "B");
    }
}

#[test]
fn a_failed_load_exits_what_it_entered() {
    let (file, mut host) = (
        File::new(obedient(&["A"]) + "function A.Enter(h) h:fail() end"),
        Host::default(),
    );
    let error = ScriptedMachine::load(&file.path, "A", &mut host).unwrap_err();
    assert_eq!(error.function(), Some("Enter"));
    assert_eq!(host.said, ["-A"]);
}

#[test]
fn a_failed_stop_still_finishes() {
    let mut rig = Rig::new("A = { Exit = function(h) h:fail() end }");
    assert_eq!(
        rig.machine.stop(&mut rig.host).unwrap_err().function(),
        Some("Exit")
    );
    assert!(rig.machine.is_finished());
}

#[test]
fn a_host_object_kept_from_an_earlier_call_is_an_error() {
    let mut rig =
        Rig::new("A = { Enter = function(h) A.h = h end,\nExecute = function() A.h:say(1) end }");
    assert_eq!(
        rig.failure(),
        "logic.lua:2: in A.Execute: this object was lent to an earlier call; use the one that this function is given"
    );
}

#[test]
fn a_panic_finishes_the_machine_only_during_a_transition() {
    let mut rig = Rig::new(
        "A = { Execute = function(h) h:change_state('B') if not h.order then h:panic() end end }
         B = { Enter = function(h) h:panic() end, Exit = function(h) h:say('-B') end }",
    );
    assert!(catch_unwind(AssertUnwindSafe(|| rig.update())).is_err());
    assert_eq!(
        (rig.machine.state(), rig.machine.is_finished()),
        ("A", false)
    );
    assert!(catch_unwind(AssertUnwindSafe(|| rig.order("go"))).is_err());
    assert!(rig.machine.is_finished());
    rig.machine.stop(&mut rig.host).unwrap();
    assert_eq!(rig.said(), "");
}
