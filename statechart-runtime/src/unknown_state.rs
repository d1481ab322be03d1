use core::fmt;

/// The error of parsing a machine's state enum from text that names none of its states.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownState {
    pub(crate) machine: &'static str,
}

impl fmt::Display for UnknownState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` has no state of that name", self.machine)
    }
}

impl core::error::Error for UnknownState {}
