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
