//! `statechart-explore`.

mod generated;
mod never_falsely;
mod results;
mod timing;

mod support {
    pub use statechart_explore::{Call, Explorer, Failure, Proof, Time};
    pub use statechart_runtime::sequence;
    pub use test_support::*;

    /// The lines of a counterexample, with single spaces and without places and the trace.
    #[track_caller]
    pub fn broken<T: std::fmt::Debug>(result: Result<T, Failure>) -> Vec<String> {
        let Err(run @ Failure::Counterexample(_)) = result else {
            panic!("no counterexample: {result:?}");
        };
        let text = run.to_string();
        let lines = text.lines().filter(|line| !line.starts_with("see it"));
        let lines = lines.map(|line| line.split(" (tests/").next().unwrap());
        lines.map(|line| names(line.split_whitespace())).collect()
    }

    #[track_caller]
    pub fn inconclusive<T: std::fmt::Debug>(result: Result<T, Failure>, words: &[&str]) {
        let Err(Failure::Inconclusive(reason)) = &result else {
            panic!("not inconclusive: {result:?}");
        };
        assert!(words.iter().all(|it| reason.contains(it)), "{reason}");
    }

    /// Declares a machine with the event `Go`, and gives an explorer of it alone.
    macro_rules! alone {
        ($($body:tt)*) => {{
            state_machine! {
                #[allow(unused)]
                #[derive(Clone, PartialEq, Eq, Hash)]
                machine M { update(dt: Duration); events: Go; $($body)* }
            }
            Explorer::new(M::new)
                .action("Go", |m| m.send(Go::Go))
                .machine(|m| m, |m, dt| m.update(dt))
        }};
    }
    pub(crate) use alone;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Go {
        Go,
    }

    pub fn is_in(machine: &impl statechart_runtime::trace::Traced, state: &str) -> bool {
        machine.report().state(state).is_some()
    }
}
