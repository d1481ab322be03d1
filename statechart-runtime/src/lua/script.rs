//! One version of a script: its states, found by running the file's top level.

use std::collections::BTreeMap;
use std::format;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Table, Value};

use super::callback::Callback;
use super::globals::Globals;
use super::limits::ResolvedLimits;
use super::state::{State, fields};
use super::syntax::{self, Syntax};
use super::{ScriptError, call, check, parse};

/// The index of each state, by name.
pub(super) type StateIds = Arc<BTreeMap<String, usize>>;

pub(super) struct Script {
    pub path: PathBuf,
    /// What Lua calls the file in its messages.
    chunk: String,
    pub syntax: Syntax,
    /// In the order of the file.
    pub states: Vec<State>,
    pub ids: StateIds,
    pub globals: Globals,
}

impl Script {
    /// Runs and checks `text`, which must define the state `required`. What it defines goes into a
    /// table of its own, so that the script in use is not disturbed.
    pub fn load(
        lua: &Lua,
        path: &Path,
        text: &str,
        required: check::RequiredState<'_>,
        limits: ResolvedLimits,
    ) -> Result<Self, ScriptError> {
        let load = |text| {
            lua.load(text)
                .set_name(format!("@{}", path.display()))
                .set_mode(ChunkMode::Text)
        };
        let empty = load("").into_function();
        let chunk = empty
            .ok()
            .and_then(|empty| empty.info().short_src)
            .unwrap_or_default();
        let in_script = |error| ScriptError::from_lua(path, &chunk, error);

        let globals = Globals::new(lua).map_err(in_script)?;
        let top = load(text)
            .set_environment(globals.table.clone())
            .into_function()
            .map_err(in_script)?;
        let syntax = parse::read(path, text)?;
        let mut states = call::outside_states(lua, limits, || {
            top.call::<()>(())?;
            // Under the limits too, since a state may inherit its functions through `__index`.
            find_states(&globals.table, |name| {
                name == required.name || syntax.names_as_state(name)
            })
        })
        .map_err(in_script)?;
        globals.end_top_level().map_err(in_script)?;

        states.sort_by_key(|state| syntax.line_of(&state.name).unwrap_or(usize::MAX));
        let ids = states
            .iter()
            .enumerate()
            .map(|(id, state)| (state.name.clone(), id))
            .collect();
        let script = Self {
            path: path.into(),
            chunk,
            syntax,
            states,
            ids: Arc::new(ids),
            globals,
        };
        check::all(&script, required)?;
        Ok(script)
    }

    pub fn id(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    /// Whether the script treats the table as a state, and not just as a place for data.
    pub fn uses_as_state(&self, state: &State) -> bool {
        Callback::ALL.iter().any(|&it| state.callback(it).is_some())
            || self.syntax.names_as_state(&state.name)
    }

    /// Where the file defines `function`, which is the field `key` of `state`. Going by the lines
    /// that Lua recorded finds it however it got there.
    pub fn definition(
        &self,
        state: &State,
        key: &str,
        function: &Function,
    ) -> Option<&syntax::Function> {
        let info = function.info();
        if info.short_src.as_ref() != Some(&self.chunk) {
            return None;
        }
        let name = format!("{}.{key}", state.name);
        let lines = (info.line_defined?, info.last_line_defined?);
        let candidates = self
            .syntax
            .functions
            .iter()
            .filter(|f| (f.first_line, f.last_line) == lines);
        candidates.min_by_key(|function| function.name.as_ref() != Some(&name))
    }

    pub fn error(&self, error: mlua::Error) -> ScriptError {
        ScriptError::from_lua(&self.path, &self.chunk, error)
    }

    /// The error for a failure in one of a state's functions.
    #[cold]
    pub fn callback_error(
        &self,
        state: usize,
        callback: Callback,
        error: mlua::Error,
    ) -> ScriptError {
        let state = &self.states[state];
        let function = state.function(callback);
        let definition =
            function.and_then(|function| self.definition(state, callback.name(), function));
        let first_line = definition.map(|function| function.first_line);
        self.error(error).during(&state.name, callback, first_line)
    }
}

fn find_states(globals: &Table, is_named: impl Fn(&str) -> bool) -> mlua::Result<Vec<State>> {
    let mut states = Vec::new();
    for (name, value) in fields(globals)? {
        if let Value::Table(table) = value
            && table != *globals
        {
            let is_named = is_named(&name);
            states.push(State::new(name, table, is_named)?);
        }
    }
    Ok(states)
}
