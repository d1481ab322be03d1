//! rustc limits how deeply futures nest, so the futures of a large machine must not nest as its states do.

use crate::support::*;

#[test]
fn sixty_four_levels_await_in_every_block() {
    let levels = (0..64).map(|level| {
        format!(
            "state S{level} {{ enter {{ count(n).await; }} execute {{ count(n).await; }} exit {{ count(n).await; }}
            await std::future::pending::<()>() => End;"
        )
    });
    let (levels, ends) = (names(levels), "}".repeat(64));
    let program = format!(
        "use std::cell::Cell;
        async fn count(n: &Cell<u32>) {{ n.set(n.get() + 1); }}
        statechart_runtime::state_machine! {{
            async machine M(n: &Cell<u32>) {{ {levels} await count(n) => End; {ends} final End; }}
        }}
        #[tokio::main(flavor = \"current_thread\")]
        async fn main() {{
            let n = Cell::new(0);
            assert!(M::unstarted().drive(&n).await.is_finished());
            assert_eq!(n.get(), 3 * 64 + 1);
        }}"
    );
    build_and_run("deep_async_machine", &program);
}

#[test]
fn each_of_many_rules_gets_its_own_result() {
    let region = |name: &str, count: usize| {
        let states = (0..count).map(|n| {
            let next = format!("{name}{}", n + 1);
            let note =
                format!("{{ log.borrow_mut().push(format!(\"{name}{{got}}\")); goto!({next}) }}");
            let body = match n % 7 {
                0 => format!("await got = ready({n}u8) {note}"),
                1 => format!(
                    "let own: &'static str = \"{n}\"; await got = ready(own.to_string()) {note}"
                ),
                2 => format!(
                    "await pending::<()>() => End; await (got, _) = ready(({n}u64, 0.5)) {note}"
                ),
                3 => format!("state {name}{n}In {{ await got = ready({n}i16) {note} }}"),
                4 => format!("await ready(()) {{ let got = {n}; {note} }}"),
                _ => format!("await [got] = ready([{n}usize]) {note}"),
            };
            format!("state {name}{n} {{ {body} }}")
        });
        format!("state {name} {{ {} final {name}{count}; }}", names(states))
    };
    let (left, right) = (region("L", 70), region("R", 11));
    let program = format!(
        "use std::{{cell::RefCell, future::{{pending, ready}}}};
        statechart_runtime::state_machine! {{
            async machine M(log: &RefCell<Vec<String>>) {{ parallel P {{ {left} {right} done => End; }} final End; }}
        }}
        #[tokio::main(flavor = \"current_thread\")]
        async fn main() {{
            let log = RefCell::default();
            assert!(M::unstarted().drive(&log).await.is_finished());
            for (name, count) in [('L', 70), ('R', 11)] {{
                let own = Vec::from_iter(log.borrow().iter().filter(|it| it.starts_with(name)).cloned());
                assert_eq!(own, Vec::from_iter((0..count).map(|n| format!(\"{{name}}{{n}}\"))));
            }}
        }}"
    );
    build_and_run("wide_async_machine", &program);
}
