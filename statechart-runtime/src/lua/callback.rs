/// One of the three functions of a state that the machine calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Callback {
    Enter,
    Execute,
    Exit,
}

impl Callback {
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
