/// One of the three functions of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hook {
    Enter,
    Execute,
    Exit,
}

impl Hook {
    pub const ALL: [Self; 3] = [Self::Enter, Self::Execute, Self::Exit];

    /// Its key in the state's table.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Enter => "Enter",
            Self::Execute => "Execute",
            Self::Exit => "Exit",
        }
    }
}
