//! One version of a script: its states, found by running the file's top level.

use std::collections::BTreeMap;
use std::format;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Table, Value};

use super::hook::Hook;
use super::limits::Budget;
use super::outline::{self, Outline};
use super::{ScriptError, call, check, parse};

/// The index of each state, by name.
pub(super) type StateIds = Arc<BTreeMap<String, usize>>;

pub(super) struct Script {
    pub path: PathBuf,
    /// What Lua calls the file in its messages.
    chunk: String,
    pub outline: Outline,
    /// In the order of the file.
    pub states: Vec<State>,
    pub ids: StateIds,
}

pub(super) struct State {
    pub name: String,
    /// What the table held when the top level had run.
    pub fields: BTreeMap<String, Value>,
    hooks: [Value; 3],
    table: Table,
}

impl State {
    fn new(name: String, table: Table) -> mlua::Result<Self> {
        let [enter, execute, exit] = Hook::ALL.map(|hook| table.get::<Value>(hook.name()));
        Ok(Self {
            name,
            fields: fields(&table)?,
            hooks: [enter?, execute?, exit?],
            table,
        })
    }

    pub fn hook(&self, hook: Hook) -> &Value {
        &self.hooks[hook as usize]
    }
}

impl Script {
    /// Runs and checks `text`, which must define the state `required`. What it defines goes into a
    /// table of its own, so that the script in use is not disturbed.
    pub fn load(
        lua: &Lua,
        path: &Path,
        text: &str,
        required: check::Required<'_>,
        budget: Budget,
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
        let blame = |error| ScriptError::from_lua(path, &chunk, error);

        let (globals, fallback) = own_globals(lua).map_err(blame)?;
        let top = load(text)
            .set_environment(globals.clone())
            .into_function()
            .map_err(blame)?;
        let outline: Outline = parse::visit(path, text)?;
        let mut states = call::top_level(lua, budget, || {
            top.call::<()>(())?;
            // Under the limits too, since a state may inherit its functions through `__index`.
            find_states(&globals)
        })
        .map_err(blame)?;
        // From here on a new global is the Lua state's, where it outlives this version.
        fallback
            .raw_set("__newindex", lua.globals())
            .map_err(blame)?;

        states.sort_by_key(|state| outline.line_of(&state.name).unwrap_or(usize::MAX));
        let ids = states
            .iter()
            .enumerate()
            .map(|(id, state)| (state.name.clone(), id))
            .collect();
        let script = Self {
            path: path.into(),
            chunk,
            outline,
            states,
            ids: Arc::new(ids),
        };
        check::all(&script, required)?;
        Ok(script)
    }

    pub fn id(&self, name: &str) -> Option<usize> {
        self.ids.get(name).copied()
    }

    /// Copies what running functions have stored in the old states' tables. `Enter` will not run
    /// again to put it there.
    pub fn inherit(&self, old: &Self) -> mlua::Result<()> {
        for before in &old.states {
            let Some(state) = self.id(&before.name).map(|id| &self.states[id]) else {
                continue;
            };
            for (key, value) in fields(&before.table)? {
                if !before.fields.contains_key(&key) && !state.fields.contains_key(&key) {
                    state.table.raw_set(key, value)?;
                }
            }
        }
        Ok(())
    }

    /// Whether the script treats the table as a state, and not just as a place for data.
    pub fn uses_as_state(&self, state: &State) -> bool {
        state.hooks.iter().any(|hook| !hook.is_nil())
            || self.outline.label_of(&state.name).is_some()
            || self.outline.is_target(&state.name)
    }

    /// Where the file defines `function`, which is the field `key` of `state`. Going by the lines
    /// that Lua recorded finds it however it got there.
    pub fn definition(
        &self,
        state: &State,
        key: &str,
        function: &Function,
    ) -> Option<&outline::Function> {
        let info = function.info();
        if info.short_src.as_ref() != Some(&self.chunk) {
            return None;
        }
        let name = format!("{}.{key}", state.name);
        let lines = (info.line_defined?, info.last_line_defined?);
        let candidates = self
            .outline
            .functions
            .iter()
            .filter(|f| (f.first_line, f.last_line) == lines);
        candidates.min_by_key(|function| function.name.as_ref() != Some(&name))
    }

    pub fn blame(&self, error: mlua::Error) -> ScriptError {
        ScriptError::from_lua(&self.path, &self.chunk, error)
    }

    /// The error for a failure in one of a state's functions.
    #[cold]
    pub fn blame_hook(&self, state: usize, hook: Hook, error: mlua::Error) -> ScriptError {
        let state = &self.states[state];
        let function = state.hook(hook).as_function();
        let definition =
            function.and_then(|function| self.definition(state, hook.name(), function));
        self.blame(error).during(
            &state.name,
            hook,
            definition.map(|function| function.first_line),
        )
    }
}

/// A table of globals that falls back on those of `lua`, and its metatable.
fn own_globals(lua: &Lua) -> mlua::Result<(Table, Table)> {
    let fallback = lua.create_table_from([("__index", lua.globals())])?;
    let globals = lua.create_table()?;
    globals.raw_set("_G", &globals)?;
    globals.set_metatable(Some(fallback.clone()))?;
    Ok((globals, fallback))
}

fn find_states(globals: &Table) -> mlua::Result<Vec<State>> {
    let tables = fields(globals)?
        .into_iter()
        .filter_map(|(name, value)| match value {
            Value::Table(table) if table != *globals => Some(State::new(name, table)),
            _ => None,
        });
    tables.collect()
}

/// The entries whose keys are text.
fn fields(table: &Table) -> mlua::Result<BTreeMap<String, Value>> {
    let mut fields = BTreeMap::new();
    table.for_each(|key: Value, value: Value| {
        if let Some(key) = key.as_string().and_then(|key| key.to_str().ok()) {
            fields.insert(String::from(&*key), value);
        }
        Ok(())
    })?;
    Ok(fields)
}
