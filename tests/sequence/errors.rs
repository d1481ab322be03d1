//! What the compiler reports, and the limits.

use std::fmt::Write;

use crate::support::{assert_messages, build_and_run, refusal};

#[test]
fn messages() {
    assert_messages("tests/ui/sequence");
}

#[test]
fn each_body_that_hides_a_guard_has_an_error() {
    let errors = include_str!("../ui/sequence/guards.stderr");
    let lines = include_str!("../ui/sequence/guards.rs").lines();
    let bodies: Vec<_> = lines
        .filter(|it| it.contains("wait!") || it.contains("step!"))
        .collect();
    assert!(bodies.len() >= 50);
    for body in bodies {
        assert!(errors.contains(body.trim()), "{body}");
    }
}

/// Checks that `body`, which counts in `n`, reaches `count` in `updates` updates.
fn counting(body: &str, updates: usize, count: usize) -> String {
    format!(
        "{{ let mut body = sequence!(|n: &mut usize| {{ {body} }});
            let (mut n, mut updates) = (0, 1);
            while body.update(&mut n, Default::default()).is_running() {{ updates += 1; }}
            assert_eq!((updates, n), ({updates}, {count})); }}\n"
    )
}

fn keeping(locals: usize) -> String {
    let declared: String = (0..locals).map(|it| format!("let a{it} = 1;")).collect();
    let used: String = (0..locals).map(|it| format!("*n += a{it};")).collect();
    format!("{declared} wait!(1 frame); {used} wait!(1 frame); {used}")
}

#[test]
fn bodies_at_the_limits_run() {
    let mut cases = String::new();
    // Past 254 waits, the position no longer fits in a byte.
    for waits in [253, 254, 255, 256, 4096] {
        cases += &counting(&"*n += 1; wait!(1 frame);".repeat(waits), waits + 1, waits);
    }
    cases += &counting(&keeping(128), 3, 256);
    cases += &counting(
        &("finally!({ *n += 1 });".repeat(128) + "wait!(0s);"),
        2,
        128,
    );
    cases += &counting(&format!("*n = {}7;", "!!".repeat(500)), 1, 7);
    let branches = "{ wait!(0s); *n += 1; },".repeat(256);
    cases += &counting(&format!("all!({branches});"), 2, 256);
    let nested = "if true {".repeat(120) + "wait!(0s);" + &"} *n += 1;".repeat(120);
    cases += &counting(&nested, 2, 120);
    let program = format!("use statechart_runtime::*; fn main() {{ {cases} }}");
    build_and_run("limits", &program);
}

#[test]
fn bodies_past_the_limits_are_refused() {
    // Each case is one long line, then the line at fault, which alone shows in the message.
    let cases = [
        "wait!(0s);".repeat(8192) + "\nwait!(1s);\n",
        keeping(129).replacen("let a128 = 1;", "\nlet a128 = 1;\n", 1),
        "finally!({});".repeat(128) + "\nfinally!({});\n",
        "{".repeat(127) + "\n{\n" + &"}".repeat(128),
        "1".to_owned() + &" + 1".repeat(1006) + "\n+ 1\n",
    ];
    let mut program = String::from("use statechart_runtime::sequence;\nfn main() {\n");
    for body in cases {
        writeln!(
            program,
            "let _ = sequence!(|n: &mut usize| {{ let _ = n; {body} }});"
        )
        .unwrap();
    }
    let expected = include_str!("../ui/sequence/past_limits.txt");
    assert_eq!(refusal("past_limits", &(program + "}")), expected);
}
