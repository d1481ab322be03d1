//! Labels that could be taken for syntax.

/// Calls `$with!` with two names of states and a label, for each label.
#[macro_export]
macro_rules! with_awkward_labels {
    ($with:ident) => {
        $with! {
            A1 A2 "向きを「変更」する；😀",
            B1 B2 "say \"hi\", it's",
            C1 C2 "a < b && c > d",
            D1 D2 "&amp; &#35; #35;",
            E1 E2 "A --> B; C -> D",
            F1 F2 "} { %% %%{init: {}}%%",
            G1 G2 "one\ntwo",
            H1 H2 r"\n \N \G \",
            I1 I2 "<b>x</b><br><script>",
            J1 J2 "]]> <!-- --> </svg>",
            K1 K2 "direction LR",
            L1 L2 "<<fork>> [[choice]] [*]",
            M1 M2 "a:::b : c | d",
            N1 N2 "*a* _b_ `c` [d](e) $$f$$",
            O1 O2 "1. first",
            P1 P2 "- fa:fa-car",
            Q1 Q2 "# style a:#f;",
            R1 R2 "end note",
            S1 S2 "turn to its direction",
            T1 T2 "www.example.com",
            U1 U2 "=== direction\u{a0}TB",
            V1 V2 "+ 2) __a__ ~~b~~",
        }
    };
}

macro_rules! list {
    ($($outer:ident $inner:ident $label:literal,)*) => {
        pub const LABELS: &[&str] = &[$($label),*];
    };
}
with_awkward_labels!(list);

/// Checks that every label of `diagram` is only text to Mermaid, Markdown and HTML, and gives the
/// lines that it shows.
pub fn shown_by_mermaid(diagram: &str) -> Vec<String> {
    let labels = diagram.lines().filter_map(|line| {
        let line = line.trim_start();
        match line.strip_prefix("state \"") {
            Some(rest) => Some(rest.rsplit_once("\" as ")?.0),
            None => Some(line.split_once(" : ")?.1),
        }
    });
    labels
        .flat_map(|label| label.split("<br>"))
        .map(decode)
        .collect()
}

fn decode(line: &str) -> String {
    let mut parts = line.split('#');
    let start = parts.next().unwrap();
    let after_number = start.trim_start_matches(|c: char| c.is_ascii_digit());
    assert!(!after_number.starts_with(['.', ')']), "{line} opens a list");
    assert!(
        !start.starts_with(['-', '+', '=']),
        "{line} opens a list or a heading"
    );
    let mut text = plain(start).to_owned();
    for part in parts {
        let (code, rest) = part.split_once(';').expect(line);
        text.push(char::from_u32(code.parse().expect(line)).unwrap());
        text += plain(rest);
    }
    text
}

fn plain(text: &str) -> &str {
    let is_syntax = |c: char| c.is_ascii_punctuation() && !"(),.'?!/=+-_".contains(c);
    assert!(!text.contains(is_syntax), "{text} holds syntax");
    assert!(!text.contains("www."), "{text} holds a link");
    for (at, _) in text.match_indices('_') {
        assert!(
            text[..at].ends_with(char::is_alphanumeric),
            "{text} opens emphasis"
        );
    }
    for after in text.to_lowercase().split("direction").skip(1) {
        assert!(
            !after.starts_with(char::is_whitespace),
            "{text} sets the direction"
        );
    }
    text
}

/// Mermaid reads `direction LR` as a statement, also when a line ends between the two words.
pub fn sets_direction(diagram: &str) -> bool {
    let diagram = diagram.to_lowercase();
    diagram.split("direction").skip(1).any(|after| {
        let next = after.trim_start();
        next.len() < after.len()
            && ["tb", "bt", "lr", "rl"]
                .iter()
                .any(|it| next.starts_with(it))
    })
}
