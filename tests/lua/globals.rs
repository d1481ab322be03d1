//! A script's globals behave as in plain Lua, and belong to its machine.

use statechart_runtime::mlua::{Lua, Value};

use crate::host::{File, Rig};

/// What `top` and then two calls of `execute` say in plain Lua, which a machine must say too.
fn as_in_plain_lua(top: &str, execute: &str) -> String {
    let script = format!(
        "local function say(h, ...) for i = 1, select('#', ...) do h:say(tostring((select(i, ...)))) end end
         A = {{ Execute = function(h) {execute} end }}
         {top}"
    );
    let plain = "local said = {} local h = { say = function(_, text) said[#said + 1] = text end }
        A.Execute(h) A.Execute(h) return table.concat(said, ' ')";
    let expected: String = Lua::new()
        .load(format!("{script}\n{plain}"))
        .eval()
        .unwrap();

    let mut rig = Rig::new(&script);
    assert_eq!([rig.update(), rig.update()].join(" "), expected, "{script}");
    expected
}

fn is_shared(lua: &Lua, name: &str) -> bool {
    lua.globals().raw_get::<Value>(name).unwrap() != Value::Nil
}

#[test]
fn a_global_that_was_set_to_nil_stays_private() {
    let script = "target = false A = {}
        function A.Enter() target = nil end
        function A.Execute(h) h:say(tostring(target)) target = 'mine' end";
    let lua = Lua::new();
    let mut rigs = [0, 1].map(|_| Rig::with(lua.clone(), script));
    assert_eq!(rigs.each_mut().map(Rig::update), ["nil", "nil"]);
    assert_eq!(rigs[0].update(), "mine");
    assert!(!is_shared(&lua, "target"));
}

#[test]
fn a_nil_at_the_top_level_hides_the_hosts_value() {
    let lua = Lua::new();
    lua.globals().set("n", 50).unwrap();
    let script = "n = nil A = {} function A.Execute(h) n = (n or 0) + 1 h:say(n) end";
    let mut rig = Rig::with(lua.clone(), script);
    assert_eq!(rig.update(), "1");
    rig.machine.reload().unwrap();
    assert_eq!(rig.update(), "2");
    assert_eq!(lua.globals().get::<u32>("n").unwrap(), 50);
}

#[test]
fn a_global_that_a_function_assigns_is_its_machines() {
    for assign in [
        "target = h.order",
        "_G.target = h.order",
        "load('target = ...')(h.order)",
        "coroutine.wrap(function() target = h.order end)()",
    ] {
        let script =
            format!("A = {{ Execute = function(h) h:say(tostring(target)) {assign} end }}");
        let lua = Lua::new();
        let [mut one, mut two] = [0, 1].map(|_| Rig::with(lua.clone(), &script));
        assert_eq!([one.order("1"), two.order("2")], ["nil", "nil"]);
        assert_eq!([one.update(), two.update()], ["1", "2"]);
        assert!(!is_shared(&lua, "target"));
    }
}

#[test]
fn a_global_of_the_hosts_stays_shared_when_a_script_clears_it() {
    let lua = Lua::new();
    lua.globals().set("target", false).unwrap();
    let script = "A = { Execute = function(h) target = h.order end }";
    let [mut one, mut two] = [0, 1].map(|_| Rig::with(lua.clone(), script));
    one.update();
    assert!(!is_shared(&lua, "target"));
    two.order("door");
    assert_eq!(lua.globals().get::<String>("target").unwrap(), "door");
}

#[test]
fn clearing_a_name_does_not_hide_what_the_host_sets_later() {
    let lua = Lua::new();
    let script = "A = { Execute = function(h) h:say(tostring(mail)) mail = nil end }";
    let mut rig = Rig::with(lua.clone(), script);
    assert_eq!(rig.update(), "nil");
    lua.globals().set("mail", "hello").unwrap();
    assert_eq!([rig.update(), rig.update()], ["hello", "nil"]);
}

