pub use std::panic::{AssertUnwindSafe, catch_unwind};
pub use std::time::Duration;

pub use statechart_runtime::state_machine;
pub use statechart_runtime::trace::{Step, StepKind, TimeLeft, Traced, capture};
pub use test_support::ms;

/// What `work` reports, without appearances and locations, with `; ` between the steps.
pub fn steps<T>(work: impl FnOnce() -> T) -> String {
    let steps = capture(|| drop(work()));
    texts(&steps, |step| step.kind.to_string())
}

/// Like [`steps`], with each step's machine before it.
pub fn steps_by_machine<T>(work: impl FnOnce() -> T) -> String {
    let steps = capture(|| drop(work()));
    texts(&steps, |step| {
        format!("{}: {}", step.instance.chart.name, step.kind)
    })
}

fn texts(steps: &[Step], text: impl Fn(&Step) -> String) -> String {
    let news = steps
        .iter()
        .filter(|step| !matches!(step.kind, StepKind::Appear { .. }));
    without_locations(&news.map(text).collect::<Vec<_>>().join("; "))
}

pub fn without_locations(text: &str) -> String {
    let mut parts = text.split(" (tests");
    let first = parts.next().unwrap();
    let rest = parts.map(|part| part.split_once(')').unwrap().1);
    [first].into_iter().chain(rest).collect()
}

/// The number of the one line of `source` that ends with the comment `// mark`.
pub fn line_marked(source: &str, mark: &str) -> u32 {
    let comment = format!("// {mark}");
    let line = source.lines().position(|line| line.ends_with(&comment));
    line.unwrap() as u32 + 1
}
