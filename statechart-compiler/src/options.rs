//! What the caller decides about an expansion.

/// Which features of the runtime crate the generated code may use. One that has a feature of the
/// same name in this crate needs that too.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub sequence: bool,
    pub serde: bool,
    pub r#async: bool,
    pub trace: bool,
    pub log: bool,
    pub defmt: bool,
    pub diagrams: Diagrams,
    /// Whether the expansion is for rust-analyzer, and not for rustc.
    pub editor: bool,
}

/// How much of a machine's diagrams to make.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Diagrams {
    #[default]
    None,
    /// The constants `MERMAID` and `DOT`, which need no layout.
    Text,
    /// The constants, and the SVG in the machine's documentation.
    TextAndPicture,
}
