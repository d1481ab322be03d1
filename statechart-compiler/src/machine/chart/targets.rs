//! Resolving targets to states and histories.

use super::build::Builder;
use super::place::Place;
use super::{Arguments, Condition, Destination, Edge, EdgeId, Node, ROOT, StateId, Target};
use crate::machine::syntax::{self, Mention, TargetKind};

impl Builder<'_> {
    /// Adds an edge of the rule that is being built.
    pub(super) fn edge(
        &mut self,
        target: syntax::Target,
        source: StateId,
        arguments: Place,
        condition: Option<Condition>,
    ) -> EdgeId {
        let span = target.span;
        let mut resolve = |destination| self.destination(destination, source, arguments);
        let target = match target.kind {
            TargetKind::To {
                destination,
                reenter,
            } => resolve(destination).map(|destination| Target::To {
                destination,
                reenter,
            }),
            TargetKind::Push(destination) => resolve(destination).map(Target::Push),
            TargetKind::ClearTo(destination) => resolve(destination).map(Target::ClearTo),
            TargetKind::Pop => Some(Target::Pop),
            TargetKind::Back if source == ROOT => {
                let message = "the root is entered from nowhere, so it has no `back`; move this rule into a state";
                self.errors.at(span, message);
                None
            }
            TargetKind::Back => Some(Target::Back),
            TargetKind::Broken => None,
        };
        let target = target.unwrap_or(Target::Broken);
        let rule = self.chart.rules.next_id();
        self.chart.edges.push(Edge {
            source,
            rule,
            span,
            target,
            condition,
        })
    }

    /// The target of an `initial` or a history's default, which must be below `state`.
    pub(super) fn destination_below(
        &mut self,
        destination: syntax::Destination,
        state: StateId,
        of: &str,
    ) -> Option<Destination> {
        let destination = self.destination(destination, state, Place::EntryValue)?;
        let Some(&outside) = destination
            .nodes
            .iter()
            .find(|&&node| !self.chart.is_below(node, state))
        else {
            return Some(destination);
        };
        let (name, parent) = (
            self.chart.node_name(outside),
            &self.chart.states[state].name,
        );
        let message =
            format!("`{name}` is not inside `{parent}`; {of} names one of its descendants");
        self.errors.at(destination.span, message);
        None
    }

    fn destination(
        &mut self,
        destination: syntax::Destination,
        scope: StateId,
        place: Place,
    ) -> Option<Destination> {
        let mut resolved = Destination {
            span: destination.span,
            nodes: Vec::new(),
            arguments: Vec::new(),
        };
        let mut is_sound = true;
        for mention in destination.mentions {
            is_sound &= self
                .add_mention(mention, scope, place, &mut resolved, is_sound)
                .is_some();
        }
        is_sound.then_some(resolved)
    }

    fn add_mention(
        &mut self,
        Mention {
            path,
            arguments,
            is_ancestor,
        }: Mention,
        scope: StateId,
        place: Place,
        destination: &mut Destination,
        is_sound_so_far: bool,
    ) -> Option<()> {
        let values = arguments.map(|values| {
            values
                .into_iter()
                .map(|value| self.code(value, scope, place))
        });
        let values: Option<Vec<_>> = values.map(Iterator::collect);
        let node = self.node(&path, scope)?;
        let name = path.name;
        if !is_sound_so_far {
            return None;
        }
        let state = self.chart.anchor(node);
        let mistake = if matches!(node, Node::History(_)) && (is_ancestor || values.is_some()) {
            Some(format!(
                "`{name}` is a history and takes no arguments; name it alone"
            ))
        } else if is_ancestor {
            let is_above = destination
                .nodes
                .iter()
                .any(|&target| self.chart.is_below(target, state));
            let is_repeated = destination
                .arguments
                .iter()
                .any(|given| given.state == state);
            (!is_above)
                .then(|| {
                    format!(
                        "the target is not inside `{name}`; after `in`, name one of its ancestors"
                    )
                })
                .or(is_repeated.then(|| format!("`{name}` is given its arguments twice; keep one")))
        } else {
            let rival = destination
                .nodes
                .iter()
                .find(|&&other| !self.are_orthogonal(node, other));
            rival.map(|&other| {
                let other = self.chart.node_name(other);
                format!("`{other}` and `{name}` are not in different regions of one `parallel`; keep one of them")
            })
        };
        if let Some(message) = mistake {
            self.errors.at(name.span(), message);
            return None;
        }
        destination.nodes.extend((!is_ancestor).then_some(node));
        destination.arguments.extend(values.map(|values| Arguments {
            state,
            span: name.span(),
            values,
        }));
        Some(())
    }

    fn are_orthogonal(&self, a: Node, b: Node) -> bool {
        let (a, b) = (self.chart.anchor(a), self.chart.anchor(b));
        let common = self
            .chart
            .ancestry(a)
            .find(|&state| self.chart.contains(state, b));
        common.is_some_and(|common| common != a && common != b && self.chart.is_parallel(common))
    }
}
