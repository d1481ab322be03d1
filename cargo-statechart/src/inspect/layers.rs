//! What each step does to an instance's active states.

use crate::trace_file::{Kind, Step};

/// The active states of each layer of the stack, lowest first.
pub type Layers = Vec<Vec<usize>>;

/// Whether the step is of a kind that changes `layers`.
pub fn apply(step: &Step, layers: &mut Layers) -> bool {
    match (step.step, step.state) {
        (Kind::Appear, _) => {
            layers.clone_from(&step.layers);
            layers.iter_mut().for_each(|layer| layer.sort_unstable());
        }
        (Kind::Enter, Some(state)) => {
            if layers.is_empty() {
                layers.push(Vec::new());
            }
            if let Some(top) = layers.last_mut()
                && let Err(place) = top.binary_search(&state)
            {
                top.insert(place, state);
            }
        }
        (Kind::Exit, Some(state)) => {
            if let Some(layer) = layers.iter_mut().rfind(|layer| layer.contains(&state)) {
                layer.retain(|&active| active != state);
            }
        }
        (Kind::Push, _) => layers.push(Vec::new()),
        (Kind::Pop, _) => drop(layers.pop()),
        (Kind::Clear, _) => drop(layers.drain(..layers.len().saturating_sub(1))),
        (Kind::Finish, _) => *layers = vec![step.states.clone()],
        _ => return false,
    }
    true
}
