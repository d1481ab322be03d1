use std::fs;
use std::path::Path;

use crate::geometry::Drawing;
use crate::project::{Project, REPOSITORY};

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn the_picture_in_the_manual_is_current() {
    let source = Path::new(REPOSITORY).join("examples/cleaner_robot/main.rs");
    let project = Project::new(
        "robot",
        &format!("fastrand = '2'\n[[bin]]\nname = 'robot'\npath = {source:?}"),
    );
    project.cargo("clean --package robot");
    project.cargo("check");
    let kept =
        Path::new(REPOSITORY).join("docs/diagrams/statechart-suite/examples/cleaner_robot/machine");
    for file in ["Cleaner.svg", "Cleaner.mmd", "Cleaner.dot"] {
        assert!(
            project
                .diagram(&format!("examples/cleaner_robot/machine/{file}"))
                .lines()
                .eq(fs::read_to_string(kept.join(file)).unwrap().lines()),
            "{file} is stale; run `STATECHART_DIAGRAM_DIR=docs/diagrams \
             cargo build --example cleaner_robot --features diagrams`"
        );
    }
    assert_eq!(
        Drawing::read(&project.diagram("examples/cleaner_robot/machine/Cleaner.svg")).flaws(),
        [""; 0]
    );
}
