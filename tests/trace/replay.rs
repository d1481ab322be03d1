//! Part of the program that tests/machine/generated builds. It runs each machine again with a
//! listener, and follows the steps to see that they give the machine's own states.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use statechart_runtime::trace::{ActiveState, StepKind, Traced, capture};

use crate::harness::{Call, Sight, State, Subject, World, exercise};

thread_local! {
    static STEPS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    /// The seed and the steps of the last chart, to compare with those of its padded form.
    static LAST: RefCell<Option<(u64, Vec<String>)>> = const { RefCell::new(None) };
}

/// What [`exercise`] gives, for a machine that is listened to.
pub fn exercise_traced<M: Subject + Traced>(states: &'static [State], seed: u64) -> Vec<String> {
    let trace = exercise::<Replayed<M>>(states, seed);
    let steps = STEPS.take();
    assert!(steps.len() > 30, "seed {seed} reports next to nothing");
    if let Some((_, last)) = LAST.replace(Some((seed, steps.clone()))).filter(|it| it.0 == seed) {
        let same = last.iter().zip(&steps).take_while(|(last, step)| last == step).count();
        let [last, steps] = [&last, &steps].map(|all| &all[same.saturating_sub(5)..all.len().min(same + 5)]);
        assert_eq!(last, steps, "seed {seed}, padded, reports other steps");
    }
    trace
}

struct Replayed<M> {
    machine: M,
    /// The states of each layer, lowest first, by the steps alone.
    layers: Vec<Vec<&'static str>>,
}

impl<M: Default> Default for Replayed<M> {
    fn default() -> Self {
        Self {
            machine: M::default(),
            layers: vec![Vec::new()],
        }
    }
}

impl<M> Replayed<M> {
    fn follow(&mut self, step: &StepKind) {
        let layers = &mut self.layers;
        match step {
            StepKind::Enter(state) => {
                let top = layers.last_mut().unwrap();
                assert!(!top.contains(&state.name), "{step}: it is active");
                top.push(state.name);
            }
            StepKind::Exit(state) => {
                let layer = layers.iter_mut().rfind(|layer| layer.contains(&state.name));
                layer.expect("what is exited is active").retain(|name| *name != state.name);
            }
            StepKind::Push => layers.push(Vec::new()),
            StepKind::Pop => assert_eq!(layers.pop(), Some(Vec::new())),
            StepKind::Clear => {
                let top = layers.split_off(layers.len() - 1);
                assert!(layers.concat().is_empty(), "a cleared layer has states");
                *layers = top;
            }
            _ => {}
        }
    }
}

impl<M: Subject + Traced> Subject for Replayed<M> {
    fn call(&mut self, world: &mut World, call: Call) -> String {
        let mut result = Ok(String::new());
        let steps = capture(|| {
            result = catch_unwind(AssertUnwindSafe(|| self.machine.call(world, call)));
        });
        for step in &steps {
            self.follow(&step.kind);
            // Only a panic ends states without their exits.
            if let (StepKind::Finish(last), Err(_)) = (&step.kind, &result) {
                self.layers = vec![Vec::from_iter(last.map(|state| state.name))];
            }
            // Each form of a chart has its own lines, and so do the waits.
            let text = step.kind.to_string();
            let end = text.rfind("` (").or(text.find(" waits at ")).or(text.rfind(" (/"));
            STEPS.with_borrow_mut(|all| all.push(text[..end.unwrap_or(text.len())].to_owned()));
        }
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn look(&self) -> Sight {
        let sight = self.machine.look();
        let replayed = Vec::from_iter(self.layers.iter().map(|layer| numbers(layer)));
        assert_eq!(replayed.last(), Some(&sight.active), "the replay's active states");

        let report = self.machine.report();
        let top = report.root.iter().flat_map(|root| &root.children);
        let mut reported = Vec::from_iter(report.covered.iter().map(|layer| numbers(&names(layer))));
        reported.push(numbers(&Vec::from_iter(top.flat_map(names))));
        assert_eq!(replayed, reported, "the replay's layers");
        sight
    }
}

fn names(tree: &ActiveState) -> Vec<&'static str> {
    let below = tree.children.iter().flat_map(names);
    [tree.state.name].into_iter().chain(below).collect()
}

/// In order. The generator names its states `S1`, `S2` and so on.
fn numbers(names: &[&str]) -> Vec<usize> {
    let mut numbers = Vec::from_iter(names.iter().map(|name| name[1..].parse().unwrap()));
    numbers.sort();
    numbers
}
