//! Carries what running functions have stored from one version of a script to the next, since no
//! `Enter` runs again to put it there.

use std::collections::BTreeMap;
use std::string::String;
use std::vec::Vec;

use mlua::{Lua, Result, Table, Value};

use super::globals::Variable;
use super::script::Script;
use super::state::{Fields, fields};

/// What a machine remembers of the earlier versions of its script.
#[derive(Default)]
pub(super) struct Earlier {
    /// The globals that the file no longer defines.
    variables: Vec<Variable>,
    /// What functions stored in the global tables that the file no longer defines.
    fields: BTreeMap<String, Fields>,
    /// The one metatable of all their globals, so that no chain of versions builds up.
    forward: Option<Table>,
}

impl Earlier {
    /// Gives `new` what it keeps of `old` and of `self`, and returns the rest.
    pub fn carry_over(&self, lua: &Lua, old: &Script, new: &Script) -> Result<Self> {
        let variables = self.carry_variables(old, new)?;
        let fields = self.carry_fields(old, new)?;
        let forward = self
            .forward
            .clone()
            .map_or_else(|| lua.create_table(), Ok)?;
        old.globals.retire(&new.globals, &forward)?;
        Ok(Self {
            variables,
            fields,
            forward: Some(forward),
        })
    }

    fn carry_variables(&self, old: &Script, new: &Script) -> Result<Vec<Variable>> {
        let mut aside = Vec::new();
        for variable in old.globals.variables()?.iter().chain(&self.variables) {
            match (&variable.initial, &new.globals.initial(&variable.name)?) {
                (Some(_), None) => aside.push(variable.clone()),
                (None, Some(_)) => {}
                (Some(before), Some(now)) if !is_same(before, now) => {}
                _ => new.globals.set(&variable.name, &variable.value)?,
            }
        }
        Ok(aside)
    }

    fn carry_fields(&self, old: &Script, new: &Script) -> Result<BTreeMap<String, Fields>> {
        let mut tables = self.fields.clone();
        for state in &old.states {
            let mut stored = fields(&state.table)?;
            stored.retain(|key, _| !state.fields.contains_key(key));
            tables.insert(state.name.clone(), stored);
        }
        for state in &new.states {
            for (key, value) in tables.remove(&state.name).unwrap_or_default() {
                if !state.fields.contains_key(&key) {
                    state.table.raw_set(key, value)?;
                }
            }
        }
        tables.retain(|name, _| matches!(new.globals.initial(name.as_str()), Ok(None)));
        Ok(tables)
    }
}

/// Unlike `==`, this tells `1` from `1.0`, and takes a NaN for itself.
fn is_same(before: &Value, now: &Value) -> bool {
    match (before, now) {
        (Value::Number(before), Value::Number(now)) => before.to_bits() == now.to_bits(),
        _ => before.type_name() == now.type_name() && before == now,
    }
}
