//! The mistakes that are found at load, one function to each.

use std::format;
use std::string::String;
use std::vec::Vec;

use mlua::Value;

use super::ScriptError;
use super::callback::Callback;
use super::script::{Script, StateIds};
use super::state::State;
use super::syntax::Target;

/// The state that a script must define.
#[derive(Clone, Copy)]
pub(super) struct RequiredState<'a> {
    pub name: &'a str,
    /// `initial` or `current`.
    pub role: &'static str,
}

pub(super) fn all(script: &Script, required: RequiredState<'_>) -> Result<(), ScriptError> {
    let mut checks = Checks {
        script,
        errors: Vec::new(),
    };
    checks.required_state(required);
    checks.literal_targets();
    checks.missing_colons();
    for state in script.states.iter().filter(|it| !it.is_taken_for_data()) {
        checks.callbacks(state);
        let is_state = state.name == required.name || script.uses_as_state(state);
        checks.misspelt_callbacks(state, is_state);
    }
    ScriptError::gather(checks.errors)
}

pub(super) fn unknown_state(name: &str, ids: &StateIds) -> String {
    let distance =
        |known: &&String| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase());
    match ids.keys().min_by_key(distance) {
        Some(nearest) => format!("no state is named `{name}`; the nearest is `{nearest}`"),
        None => format!("no state is named `{name}`; the script defines no global table"),
    }
}

struct Checks<'a> {
    script: &'a Script,
    errors: Vec<ScriptError>,
}

impl Checks<'_> {
    fn report(&mut self, line: Option<usize>, message: String) {
        self.errors
            .push(ScriptError::new(&self.script.path, line, message));
    }

    /// Says why `name` is no state, unless it is one.
    fn why_no_state(&self, name: &str) -> Option<String> {
        if self.script.id(name).is_some() {
            None
        } else if self.script.syntax.local_tables.contains(name) {
            Some(format!(
                "`{name}` is local, but a state is a global table; remove `local`"
            ))
        } else {
            Some(unknown_state(name, &self.script.ids))
        }
    }

    fn required_state(&mut self, RequiredState { name, role }: RequiredState<'_>) {
        if let Some(cause) = self.why_no_state(name) {
            self.report(None, format!("the {role} state is missing: {cause}"));
        }
    }

    fn literal_targets(&mut self) {
        for request in &self.script.syntax.requests {
            if let Target::Named(name) = &request.target
                && let Some(cause) = self.why_no_state(name)
            {
                self.report(Some(request.line), cause);
            }
        }
    }

    fn missing_colons(&mut self) {
        for &(line, method) in &self.script.syntax.missing_colons {
            let message = format!("`{method}` is a method; call it with `:`, not `.`");
            self.report(Some(line), message);
        }
    }

    fn callbacks(&mut self, state: &State) {
        let script = self.script;
        for callback in Callback::ALL {
            let name = format!("{}.{}", state.name, callback.name());
            match state.callback(callback) {
                None => {}
                Some(Value::Function(function)) => {
                    if let Some(definition) = script.definition(state, callback.name(), function)
                        && definition.takes_self_first
                    {
                        let message = format!(
                            "`{name}` is given the host object alone; declare it with `.`, not `:`"
                        );
                        self.report(Some(definition.first_line), message);
                    }
                }
                Some(other) => {
                    let line = script
                        .syntax
                        .line_of(&name)
                        .or(script.syntax.line_of(&state.name));
                    self.report(line, state.not_a_function(callback, other));
                }
            }
        }
    }

    /// A table of helpers may well have an `emit`, and an alias of `os` has `exit`. So where nothing
    /// else shows the table to be a state, only the script's own functions count, and no typos.
    fn misspelt_callbacks(&mut self, state: &State, is_state: bool) {
        for (key, value) in &state.fields {
            let Value::Function(function) = value else {
                continue;
            };
            let definition = self.script.definition(state, key, function);
            let plain = key.to_lowercase().replace('_', "");
            let plain = plain.strip_prefix("on").unwrap_or(&plain);
            let meant = Callback::ALL
                .into_iter()
                .filter(|callback| callback.name() != key)
                .find(|&callback| {
                    let typos = strsim::osa_distance(plain, &callback.name().to_lowercase());
                    let allowed = if callback == Callback::Execute { 2 } else { 1 };
                    let is_typo = typos <= allowed && state.callback(callback).is_none();
                    if typos == 0 {
                        is_state || definition.is_some()
                    } else {
                        is_state && is_typo
                    }
                });
            if let Some(meant) = meant {
                let line = definition.map(|function| function.first_line);
                let message = format!(
                    "the machine never calls `{}.{key}`; did you mean `{}`? if it is a helper, rename it",
                    state.name,
                    meant.name()
                );
                self.report(line.or(self.script.syntax.line_of(&state.name)), message);
            }
        }
    }
}
