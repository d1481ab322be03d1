//! The analysis against a search of everything that small random machines can do.

use std::fmt::Write;

use fastrand::Rng;

use crate::machine::check;
use crate::sorted::SortedSet;

const SCENES: usize = 4;

/// Scene `Sn` holds the leaves `SnL0`, its initial one, and `SnL1`.
#[derive(Clone, Copy)]
enum Target {
    Leaf(usize, usize),
    Push(usize),
    ClearTo(usize),
    Pop,
    Back,
}

/// By event: whether the rule has a guard, and where it goes.
type Rules = [Option<(bool, Target)>; 2];

struct Machine {
    root: Rules,
    scenes: [(Rules, [Rules; 2]); SCENES],
}

/// A scene, its leaf, and the scene that `back` leads to.
type Layer = (usize, usize, usize);

fn rules(rng: &mut Rng, one_in: u8, may_go_back: bool) -> Rules {
    [(); 2].map(|()| {
        let target = match rng.u8(..10) {
            0 | 1 => Target::Push(rng.usize(..SCENES)),
            2 => Target::ClearTo(rng.usize(..SCENES)),
            3 => Target::Pop,
            4..7 if may_go_back => Target::Back,
            _ => Target::Leaf(rng.usize(..SCENES), rng.usize(..2)),
        };
        (rng.u8(..one_in) == 0).then(|| (rng.bool(), target))
    })
}

fn text(rules: &Rules) -> String {
    let rule = |(event, rule): (usize, &Option<(bool, Target)>)| {
        let (is_guarded, target) = (*rule)?;
        let target = match target {
            Target::Leaf(scene, leaf) => format!("S{scene}L{leaf}"),
            Target::Push(scene) => format!("push S{scene}"),
            Target::ClearTo(scene) => format!("clear_to S{scene}"),
            Target::Pop => "pop".to_owned(),
            Target::Back => "back".to_owned(),
        };
        let guard = if is_guarded { "if maybe" } else { "" };
        Some(format!("on E{event} {guard} => {target};"))
    };
    rules.iter().enumerate().filter_map(rule).collect()
}

impl Machine {
    fn source(&self) -> String {
        let mut body = text(&self.root);
        for (n, (own, leaves)) in self.scenes.iter().enumerate() {
            let [own, first, second] = [own, &leaves[0], &leaves[1]].map(text);
            let leaves = format!("state S{n}L0 {{ {first} }} state S{n}L1 {{ {second} }}");
            write!(body, "state S{n} {{ {own} {leaves} }}").unwrap();
        }
        format!("machine M {{ events {{ E0, E1 }} {body} }}")
    }

    /// The targets that `event` can come to, innermost first.
    fn targets(&self, (scene, leaf, _): Layer, event: usize) -> Vec<Target> {
        let (own, leaves) = &self.scenes[scene];
        let mut targets = Vec::new();
        for (is_guarded, target) in [&leaves[leaf], own, &self.root]
            .iter()
            .filter_map(|it| it[event])
        {
            targets.push(target);
            if !is_guarded {
                break;
            }
        }
        targets
    }

    /// The deepest stack from `start`, up to one past `limit`, and whether it can be emptied.
    fn search(&self, start: Layer, limit: usize) -> (usize, bool) {
        let (mut seen, mut pending) = (SortedSet::new(), vec![vec![start]]);
        let mut can_empty = false;
        while let Some(stack) = pending.pop() {
            let Some((&top, beneath)) = stack.split_last() else {
                can_empty = true;
                continue;
            };
            if !seen.insert(stack.clone()) || stack.len() > limit {
                continue;
            }
            let enter = |scene, leaf| (scene, leaf, if scene == top.0 { top.2 } else { top.0 });
            for target in (0..2).flat_map(|event| self.targets(top, event)) {
                pending.push(match target {
                    Target::Leaf(scene, leaf) => [beneath, &[enter(scene, leaf)]].concat(),
                    Target::Back => [beneath, &[enter(top.2, 0)]].concat(),
                    Target::Push(scene) => [&stack[..], &[(scene, 0, 0)]].concat(),
                    Target::ClearTo(scene) if scene == stack[0].0 => vec![(scene, 0, stack[0].2)],
                    Target::ClearTo(scene) => vec![(scene, 0, stack[0].0)],
                    Target::Pop => beneath.to_vec(),
                });
            }
        }
        (seen.iter().map(Vec::len).max().unwrap(), can_empty)
    }
}

/// The layers that the machine stores, unless it is refused.
fn layers(source: &str) -> Option<usize> {
    let (chart, mut errors) = crate::machine::chart_of(source);
    let depth = super::stack_depth(&chart);
    check::all(&chart, &depth, &crate::Options::default(), &mut errors);
    errors.is_empty().then_some(depth.layers.unwrap_or(1))
}

#[test]
fn an_accepted_machine_never_outgrows_or_empties_its_stack() {
    let mut rng = Rng::with_seed(5);
    let (mut stacked, mut exact) = (0, 0);
    for _ in 0..2000 {
        let rng = &mut rng;
        let machine = Machine {
            root: rules(rng, 6, false),
            scenes: [(); SCENES]
                .map(|()| (rules(rng, 3, true), [(); 2].map(|()| rules(rng, 3, false)))),
        };
        let source = machine.source();
        let Some(layers) = layers(&source) else {
            continue;
        };
        assert!(!machine.search((0, 0, 0), layers).1, "emptied: {source}");
        let starts = (0..SCENES).flat_map(|scene| [(scene, 0, 0), (scene, 1, 0)]);
        let deepest = starts.map(|start| machine.search(start, layers).0).max();
        assert!(deepest <= Some(layers), "{layers} is too few: {source}");
        stacked += usize::from(layers > 1);
        exact += usize::from(layers > 1 && deepest == Some(layers));
    }
    assert!(
        stacked > 100 && exact * 10 > stacked * 9,
        "{exact} of {stacked}"
    );
}

#[test]
fn back_enters_by_default_a_scene_that_is_found_late() {
    let source = "machine M {
        state Title { when a => push Menu; }
        state Menu { when a => Help; when a => Far; }
        state Help { when a => back; }
        state Far { when a => Second; }
        state Tabs { state First { when a => push Dialog; } state Second { when a => Help; } }
        state Dialog { when a => pop; }
    }";
    assert_eq!(layers(source), Some(3));
}
