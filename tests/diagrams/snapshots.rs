use crate::charts::{Deep, Game, Hero, Jumps};
use crate::written;

const CHARTS: [(&str, &str, &str); 3] = [
    ("Hero", Hero::MERMAID, Hero::DOT),
    ("Game", Game::MERMAID, Game::DOT),
    ("Jumps", Jumps::MERMAID, Jumps::DOT),
];

#[test]
fn every_format() {
    for (name, ..) in CHARTS {
        for extension in ["svg", "mmd", "dot"] {
            let text = written(&format!("charts/{name}.{extension}"));
            insta::assert_snapshot!(format!("{name}_{extension}"), text);
        }
    }
}

#[test]
fn deep_regions_have_no_divider_in_mermaid() {
    insta::assert_snapshot!(Deep::MERMAID);
}

#[test]
fn the_constants_are_the_files() {
    for (name, mermaid, dot) in CHARTS {
        assert_eq!(mermaid, written(&format!("charts/{name}.mmd")));
        assert_eq!(dot, written(&format!("charts/{name}.dot")));
    }
}