#[test]
fn a_name_that_the_hosts_metatable_supplies_is_shared() {
    let lua = Lua::new();
    let host = "bound = { volume = 1 } setmetatable(_G, { __index = bound, __newindex = bound })";
    lua.load(host).exec().unwrap();
    Rig::with(
        lua.clone(),
        "A = { Enter = function() volume, mine = 2, 3 end }",
    );
    let seen: (u32, Value) = lua.load("return bound.volume, mine").eval().unwrap();
    assert_eq!(seen, (2, Value::Nil));
}

#[test]
fn a_standard_name_that_a_function_assigns_is_its_machines() {
    let lua = Lua::new();
    let globals = lua.globals();
    let names = globals.pairs::<String, Value>().map(Result::unwrap);
    let standard = Vec::from_iter(names.filter(|(name, _)| name != "_G"));
    assert!(standard.len() > 30);
    for (name, original) in standard {
        for value in ["'orc'", "nil"] {
            let script = format!(
                "A = {{ Execute = function(h) {name} = {value} h:say({name} == {value} and 'mine' or 'not') end }}"
            );
            assert_eq!(Rig::with(lua.clone(), script).update(), "mine", "{name}");
            assert_eq!(lua.globals().get::<Value>(&*name).unwrap(), original);
        }
    }
}

#[test]
fn a_standard_name_that_the_host_has_set_is_shared() {
    let lua = Lua::new();
    let host = "next, table, type = 1, {}, function() end";
    lua.load(host).exec().unwrap();
    let script = "A = { Enter = function() next, table, type = 2, 3, 4 end }";
    Rig::with(lua.clone(), script);
    let seen: (u32, u32, u32) = lua.load("return next, table, type").eval().unwrap();
    assert_eq!(seen, (2, 3, 4));
}

#[test]
fn a_standard_name_can_be_removed() {
    assert_eq!(as_in_plain_lua("os = nil", "say(h, os)"), "nil nil");
}

#[test]
fn loaded_code_shares_the_scripts_globals() {
    let config = File::new("SPEED = SPEED + 8 return 'a', 'b'");
    let path = config.path.display();
    for load in [
        format!("dofile([[{path}]])"),
        format!("loadfile([[{path}]])()"),
        "load('SPEED = SPEED + 8')()".into(),
        "_G.load('SPEED = SPEED + 8', 'name', 't')()".into(),
    ] {
        let at_top = format!("SPEED = 1 {load}");
        assert_eq!(as_in_plain_lua(&at_top, "say(h, SPEED)"), "9 9");
        let later = format!("{load} say(h, SPEED)");
        assert_eq!(as_in_plain_lua("SPEED = 1", &later), "9 17");
    }
    let results = format!("say(h, dofile([[{path}]]))");
    assert_eq!(as_in_plain_lua("SPEED = 1", &results), "a b a b");
}

#[test]
fn loading_keeps_its_other_behaviour() {
    let pausing = File::new("coroutine.yield('paused')");
    for execute in [
        "say(h, load('return x', 'name', 't', { x = 2 })())",
        "say(h, (pcall(load('return x', 'name', 't', nil))))",
        "say(h, load('1 +'))",
        "say(h, pcall(dofile, 'no such file'))",
        "say(h, loadfile('no such file'))",
        &format!(
            "say(h, coroutine.wrap(dofile)([[{}]]))",
            pausing.path.display()
        ),
    ] {
        as_in_plain_lua("x = 1", execute);
    }
}

#[test]
fn what_another_file_defines_is_private_and_may_be_a_state() {
    let other = File::new("B = { Enter = function(h) h:say('in B') end }");
    let script = format!(
        "dofile([[{}]]) A = {{ Execute = function(h) h:change_state('B') end }}",
        other.path.display()
    );
    let lua = Lua::new();
    assert_eq!(Rig::with(lua.clone(), script).update(), "in B");
    assert!(!is_shared(&lua, "B"));
}

