use crate::host::{Rig, refusal};

#[test]
fn every_unknown_target_is_reported_with_its_line_and_the_nearest_name() {
    let script = r#"A = {} Straight = {} Clean = {}
        function A.Execute(h)
            if false then h:change_state("Stright") end
            h:change_state(h.order and "clean" or ("A"))
        end
        local function unused(h) return h.change_state(h, 'Claen') end"#;
    assert_eq!(
        refusal(script),
        "logic.lua:3: no state is named `Stright`; the nearest is `Straight`\n\
         logic.lua:4: no state is named `clean`; the nearest is `Clean`\n\
         logic.lua:6: no state is named `Claen`; the nearest is `Clean`"
    );
}

#[test]
fn comments_and_strings_hold_no_calls() {
    let mut rig = Rig::new(
        r#"-- h:change_state("X")
        --[[ h:change_state("Y") ]]
        A = { Enter = function(h) h:say('h:change_state("Z")') end }"#,
    );
    assert_eq!(rig.said(), r#"h:change_state("Z")"#);
}

#[test]
fn the_initial_state_must_be_a_global_table() {
    let missing = "logic.lua: the initial state is missing:";
    assert_eq!(
        refusal("Aa = {}"),
        format!("{missing} no state is named `A`; the nearest is `Aa`")
    );
    assert_eq!(
        refusal("A = 1"),
        format!("{missing} no state is named `A`; the script defines no global table")
    );
    assert_eq!(
        refusal("local A = {}"),
        format!("{missing} `A` is local, but a state is a global table; remove `local`")
    );
}

#[test]
fn a_near_miss_suggests_the_right_function() {
    let misses = [
        ("execute", "Execute"),
        ("Excute", "Execute"),
        ("ENTER", "Enter"),
        ("on_enter", "Enter"),
        ("OnExit", "Exit"),
        ("Exti", "Exit"),
    ];
    for (wrong, right) in misses {
        let expected = format!(
            "logic.lua:2: the machine never calls `A.{wrong}`; did you mean `{right}`? if it is a helper, rename it"
        );
        assert_eq!(
            refusal(format!("A = {{}}\nfunction A.{wrong}(h) end")),
            expected
        );
        assert_eq!(
            refusal(format!("A = {{}}\nA['{wrong}'] = function(h) end")),
            expected
        );
        assert_eq!(
            refusal(format!("A = {{\n{wrong} = function(h) end }}")),
            expected
        );
    }
    assert!(
        refusal("A = {} Untargeted = { execute = function() end }")
            .contains("`Untargeted.execute`")
    );
}

#[test]
fn helpers_and_data_are_not_near_misses() {
    let mut rig = Rig::new(
        r#"system = os
        events = { emit = function() return "emitted" end }
        A = { exit = "north", center = function() end, Enter = function(h) h:say(events.emit()) end }"#,
    );
    assert_eq!(rig.said(), "emitted");
}

#[test]
fn a_function_must_be_one() {
    assert_eq!(
        refusal("A = {}\nA.Exit = 'B'"),
        "logic.lua:2: `A.Exit` must be a function, but its type is string"
    );
}

#[test]
fn a_colon_and_a_dot_in_each_others_place_are_refused() {
    assert_eq!(
        refusal("A = {}\nfunction A:Execute(h)\nh.change_state('A')\nh.change_to_previous() end"),
        "logic.lua:2: `A.Execute` is given the host object alone; declare it with `.`, not `:`\n\
         logic.lua:3: `change_state` is a method; call it with `:`, not `.`\n\
         logic.lua:4: `change_to_previous` is a method; call it with `:`, not `.`"
    );
}

#[test]
fn errors_of_syntax_and_of_the_top_level_have_a_line() {
    assert_eq!(
        refusal("A = {}\nif then"),
        "logic.lua:2: unexpected symbol near 'then'"
    );
    assert_eq!(
        refusal("A = {}\nfunction B.Enter() end"),
        "logic.lua:2: attempt to index a nil value (global 'B')"
    );
}

#[test]
fn the_checks_read_all_of_lua_5_4() {
    let deep = format!(
        "x = {}1{}",
        "(function() return ".repeat(60),
        " end)()".repeat(60)
    );
    let parentheses = format!("x = {}1{}", "(".repeat(180), ")".repeat(180));
    let long = format!("x = 1{}", " + 1".repeat(1000));
    for code in [
        "local a <const>, b <close> = 7 // 2 | 1 << 3 ~ ~0 & 1 >> 1, nil",
        "for i = 1, 2 do goto next ::next:: end",
        "x = 0x1.8p3 + 0xA + 1e-2 + .5 + 5. + 0x.1 + 0X1P-2",
        "x = '\\u{3042}\\z\n  \\x41\\\n' .. [==[ ]] ]==]",
        ";x = 1;; do ; end ;(print)()",
        "function f() ; return; end",
        "while true do break; x = 1 end",
        "while true do break ::done:: end",
        "x = 1 \x0c \x0b y = 2",
        "--[==x\n--[",
        "--[[あ]] x = 'い' .. [[う\nえ]] .. '\\\\' while x do ; break end -- お",
        "x = { 1; 2; function() ; end; } repeat ; until x ::a:: ; if x then ; else ; end",
        "x = 2^-3 .. -2 - - 1 .. 1 local y<const> = 1",
        &deep,
        &parentheses,
        &long,
    ] {
        let line = code.lines().count() + 1;
        let script = format!("{code}\nA = {{ Enter = function(h) h:change_state('B') end }}");
        let message = refusal(script);
        assert!(
            message.starts_with(&format!("logic.lua:{line}: no state is named `B`")),
            "{code}: {message}"
        );
    }
}

#[test]
fn a_table_of_data_is_no_state() {
    for data in [
        "setmetatable({}, { __index = function() return 0 end })",
        "setmetatable({}, { __index = function(_, key) error('no ' .. key) end })",
        "setmetatable({}, { __index = function(t, key) t[key] = {} return t[key] end })",
        "setmetatable({}, { __index = function() return print end })",
        "setmetatable({}, { __index = { Exit = 'north' } })",
        "{ Enter = 13, Escape = 27 }",
        "{ Enter = print, Exit = 'q', Edit = function() end }",
    ] {
        let script = format!(
            "data = {data} A = {{ Enter = function(h) h:say(tostring(rawget(data, 'Execute'))) end }}"
        );
        let mut rig = Rig::new(script);
        assert_eq!(rig.said(), "nil", "{data}");
        assert!(!rig.machine.mermaid().contains("data"), "{data}");
    }
}

#[test]
fn a_computed_target_makes_a_state_of_a_table_or_is_refused_before_exit() {
    let mut rig = Rig::new(
        "keys = { Enter = 13 }
        local base = { Enter = function(h) h:say('inherited') end }
        B = setmetatable({}, { __index = function(_, key) return base[key] end })
        A = { Execute = function(h) h:change_state(h.order) end, Exit = function(h) h:say('-A') end }",
    );
    rig.host.order = Some("keys".into());
    assert_eq!(
        rig.failure(),
        "logic.lua:4: in A.Execute: `keys.Enter` must be a function, but its type is integer"
    );
    assert_eq!(rig.order("B"), "-A inherited");
}
