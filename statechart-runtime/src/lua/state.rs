//! A global table of a script, which is a state or holds data.

use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::sync::OnceLock;

use mlua::{Error, Function, Result, Table, Value};

use super::hook::Hook;

/// Lua gives up on a longer chain of `__index` tables too.
const LONGEST_CHAIN: usize = 2000;

type Hooks = [Value; Hook::ALL.len()];

pub(super) struct State {
    pub name: String,
    /// What the table held when the top level had run.
    pub fields: BTreeMap<String, Value>,
    pub table: Table,
    /// Empty while the table is taken for data.
    hooks: OnceLock<Hooks>,
}

impl State {
    /// `is_named` says that the host or the script names the table as a state. Any other may hold
    /// data, so its `__index` function is not called, and an `Enter` of any type is no mistake.
    pub fn new(name: String, table: Table, is_named: bool) -> Result<Self> {
        let hooks = if is_named {
            Some(look_up(&table)?)
        } else {
            look_up_quietly(&table)?.filter(|hooks| hooks.iter().all(is_valid_hook))
        };
        Ok(Self {
            name,
            fields: fields(&table)?,
            table,
            hooks: hooks.map_or_else(OnceLock::new, OnceLock::from),
        })
    }

    pub fn hook(&self, hook: Hook) -> Option<&Value> {
        Some(&self.hooks.get()?[hook as usize]).filter(|value| !value.is_nil())
    }

    pub fn function(&self, hook: Hook) -> Option<&Function> {
        self.hook(hook)?.as_function()
    }

    pub fn is_taken_for_data(&self) -> bool {
        self.hooks.get().is_none()
    }

    /// Makes a state of a table that a computed target has named. It may run the script's code.
    pub fn take_for_state(&self) -> Result<()> {
        let hooks = look_up(&self.table)?;
        for hook in Hook::ALL {
            let value = &hooks[hook as usize];
            if !is_valid_hook(value) {
                return Err(Error::runtime(self.no_function(hook, value)));
            }
        }
        self.hooks.get_or_init(|| hooks);
        Ok(())
    }

    pub fn no_function(&self, hook: Hook, value: &Value) -> String {
        format!(
            "`{}.{}` must be a function, but its type is {}",
            self.name,
            hook.name(),
            value.type_name()
        )
    }
}

fn is_valid_hook(value: &Value) -> bool {
    value.is_nil() || value.is_function()
}

fn look_up(table: &Table) -> Result<Hooks> {
    let [enter, execute, exit] = Hook::ALL.map(|hook| table.get(hook.name()));
    Ok([enter?, execute?, exit?])
}

/// `None` if it takes an `__index` function to tell.
fn look_up_quietly(table: &Table) -> Result<Option<Hooks>> {
    let [enter, execute, exit] = Hook::ALL.map(|hook| get_quietly(table.clone(), hook.name()));
    Ok(match (enter?, execute?, exit?) {
        (Some(enter), Some(execute), Some(exit)) => Some([enter, execute, exit]),
        _ => None,
    })
}

fn get_quietly(mut table: Table, key: &str) -> Result<Option<Value>> {
    for _ in 0..LONGEST_CHAIN {
        let value: Value = table.raw_get(key)?;
        let Some(metatable) = table.metatable().filter(|_| value.is_nil()) else {
            return Ok(Some(value));
        };
        match metatable.raw_get("__index")? {
            Value::Nil => return Ok(Some(value)),
            Value::Table(parent) => table = parent,
            _ => break,
        }
    }
    Ok(None)
}

/// The entries whose keys are text.
pub(super) fn fields(table: &Table) -> Result<BTreeMap<String, Value>> {
    let mut fields = BTreeMap::new();
    table.for_each(|key: Value, value: Value| {
        if let Some(key) = key.as_string().and_then(|key| key.to_str().ok()) {
            fields.insert(String::from(&*key), value);
        }
        Ok(())
    })?;
    Ok(fields)
}