#[test]
fn what_the_host_has_removed_or_replaced_stays_so() {
    let lua = Lua::new();
    let changes =
        "load, rawset, rawget, type = nil function dofile(name) return 'packed ' .. name end";
    lua.load(changes).exec().unwrap();
    let script = "A = { Execute = function(h) h:say(tostring(load)) h:say(dofile('map')) end }";
    assert_eq!(Rig::with(lua, script).update(), "nil packed map");
}

const STRICT: &str = "setmetatable(_G, {
    __newindex = function(_, name) error('undeclared ' .. name, 2) end,
    __index = function(_, name) error('undeclared ' .. name, 2) end,
})";

#[test]
fn a_strict_g_keeps_the_library_and_refuses_what_is_undeclared() {
    let top = format!("count = 0 {STRICT}");
    let execute = "count = count + 1 say(h, math.floor(count + 0.5), rawget(_G, 'typo'), rawget(_G, 'math') == math)
        say(h, (pcall(function() return typo end)), (pcall(function() typo = 1 end)))";
    assert_eq!(
        as_in_plain_lua(&top, execute),
        "1 nil true false false 2 nil true false false"
    );
    let mut rig = Rig::new(format!(
        "A = {{ Execute = function()\ntypo = 1 end }}\n{STRICT}"
    ));
    assert_eq!(rig.failure(), "logic.lua:2: in A.Execute: undeclared typo");
}

#[test]
fn the_metatable_of_g_is_the_scripts_alone() {
    for (top, execute) in [
        ("", "say(h, getmetatable(_G))"),
        (
            "local mt = {} setmetatable(_G, mt) mt.__index = { x = 3 }",
            "say(h, x, y, math.pi)",
        ),
        (
            "kept = {} setmetatable(_G, { __newindex = kept })",
            "x = 1 say(h, x, kept.x)",
        ),
        (
            "setmetatable(_G, { __metatable = 'locked' })",
            "say(h, getmetatable(_G), (pcall(setmetatable, _G, {})))",
        ),
        (
            &format!("{STRICT} setmetatable(_G, nil)"),
            "say(h, x, math.pi)",
        ),
        (
            "",
            "say(h, getmetatable(setmetatable({}, { __metatable = 1 })), getmetatable('').__name, (pcall(setmetatable, {})))",
        ),
    ] {
        as_in_plain_lua(top, execute);
    }
    let lua = Lua::new();
    let _strict = Rig::with(lua.clone(), format!("A = {{}} {STRICT}"));
    assert_eq!(lua.load("return typo").eval::<Value>().unwrap(), Value::Nil);
}

#[test]
fn a_global_declared_with_rawset_is_private_and_outlives_a_reload() {
    let script = format!(
        "A = {{}} function A.Enter() rawset(_G, 'count', 0) end
         function A.Execute(h) count = count + 1 h:say(count) end {STRICT}"
    );
    let lua = Lua::new();
    let mut rig = Rig::with(lua.clone(), script);
    for expected in ["1", "2", "3"] {
        assert_eq!(rig.update(), expected);
        rig.machine.reload().unwrap();
    }
    assert!(!is_shared(&lua, "count"));
}

#[test]
fn a_host_with_strict_globals_runs_a_script() {
    let lua = Lua::new();
    lua.load(STRICT).exec().unwrap();
    let script =
        "n = nil A = { Execute = function(h) n = (n or 0) + 1 new = n h:say(new) return typo end }";
    let mut rig = Rig::with(lua, script);
    assert!(rig.failure().ends_with("undeclared typo"));
    assert_eq!(rig.said(), "1");
}

#[test]
fn a_module_sees_the_lua_states_globals() {
    let module = File::new("return { speed = function() return SPEED end }");
    let lua = Lua::new();
    lua.globals().set("SPEED", 2).unwrap();
    let script = format!(
        "package.path = [[{}]] SPEED = 1 local module = require('any')
         A = {{ Execute = function(h) h:say(module.speed()) end }}",
        module.path.display()
    );
    assert_eq!(Rig::with(lua, script).update(), "2");
}
