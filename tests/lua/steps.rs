use statechart_runtime::mlua::{Lua, UserData, UserDataMethods};
use statechart_runtime::{ScriptError, ScriptedMachine};

use crate::host::{File, Host, Rig, obedient};

#[test]
fn a_transition_is_execute_exit_enter_and_the_new_execute_waits() {
    let mut rig = Rig::new(obedient(&["A", "B"]));
    assert_eq!(rig.said(), "+A");
    assert_eq!((rig.machine.state(), rig.machine.previous()), ("A", None));
    assert_eq!(rig.update(), "A");
    assert_eq!(rig.order("B"), "A -A +B");
    assert_eq!(
        (rig.machine.state(), rig.machine.previous()),
        ("B", Some("A"))
    );
}

#[test]
fn every_way_to_write_a_function_works_and_an_absent_one_does_nothing() {
    let mut rig = Rig::new(
        r#"A = {}
        A["Execute"] = function(h) h:say(1) h:change_state("B") end
        B = {}
        function B.Execute(h) h:say(2) h:change_state "C" end
        C = { ["Execute"] = function(h) h:say(3) h:change_state [[D]] end }
        _G.D = setmetatable({}, { __index = { Execute = function(h) h:say(4) h:change_state("E") end } })
        E = {}
        function E:Execute() self:say(5) self.change_state(self, "\70") end
        F = {}"#,
    );
    assert_eq!(
        [(); 6].map(|()| rig.update()),
        ["1", "2", "3", "4", "5", ""]
    );
    assert_eq!(rig.machine.state(), "F");
}

#[test]
fn the_last_request_wins() {
    let a = r#"A = { Execute = function(h) h:change_state("B") h:change_state("C") end }"#;
    assert_eq!(Rig::new(obedient(&["B", "C"]) + a).update(), "+C");
}

#[test]
fn enter_redirects_at_load_and_in_an_update() {
    let a = r#"A = { Enter = function(h) h:change_state("B") h:say("+A") end, Exit = function(h) h:say("-A") end }"#;
    let mut rig = Rig::new(obedient(&["B"]) + a);
    assert_eq!(rig.said(), "+A -A +B");
    assert_eq!(rig.order("A"), "B -B +A -A +B");
    assert_eq!(
        (rig.machine.state(), rig.machine.previous()),
        ("B", Some("A"))
    );
}

#[test]
fn going_back_swaps_and_a_self_transition_keeps_the_way_back() {
    let mut rig = Rig::new(obedient(&["A", "B", "C"]));
    assert_eq!(
        rig.order("back"),
        "+A A -A +A",
        "with no previous state it is the initial one"
    );
    rig.order("B");
    rig.order("C");
    assert_eq!(rig.order("C"), "C -C +C");
    assert_eq!(rig.order("back"), "C -C +B");
    assert_eq!(rig.order("back"), "B -B +C");
}

#[test]
fn stop_exits_once_and_finishes() {
    let mut rig = Rig::new(obedient(&["A"]));
    assert!(!rig.machine.is_finished());
    rig.machine.stop(&mut rig.host).unwrap();
    rig.machine.stop(&mut rig.host).unwrap();
    rig.machine.reload().unwrap();
    assert!(rig.machine.update(&mut rig.host).unwrap().is_finished());
    assert_eq!(rig.said(), "+A -A");
    assert_eq!(rig.machine.state(), "A");
}

#[test]
fn each_call_may_lend_another_object() {
    let mut rig = Rig::new(obedient(&["A"]));
    let mut other = Host::default();
    rig.machine.update(&mut other).unwrap();
    assert_eq!(other.said, ["A"]);
    assert_eq!(rig.said(), "+A");
}

#[test]
fn a_script_reads_and_writes_the_hosts_globals() {
    let lua = Lua::new();
    lua.globals().set("count", 1).unwrap();
    let mut rig = Rig::with(
        lua.clone(),
        "A = { Execute = function() count = count * 2 end }",
    );
    rig.update();
    assert_eq!(lua.globals().get::<i32>("count").unwrap(), 2);
    lua.globals().set("count", 10).unwrap();
    rig.update();
    assert_eq!(lua.globals().get::<i32>("count").unwrap(), 20);
}

#[test]
fn a_machine_can_update_another_in_the_same_lua_state() {
    struct Parent(Rig);
    impl UserData for Parent {
        fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
            methods.add_method_mut("order", |_, parent, to: String| Ok(parent.0.order(&to)));
        }
    }
    let lua = Lua::new();
    let mut parent = Parent(Rig::with(lua.clone(), obedient(&["A", "B"])));
    let file =
        File::new(r#"Z = {} A = { Execute = function(p) p:change_state("Z") p:order("B") end }"#);
    let mut outer = ScriptedMachine::load_with(lua.clone(), &file.path, "A", &mut parent).unwrap();
    let mut sibling = Rig::with(lua, obedient(&["C", "A"]));
    outer.update(&mut parent).unwrap();
    assert_eq!(sibling.order("C"), "+A A -A +C");
    assert_eq!((outer.state(), parent.0.machine.state()), ("Z", "B"));
}

#[test]
fn a_coroutine_can_span_updates() {
    let mut rig = Rig::new(
        r#"B = {} A = {}
        function A.Enter()
            A.plan = coroutine.wrap(function(h) h:say(1) h = coroutine.yield() h:change_state("B") end)
        end
        function A.Execute(h) A.plan(h) end"#,
    );
    assert_eq!(rig.update(), "1");
    rig.update();
    assert_eq!(rig.machine.state(), "B");
}

#[test]
fn the_error_fits_a_boxed_thread_safe_error() {
    let error: Box<dyn std::error::Error + Send + Sync> =
        ScriptedMachine::load("no/such.lua", "A", &mut Host::default())
            .unwrap_err()
            .into();
    assert!(error.is::<ScriptError>());
    assert!(
        error
            .to_string()
            .starts_with("no/such.lua: cannot read the script: ")
    );
}
