use std::boxed::Box;
use std::fmt;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

use super::callback::Callback;

/// Why a script was refused, or what went wrong while it ran.
///
/// It prints as `robot.lua:12: in Turn.Execute: the cause`. When the checks at load find several
/// mistakes it prints one to a line, and the methods describe the first.
#[derive(Clone, Debug)]
pub struct ScriptError(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    path: PathBuf,
    line: Option<usize>,
    place: Option<(String, Callback)>,
    message: String,
    lua_error: Option<mlua::Error>,
    others: Vec<ScriptError>,
}

impl ScriptError {
    /// The script's file.
    #[must_use]
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The line at fault, counted from 1.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The state whose function was running.
    #[must_use]
    pub fn state(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(state, _)| state.as_str())
    }

    /// The function that was running: `"Enter"`, `"Execute"` or `"Exit"`.
    #[must_use]
    pub fn function(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(_, callback)| callback.name())
    }

    /// The cause, without its place.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The error as Lua raised it, with the traceback. Its `downcast_ref` gives back an error that
    /// one of the host's methods returned.
    #[must_use]
    pub fn lua_error(&self) -> Option<&mlua::Error> {
        self.0.lua_error.as_ref()
    }

    pub(super) fn new(path: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            path: path.into(),
            line,
            place: None,
            message: message.into(),
            lua_error: None,
            others: Vec::new(),
        }))
    }

    /// `chunk` is what Lua calls the file in its messages, which is the end of a long path.
    pub(super) fn from_lua(path: &Path, chunk: &str, error: mlua::Error) -> Self {
        // The innermost place in the file comes first, whether in the message or in the traceback.
        let report = error.to_string();
        let line = report
            .match_indices(chunk)
            .find_map(|(at, _)| Some(strip_position(&report[at..], chunk)?.0));
        let cause = describe(&error);
        let message = strip_position(&cause, chunk).map_or(cause.as_str(), |(_, rest)| rest);
        let mut this = Self::new(path, line, message);
        this.0.lua_error = Some(error);
        this
    }

    /// Names the running function. Its first line stands in where Lua gave none.
    pub(super) fn during(
        mut self,
        state: &str,
        callback: Callback,
        first_line: Option<usize>,
    ) -> Self {
        self.0.place = Some((state.into(), callback));
        self.0.line = self.0.line.or(first_line);
        self
    }

    /// Fails with all of `errors`, in the order of their lines, if there are any.
    pub(super) fn gather(mut errors: Vec<Self>) -> Result<(), Self> {
        if errors.is_empty() {
            return Ok(());
        }
        errors.sort_by(|a, b| {
            let key = |error: &Self| error.line().unwrap_or(usize::MAX);
            (key(a), a.message()).cmp(&(key(b), b.message()))
        });
        let mut first = errors.remove(0);
        first.0.others = errors;
        Err(first)
    }
}

/// Splits `chunk:12: rest` into the line and the rest.
fn strip_position<'a>(text: &'a str, chunk: &str) -> Option<(usize, &'a str)> {
    let (line, rest) = text
        .strip_prefix(chunk)?
        .strip_prefix(':')?
        .split_once(':')?;
    Some((line.parse().ok()?, rest.trim_start()))
}

fn describe(error: &mlua::Error) -> String {
    use mlua::Error;
    match error {
        Error::CallbackError { cause, .. } => describe(cause),
        Error::WithContext { context, cause } => std::format!("{context}: {}", describe(cause)),
        Error::RuntimeError(text) | Error::SyntaxError { message: text, .. } => text
            .split_once("\nstack traceback:")
            .map_or(text.as_str(), |(cause, _)| cause)
            .into(),
        Error::MemoryError(_) => {
            "the memory limit is reached; keep less, or raise `ScriptLimits::memory`".into()
        }
        Error::UserDataDestructed => {
            "this object was lent to an earlier call; use the one that this function is given"
                .into()
        }
        other => other.to_string(),
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.path.display())?;
        if let Some(line) = self.0.line {
            write!(f, ":{line}")?;
        }
        if let Some((state, callback)) = &self.0.place {
            write!(f, ": in {state}.{}", callback.name())?;
        }
        write!(f, ": {}", self.0.message)?;
        self.0
            .others
            .iter()
            .try_for_each(|other| write!(f, "\n{other}"))
    }
}

impl std::error::Error for ScriptError {}
