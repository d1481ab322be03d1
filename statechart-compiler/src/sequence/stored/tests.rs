use quote::{ToTokens, format_ident};

use super::*;

/// The lowering of `body`, and the text of its errors.
fn lowered(body: &str, has_dt_and_error: bool) -> (Stored, String) {
    let names = |names: &[&str]| names.iter().map(|it| format_ident!("{it}")).collect();
    let host = Host {
        lent: names(&["robot", "input", "script"]),
        state_data: names(&["script"]),
        update_only: names(&["input"]),
        dt: has_dt_and_error.then(|| format_ident!("dt")),
        error: has_dt_and_error.then(|| (syn::parse_quote!(E), format_ident!("error"))),
        ..Host::new(quote!(::runtime), format_ident!("this"))
    };
    let mut errors = Errors::default();
    let block = syn::parse_str(&format!("{{ {body} }}")).unwrap();
    let stored = lower(block, &host, &mut errors);
    (stored, errors.to_token_stream().to_string())
}

fn accepted(body: &str) -> Stored {
    let (stored, errors) = lowered(body, true);
    assert_eq!(errors, "", "{body}");
    stored
}

fn fields(body: &str) -> String {
    let text = |field: &StoredField| {
        let ty = field.ty.to_string().replace(" ", "");
        let paths = [
            "::core::option::",
            "::core::primitive::",
            "::runtime::__private::sequence::",
        ];
        let ty = paths.iter().fold(ty, |ty, path| ty.replace(path, ""));
        format!("{}: {ty}", field.name)
    };
    let fields: Vec<_> = accepted(body).fields.iter().map(text).collect();
    fields.join(", ")
}

#[test]
fn the_fields_are_those_of_the_saved_format() {
    assert_eq!(
        fields("let dropped = 1; wait!(until robot.ok);"),
        "wait: u8"
    );
    assert_eq!(fields(&"wait!(until true);".repeat(254)), "wait: u8");
    assert_eq!(fields(&"wait!(until true);".repeat(255)), "wait: u16");
    assert_eq!(
        fields(
            "let wait: A = 1; let home: B = 2; step!(|f| f == home);
             let home: C = 3;
             for i in 0..3 { race!({ wait!(1s); }, { over!(1s, |t| go(wait, home, i, t)); }); }"
        ),
        "wait: u8, wait_frames: u32, branch_1_wait: u8, branch_1_wait_time_left: Nanos, \
         branch_2_wait: u8, branch_2_wait_time_left: Nanos, branch_2_wait_time_total: Nanos, \
         wait_2: Option<A>, home: Option<B>, home_2: Option<C>, for_1_next: Option<usize>, \
         for_1_left: Option<usize>, i: Option<usize>"
    );
}

#[test]
#[cfg(feature = "serde")]
fn the_shape_follows_the_waits_and_nothing_else() {
    let body = "let a: u8 = 1; finally!({ f(a) }); loop { if x { wait!(1s); } wait!(2 frames); }";
    let shape = |from: &str, to: &str| {
        assert!(body.contains(from));
        accepted(&body.replace(from, to)).layout.old_shape
    };
    let original = accepted(body).layout.old_shape;
    for (from, to) in [
        ("1s", "5min"),
        ("2 frames", "0 frames"),
        ("if x", "let b = 2; if y { g(b) } else if x"),
        ("frames);", "frames); if z { break }"),
    ] {
        assert_eq!(shape(from, to), original, "{to}");
    }
    for (from, to) in [
        ("1s", "1 frame"),
        ("wait!(1s);", "wait!(1s); wait!(1s);"),
        ("if x", "while x"),
        ("} wait!(2 frames);", "wait!(2 frames); }"),
        ("finally!({ f(a) });", "finally!({ f(a) }); finally!({});"),
        ("a: u8 = 1; finally!({ f(a)", "b: u8 = 1; finally!({ f(b)"),
    ] {
        assert_ne!(shape(from, to), original, "{to}");
    }
}

#[test]
fn the_waits_are_listed_in_source_order() {
    let body = "wait!(1s); all!({ over!(2s, |t| f(t)); }, { let x = run!(steps::bow::<u8>(3)); });
                if x { step!(|f| f == 3); goto!(Home); } run!(script);";
    let waits = waits(body.parse().unwrap());
    let text = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string().replace(' ', "");
    let listed: Vec<_> = waits.iter().map(|wait| text(&wait.tokens)).collect();
    assert_eq!(
        listed.join(" "),
        "wait!(1s) all!(..) over!(2s,..) run!(steps::bow::<u8>(3)) step!(..) run!(script)"
    );
    let named: Vec<_> = waits
        .iter()
        .flat_map(|wait| &wait.sequence)
        .map(|it| text(it))
        .collect();
    assert_eq!(named, ["steps::bow::<u8>"]);
}

