use std::fs;
use std::path::Path;

use crate::project::{Project, REPOSITORY};

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn each_step_of_the_tutorial_shows_its_own_picture() {
    let docs = Path::new(REPOSITORY).join("docs");
    let project = Project::new("hero", "serde_json = '1'");
    let page = fs::read_to_string(docs.join("tutorial.md")).unwrap();
    let blocks = Vec::from_iter(page.split("```rust").skip(1));
    assert_eq!(blocks.len(), 6);
    for (step, block) in (1..).zip(blocks) {
        let (_, rest) = block.split_once('\n').unwrap();
        let (program, text) = rest.split_once("```").unwrap();
        project.write("src/main.rs", program);
        project.cargo("check --features statechart-runtime/serde");
        let (drawn, file) = (
            project.diagram("main/Hero.svg"),
            format!("tutorial/{step}.svg"),
        );
        if std::env::var_os("PICTURES").is_some() {
            fs::write(docs.join(&file), &drawn).unwrap();
        }
        let kept = fs::read_to_string(docs.join(&file)).unwrap();
        assert!(text.contains(&file), "step {step} does not show {file}");
        assert!(
            drawn.lines().eq(kept.lines()),
            "{file} is stale; run this test with PICTURES=overwrite"
        );
    }
}
