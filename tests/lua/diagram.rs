use crate::host::Rig;
use crate::support::awkward_labels::{LABELS, sets_direction, shown_by_mermaid};

fn lines(script: &str) -> Vec<String> {
    let diagram = Rig::new(script).machine.mermaid();
    let body = diagram.strip_prefix("stateDiagram-v2\n").unwrap();
    body.lines().map(|line| line.trim().into()).collect()
}

#[test]
fn it_shows_states_labels_and_conditions() {
    let script = r#"settings = { speed = 3 }
        A = {} -- state: Waiting
        -- state: on no table's line
        Work = { -- state: At work
            Execute = function(h)
                if h.order then
                    if h:ready( 1 ) -- why
                        and (x) then h:change_state("Pause") else h:change_state(h.order) end
                elseif x then h:change_state("A") h:change_state("A") end
            end,
        }
        Pause = { Execute = function(h) h:change_to_previous() end }
        A["Execute"] = function(h) h:change_state("Work") end"#;
    assert_eq!(
        lines(script),
        [
            r#"state "Waiting" as A"#,
            r#"state "At work" as Work"#,
            r#"state "Pause" as Pause"#,
            "[*] --> A",
            "A --> Work",
            "Work --> Pause : h.order, h#58;ready( 1 ) and (x)",
            r#"state "?" as _computed"#,
            "Work --> _computed : h.order, else",
            "Work --> A : x",
            "Pause --> Work : back",
        ]
    );
}

#[test]
fn an_edge_belongs_to_each_state_that_reaches_it() {
    let script = r#"A, B, C, D = {}, {}, {}, {}
        util = { rest = function(h) h:change_state("D") end }
        local function check(h) if x then check(h) end util.rest(h) end
        function A.Execute(h) check(h) end
        B.Execute = check
        function C.Enter(h) h:change_state("A") end function D.Enter(h) h:change_state("B") end"#;
    assert_eq!(
        lines(script)[5..],
        ["A --> D", "B --> D", "C --> A", "D --> B"]
    );
}

#[test]
fn names_and_labels_stay_text() {
    let script = r#"A = {} -- state: "<b>x</b>"; direction LR %% #1
        note = {} -- state: 1. a_b _c_
        _G["a b"] = {}
        function A.Execute(h) h:change_state(x and "note" or "a b") end"#;
    assert_eq!(
        lines(script),
        [
            r##"state "#34;#60;b#62;x#60;/b#62;#34;#59; direction#32;LR #37;#37; #35;1" as A"##,
            r#"state "1#46; a_b #95;c#95;" as _1"#,
            r#"state "a b" as _2"#,
            "[*] --> A",
            "A --> _1",
            "A --> _2",
        ]
    );
}

/// `.ci/diagrams` shows the snapshot to real viewers.
#[test]
fn awkward_labels_stay_text() {
    let labels: Vec<&str> = LABELS.iter().flat_map(|label| label.lines()).collect();
    // Named as they are, these states would start a line with `LR` after `direction`.
    let mut script = String::from(
        "A = { Execute = function(h) if h.direction then h:change_state('LR0') end end }\n",
    );
    for (index, label) in labels.iter().enumerate() {
        let next = (index + 1) % labels.len();
        script += &format!(
            "LR{index} = {{}} -- state: {label}
            function LR{index}.Execute(h)
                if x == [=[{label}]=] then h:change_state('LR{next}') end
            end\n"
        );
    }
    let diagram = Rig::new(script).machine.mermaid();
    let shown = shown_by_mermaid(&diagram);
    for label in labels {
        for text in [label.to_owned(), format!("x == [=[{label}]=]")] {
            assert!(shown.contains(&text), "{text}");
        }
    }
    assert!(shown.contains(&"h.direction".to_owned()));
    assert!(!sets_direction(&diagram));
    insta::assert_snapshot!(diagram);
}

#[test]
fn the_loops_of_a_state_share_one_arrow() {
    let script = r#"A = { Execute = function(h)
            if a then h:change_state("A") elseif b then h:change_state("A") end
            if a then h:change_state("A") end
            h:change_state("A")
        end }"#;
    assert_eq!(lines(script)[2..], ["A --> A : a<br>b<br>always"]);
}
