use statechart_runtime::mlua::Lua;
use statechart_runtime::{ScriptLimits, ScriptedMachine};

use crate::host::{File, Host, Rig, refusal};

const ENDLESS: &str =
    "still running after 1000000 instructions; end the loop, or raise `ScriptLimits::instructions`";
const FULL: &str = "the memory limit is reached; keep less, or raise `ScriptLimits::memory`";

/// Runs `code` on line 2 until the host gives an order.
fn executing(code: &str) -> String {
    format!(
        "A = {{ Execute = function(h) if h.order then for _ = 1, 5000 do end return h:say('ok') end\n{code}\nend }}"
    )
}

#[test]
fn an_endless_loop_ends_in_an_error_and_the_machine_goes_on() {
    for code in [
        "while true do end",
        "local function f() return f() end f()",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(function() while true do end end, tostring) end",
        "coroutine.wrap(function() while true do end end)()",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    ] {
        let mut rig = Rig::new(executing(code));
        assert_eq!(
            rig.failure(),
            format!("logic.lua:2: in A.Execute: {ENDLESS}"),
            "{code}"
        );
        assert_eq!(rig.order("rest"), "ok");
    }
}

#[test]
fn a_loop_that_died_in_a_coroutine_is_still_reported() {
    let mut rig = Rig::new(executing(
        "coroutine.resume(coroutine.create(function() while true do end end))",
    ));
    assert!(rig.failure().ends_with(ENDLESS));
}

#[test]
fn the_top_level_is_limited_too() {
    assert_eq!(
        refusal("A = {}\nwhile true do end"),
        format!("logic.lua:2: {ENDLESS}")
    );
    assert_eq!(
        refusal("A = 'x' while true do A = A .. A end"),
        format!("logic.lua: {FULL}")
    );
}

#[test]
fn the_instruction_limit_is_per_function_and_can_be_set() {
    let mut rig = Rig::new(executing("for _ = 1, 9000 do end"));
    rig.machine
        .set_limits(ScriptLimits::default().instructions(10_000));
    for _ in 0..50 {
        rig.update();
    }
    rig.machine
        .set_limits(ScriptLimits::default().instructions(6000));
    assert!(rig.failure().contains("after 6000 instructions"));
}

#[test]
fn limits_can_be_raised_before_the_first_line_runs() {
    let script = "A = {} for _ = 1, 1100000 do end";
    assert!(refusal(script).ends_with(ENDLESS));
    let (file, limits) = (
        File::new(script),
        ScriptLimits::default().instructions(2_000_000),
    );
    ScriptedMachine::load_with_limits(Lua::new(), limits, &file.path, "A", &mut Host::default())
        .unwrap();
}

#[test]
fn runaway_memory_ends_in_an_error_and_the_machine_goes_on() {
    let mut rig = Rig::new(executing("local s = ('x'):rep(2 << 20)"));
    rig.update();
    rig.machine
        .set_limits(ScriptLimits::default().memory(1 << 20));
    assert_eq!(rig.failure(), format!("logic.lua:1: in A.Execute: {FULL}"));
    assert_eq!(rig.order("rest"), "ok");
}

#[test]
fn a_script_that_filled_the_memory_can_be_replaced() {
    let mut rig = Rig::new(executing("while true do list = { list } end") + " list = {}");
    rig.machine
        .set_limits(ScriptLimits::default().memory(1 << 20));
    assert!(rig.failure().ends_with(FULL));
    assert_eq!(rig.edit(executing("h:say(#('x'):rep(100000))")), Ok(true));
    assert_eq!(rig.update(), "100000");
}

#[test]
fn a_long_run_with_reloads_stays_within_a_small_limit() {
    let lua = Lua::new();
    let mut rig = Rig::with(lua.clone(), executing("local garbage = { h }"));
    rig.machine
        .set_limits(ScriptLimits::default().memory(256 << 10));
    for _ in 0..100 {
        rig.machine.reload().unwrap();
        for _ in 0..500 {
            rig.update();
        }
    }
    assert!(lua.used_memory() < 256 << 10);
}

#[test]
fn the_hosts_own_memory_limit_holds() {
    let lua = Lua::new();
    lua.set_memory_limit(1 << 20).unwrap();
    let mut rig = Rig::with(lua.clone(), executing("local s = ('x'):rep(2 << 20)"));
    assert!(rig.failure().ends_with(FULL));
    assert_eq!(lua.set_memory_limit(0).unwrap(), 1 << 20);
}

#[test]
fn the_hosts_own_lua_code_is_not_limited() {
    let lua = Lua::new();
    let mut rig = Rig::with(lua.clone(), executing("while true do end"));
    rig.machine
        .set_limits(ScriptLimits::default().instructions(1000).memory(1 << 20));
    rig.failure();
    let length = lua
        .load("for _ = 1, 9000 do end return #('x'):rep(2 << 20)")
        .eval::<usize>();
    assert_eq!(length.unwrap(), 2 << 20);
}

#[test]
fn endless_recursion_is_an_error() {
    let mut rig = Rig::new(executing("local function f() return 1 + f() end f()"));
    rig.machine.set_limits(
        ScriptLimits::default()
            .instructions(u64::MAX)
            .memory(1 << 30),
    );
    assert_eq!(rig.failure(), "logic.lua:2: in A.Execute: stack overflow");
}

#[test]
fn a_call_takes_a_thousand_redirects_and_no_more() {
    let script = |redirects: u32| {
        format!(
            "A = {{ Execute = function(h) h:change_state('B') end }} left = {redirects}
             B = {{ Enter = function(h) left = left - 1 if left >= 0 then h:change_state('B') end end,
                    Execute = function(h) h:say(left) end }}"
        )
    };
    let mut rig = Rig::new(script(1000));
    rig.update();
    assert_eq!(rig.update(), "-1");

    let mut rig = Rig::new(script(1001));
    assert_eq!(
        rig.failure(),
        "logic.lua:2: in B.Enter: more than 1000 redirects in one call; break the cycle"
    );
    assert_eq!(rig.update(), "0");
}

#[test]
fn the_limit_misses_only_a_coroutine_that_is_older_than_the_first_machine() {
    let lua = Lua::new();
    let make = |name: &str| {
        let code = format!("{name} = coroutine.wrap(function() for _ = 1, 1100000 do end end)");
        lua.load(code).exec().unwrap();
    };
    make("older");
    let mut rig = Rig::with(
        lua.clone(),
        "A = { Execute = function(h) _G[h.order]() end }",
    );
    make("newer");
    rig.order("older");
    rig.host.order = Some("newer".into());
    assert!(rig.failure().ends_with(ENDLESS));
}