#[test]
fn what_a_run_can_hold() {
    accepted("run!(script, robot); let inner: B = b(); run!(inner);");
    accepted("if let Some(x) = input.x { wait!(until robot.read()? > 1); __abort_run!() }");
    accepted("if let Some(x) = input.x { let x: u8 = x; wait!(1s); f(x); }");
    accepted("finally!({ let input = robot.stop()?; f(input); });");
}

#[test]
fn what_would_differ_from_plain_rust_has_one_error_until_it_is_mended() {
    let in_copies = "move the `static` out";
    let hidden = "call it from a function";
    for (refused, mended, expected) in [
        (
            "let Some(_g) = f() else { return };",
            "let Some(_g) = f() else { return }; let _g: G = _g;",
            "what a pattern binds",
        ),
        (
            "let pair!(a) = f();",
            "let (a, _) = f();",
            "write this pattern out",
        ),
        (
            "match m!() { _ => wait!(1s) }",
            "let value = m!(); match value { _ => wait!(1s) }",
            "may hide a temporary",
        ),
        (
            "finally!({ static N: A = A; });",
            "finally!({ let _: &'static A; });",
            in_copies,
        ),
        (
            "{ fn f() { static N: A = A; } wait!(1s); }",
            "fn f() { static N: A = A; }",
            in_copies,
        ),
        (
            "fn f() { static N: A = A; } finally!({ f() });",
            "fn f() { static N: A = A; } finally!({ g() });",
            in_copies,
        ),
        (
            "macro_rules! m { () => {{ static N: A = A; }} } finally!({ m!() });",
            "macro_rules! m { () => {{ static N: A = A; }} } m!();",
            in_copies,
        ),
        (
            "finally!({ once::warn_once!(); });",
            "finally!({ log::warn!(); if !(a) { println!() } });",
            hidden,
        ),
        ("{ fn f() { m!() } wait!(1s); }", "fn f() { m!() }", hidden),
        (
            "fn f() { m!() } finally!({ f() });",
            "fn f() { m!() } f();",
            hidden,
        ),
        ("run!(script, m!());", "run!(script, f());", hidden),
        (
            "macro_rules! a { () => { m!() } } macro_rules! b { () => { a!() } } finally!({ b!() });",
            "macro_rules! a { () => { f() } } macro_rules! b { () => { a!() } } finally!({ b!() });",
            hidden,
        ),
        (
            "macro_rules! a { () => { m!() } } { fn f() { a!() } wait!(1s); }",
            "macro_rules! a { () => { m!() } } { a!(); wait!(1s); }",
            hidden,
        ),
    ] {
        let (_, messages) = lowered(&format!("{refused} wait!(1s);"), true);
        assert!(messages.contains(expected), "{refused}: {messages}");
        assert_eq!(messages.matches("compile_error").count(), 1, "{refused}");
        accepted(&format!("{mended} wait!(1s);"));
    }
    accepted("if let Some(_g) = f() { g(); } wait!(1s);");
}

#[test]
fn each_restriction_has_one_error() {
    for (body, full_host, expected) in [
        ("let a = 1; wait!(1s); f(a);", true, "write its type"),
        ("let _a = 1; wait!(1s);", true, "write its type"),
        (
            "if let Some(a) = b { wait!(1s); f(a); }",
            true,
            "what a pattern binds",
        ),
        (
            "let (a, _): (u8, u8) = b; wait!(1s); f(a);",
            true,
            "what a pattern binds",
        ),
        (
            "run!(robot.bow(), robot);",
            true,
            "the name of a local or of state data",
        ),
        (
            "run!(input, robot);",
            true,
            "the name of a local or of state data",
        ),
        ("robot.read().await;", true, "an `async` block"),
        ("run!(script, input);", true, "cannot see `input`"),
        ("finally!({ f(input) });", true, "cannot see `input`"),
        (
            "finally!({ __abort_run!() });",
            true,
            "cannot hold a `goto!`",
        ),
        ("f(|| __abort_run!());", true, "cannot leave a closure"),
        ("{ struct S; wait!(1s); }", true, "move the item out"),
        ("wait!(1s);", false, "update(dt: Duration);"),
        ("over!(1s, |_| ());", false, "update(dt: Duration);"),
        ("f()?;", false, "needs an error type"),
    ] {
        let (_, errors) = lowered(body, full_host);
        assert!(errors.contains(expected), "{body}: {errors}");
        assert_eq!(
            errors.matches("compile_error").count(),
            1,
            "{body}: {errors}"
        );
    }
}
