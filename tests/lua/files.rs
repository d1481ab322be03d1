use statechart_runtime::ScriptedMachine;

use crate::host::{File, Host, Rig, refusal};

const SCRIPT: &str = "-- 掃除ロボット
A = {} -- state: 向きを変更する
function A.Execute(h) -- 毎フレーム
    h:say([[あ
い]])
    if h.order ~= '止' then h:change_state('A') end
    h:fail()
end
";

fn observe(text: &str) -> [String; 3] {
    let mut rig = Rig::new(text);
    [rig.failure(), rig.said(), rig.machine.mermaid()]
}

#[test]
fn a_script_works_however_it_was_saved() {
    let clean = observe(SCRIPT);
    assert_eq!(
        clean[..2],
        ["logic.lua:7: in A.Execute: the sensor is silent", "あ\nい"]
    );
    assert!(
        clean[2].contains("state \"向きを変更する\" as A")
            && clean[2].contains("A --> A : h.order #126;= '止'")
    );
    for saved in [
        format!("\u{feff}{SCRIPT}"),
        SCRIPT.replace('\n', "\r\n"),
        SCRIPT.replace('\n', "\r"),
        format!("\u{feff}{}", SCRIPT.trim_end().replace('\n', "\r\n")),
        SCRIPT.replace("-- 掃除ロボット", "#!/usr/bin/env lua"),
    ] {
        assert_eq!(observe(&saved), clean);
    }
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let message =
        |line| format!("logic.lua:{line}: the script is not UTF-8 text; save it as UTF-8");
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        refusal(b"A = {}\n-- \x91\x7c\x8f\x9c"),
        message(2),
        "Shift JIS"
    );
    assert_eq!(refusal(utf16("\u{feff}A = {}")), message(1));
    assert_eq!(
        refusal(utf16("A = {}")),
        "logic.lua:1: the script holds a zero byte, as UTF-16 does; save it as UTF-8"
    );
}

#[test]
fn a_long_path_keeps_its_line_numbers() {
    for padding in ["", "a", "aa"] {
        let file = File::new("");
        let path = file
            .path
            .with_file_name(format!("{}{padding} 1.lua", "掃除".repeat(20)));
        std::fs::write(&path, "A = {}\nfunction A.Enter()\nerror('boom') end").unwrap();
        let error = ScriptedMachine::load(&path, "A", &mut Host::default()).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("{}:3: in A.Enter: boom", path.display())
        );
    }
}
