//! The async twins of two contenders. Each block first awaits a future that is ready.

use super::{Source, statechart, statig};
use crate::chart::Chart;

const READY: &str = "std::future::ready(()).await;";

/// Runs a future that never waits, with no executor.
const AT_ONCE: &str = "
#[inline(always)]
fn at_once<T>(future: impl Future<Output = T>) -> T {
    use std::task::{Context, Poll, Waker};
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!(),
    }
}";

pub(super) fn statechart(chart: &Chart) -> Source {
    let plain = statechart::source(chart, statechart::Events::Declared);
    let changes = [
        ("pub machine", "pub async machine"),
        ("{ trace.", &format!("{{ {READY} trace.")),
    ];
    Source {
        items: changed(plain.items, &changes) + AT_ONCE,
        start: format!("at_once({})", plain.start),
        send: "let _ = at_once(machine.send(trace, event))",
        ..plain
    }
}

pub(super) fn statig(chart: &Chart) -> Source {
    let plain = statig::source(chart);
    let changes = [
        ("\nfn ", "\nasync fn "),
        ("{ context.", &format!("{{ {READY} context.")),
        ("statig::blocking", "statig::awaitable"),
    ];
    Source {
        items: changed(plain.items, &changes) + AT_ONCE,
        start: format!("at_once({})", plain.start),
        send: "at_once(machine.handle_with_context(&event, trace))",
        ..plain
    }
}

fn changed(source: String, changes: &[(&str, &str)]) -> String {
    changes.iter().fold(source, |source, (from, to)| {
        assert!(source.contains(from), "the source has no `{from}`");
        source.replace(from, to)
    })
}
