//! No clipped text, no edge through a state, no state in the wrong parent.

use fastrand::Rng;

use crate::charts::HeroState;
use crate::geometry::Drawing;
use crate::project::Project;
use crate::written;

#[test]
fn the_charts_have_no_flaw() {
    for name in ["Hero", "Game", "Jumps"] {
        assert_eq!(
            Drawing::read(&written(&format!("charts/{name}.svg"))).flaws(),
            [""; 0]
        );
    }
    let hero = Drawing::read(&written("charts/Hero.svg"));
    for state in HeroState::ALL {
        let parent = state
            .parent()
            .map_or("root".into(), |parent| format!("s_{parent}"));
        assert_eq!(hero.parent(&format!("s_{state}")), parent);
    }
}

#[test]
fn a_flaw_is_noticed() {
    let svg = written("charts/Hero.svg").replace(">Stunned<", ">Stunned for a very long time<");
    assert!(
        Drawing::read(&svg)
            .flaws()
            .contains(&"s_Stunned is too small for its text".into())
    );
}

struct RandomChart {
    parents: Vec<Option<usize>>,
    edges: Vec<(usize, usize)>,
}

impl RandomChart {
    fn new(rng: &mut Rng, states: usize, edges: usize, nesting: f32) -> Self {
        let parent = |state| (state > 0 && rng.f32() < nesting).then(|| rng.usize(..state));
        let parents = (0..states).map(parent).collect();
        let edges = (0..edges)
            .map(|_| (rng.usize(..states), rng.usize(..states)))
            .collect();
        Self { parents, edges }
    }

    fn source(&self, name: &str, rng: &mut Rng) -> String {
        let states = self.children(None, rng);
        format!(
            "statechart_runtime::state_machine! {{ #[allow(unused)] pub machine {name}(n: usize) {{ {states} }} }}\n"
        )
    }

    fn children(&self, parent: Option<usize>, rng: &mut Rng) -> String {
        let mut source = String::new();
        for state in (0..self.parents.len()).filter(|&state| self.parents[state] == parent) {
            let can_split = self
                .parents
                .iter()
                .filter(|&&parent| parent == Some(state))
                .count()
                > 1;
            let keyword = if can_split && rng.bool() {
                "parallel"
            } else {
                "state"
            };
            let label = "long ".repeat(rng.usize(..12).saturating_sub(6));
            source += &format!("#[label = \"{label}S{state}\"] {keyword} S{state} {{\n");
            for (edge, (_, to)) in self
                .edges
                .iter()
                .enumerate()
                .filter(|(_, edge)| edge.0 == state)
            {
                let more = " || n == 1_000".repeat(rng.usize(..8).saturating_sub(4));
                source += &format!("when n == {edge}{more} => reenter S{to};\n");
            }
            source += &(self.children(Some(state), rng) + "}\n");
        }
        source
    }

    fn check_nesting(&self, drawing: &Drawing) {
        for (state, parent) in self.parents.iter().enumerate() {
            let parent = parent.map_or("root".into(), |parent| format!("s_S{parent}"));
            assert_eq!(drawing.parent(&format!("s_S{state}")), parent);
        }
    }
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn random_charts_have_no_flaw() {
    let rng = &mut Rng::with_seed(6);
    let charts: Vec<_> = (1..=40)
        .map(|size| RandomChart::new(rng, 1 + size / 3, size / 2, 0.6))
        .collect();
    let sources = charts
        .iter()
        .enumerate()
        .map(|(index, chart)| chart.source(&format!("M{index}"), rng));
    let project = Project::new("random", "");
    project.write("src/lib.rs", &sources.collect::<String>());
    project.cargo("check");
    for (index, chart) in charts.iter().enumerate() {
        let drawing = Drawing::read(&project.diagram(&format!("lib/M{index}.svg")));
        assert_eq!(drawing.flaws(), [""; 0], "M{index}");
        chart.check_nesting(&drawing);
        for (from, to) in &chart.edges {
            assert!(drawing.has_arrow(&format!("s_S{from}"), &format!("s_S{to}")));
        }
    }
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_crowded_chart_lists_the_edges_that_it_does_not_draw() {
    let rng = &mut Rng::with_seed(6);
    let chart = RandomChart::new(rng, 200, 600, 0.0);
    let project = Project::new("crowded", "");
    project.write("src/lib.rs", &chart.source("Crowded", rng));
    project.cargo("check");
    let svg = project.diagram("lib/Crowded.svg");
    let drawing = Drawing::read(&svg);
    assert_eq!(drawing.flaws(), [""; 0]);
    chart.check_nesting(&drawing);
    let mut listed = 0;
    for (from, to) in &chart.edges {
        if !drawing.has_arrow(&format!("s_S{from}"), &format!("s_S{to}")) {
            let state = svg
                .lines()
                .find(|line| line.contains(&format!("data-node=\"s_S{from}\"")));
            assert!(
                state.unwrap().contains(&format!(" S{to}<")),
                "S{from} to S{to}"
            );
            listed += 1;
        }
    }
    assert!((1..500).contains(&listed), "{listed}");
    assert_eq!(
        project
            .diagram("lib/Crowded.mmd")
            .matches("when n ==")
            .count(),
        600
    );
}
