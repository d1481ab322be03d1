//! The extents that a formatter reads.

use statechart_compiler::machine::extents::{self, Node};

/// Each node on a line: its kind, and its text unless it is long.
fn describe(node: &Node, source: &str, depth: usize, lines: &mut String) {
    let text = &source[node.first.byte_range().start..node.last.byte_range().end];
    let text = if text.contains('\n') { ".." } else { text };
    *lines += &format!("{}{:?}: {text}\n", "  ".repeat(depth), node.kind);
    for part in &node.parts {
        describe(part, source, depth + 1, lines);
    }
}

#[test]
fn every_part_has_its_extent() {
    let source = r#"
        /// Fights.
        pub machine Enemy<S: Style>(me: &mut Body): Foe where S: Clone {
            #[cfg(a)] update(dt: Duration);
            #[cfg(not(a))] update();
            events<'a> { #[cfg(b)] Hit(&'a u8), Stop }
            error: Failure;
            stack 2;
            initial Fight(1);
            on_transition(from, _) { log(from); }
            state Fight(pub n: u8) {
                let hits: Vec<u8>= Vec::new();
                deep history Last => Near;
                machine swing: Swing<S>(me) { new(*n, 2); events { Hit(d) if *d > 0 => Cut(*d), } }
                when let Foe { at } = me.foe && at > 1 => push (A::B(at), C) in D(1) { go(); }
                defer Hit(_) for (n + 1) frames if ready;
                await Line { text } = link.read() { say(text); }
                on_error e => back;
                after 1.5s => pop;;
                async { wait().await }
            }
        }"#;
    let root = extents::read(source.parse().unwrap()).unwrap();
    let mut lines = String::new();
    describe(&root, source, 0, &mut lines);
    insta::assert_snapshot!(lines);
}

#[test]
fn mistakes_of_syntax_come_with_their_lines() {
    let source = "machine M {\nstate A = 1;\n#[cfg(off)] state B { on Go -> A; }\nstate C { on Go => Unknown; } }";
    let errors = extents::read(source.parse().unwrap()).unwrap_err();
    let lines: Vec<_> = errors
        .iter()
        .map(|error| error.span().start().line)
        .collect();
    assert_eq!(lines, [2, 3]);
}
