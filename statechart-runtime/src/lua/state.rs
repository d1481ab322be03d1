//! A global table of a script, which is a state or holds data.

use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::sync::OnceLock;

use mlua::{Error, Function, Result, Table, Value};

use super::callback::Callback;

/// Lua gives up on a longer chain of `__index` tables too.
const LONGEST_CHAIN: usize = 2000;

/// The entries of a table whose keys are text.
pub(super) type Fields = BTreeMap<String, Value>;

type Callbacks = [Value; Callback::ALL.len()];

pub(super) struct State {
    pub name: String,
    /// What the table held when the top level had run.
    pub fields: Fields,
    pub table: Table,
    /// `Enter`, `Execute` and `Exit`. It is empty while the table is taken for data.
    callbacks: OnceLock<Callbacks>,
}

impl State {
    /// `is_named` says that the host or the script names the table as a state. Any other may hold
    /// data, so its `__index` function is not called, and an `Enter` of any type is no mistake.
    pub fn new(name: String, table: Table, is_named: bool) -> Result<Self> {
        let callbacks = if is_named {
            Some(look_up(&table)?)
        } else {
            look_up_without_calls(&table)?
                .filter(|callbacks| callbacks.iter().all(is_valid_callback))
        };
        Ok(Self {
            name,
            fields: fields(&table)?,
            table,
            callbacks: callbacks.map_or_else(OnceLock::new, OnceLock::from),
        })
    }

    pub fn callback(&self, callback: Callback) -> Option<&Value> {
        Some(&self.callbacks.get()?[callback as usize]).filter(|value| !value.is_nil())
    }

    pub fn function(&self, callback: Callback) -> Option<&Function> {
        self.callback(callback)?.as_function()
    }

    pub fn is_taken_for_data(&self) -> bool {
        self.callbacks.get().is_none()
    }

    /// Makes a state of a table that a computed target has named. It may run the script's code.
    pub fn make_state(&self) -> Result<()> {
        let callbacks = look_up(&self.table)?;
        for callback in Callback::ALL {
            let value = &callbacks[callback as usize];
            if !is_valid_callback(value) {
                return Err(Error::runtime(self.not_a_function(callback, value)));
            }
        }
        self.callbacks.get_or_init(|| callbacks);
        Ok(())
    }

    pub fn not_a_function(&self, callback: Callback, value: &Value) -> String {
        format!(
            "`{}.{}` must be a function, but its type is {}",
            self.name,
            callback.name(),
            value.type_name()
        )
    }
}

fn is_valid_callback(value: &Value) -> bool {
    value.is_nil() || value.is_function()
}

fn look_up(table: &Table) -> Result<Callbacks> {
    let [enter, execute, exit] = Callback::ALL.map(|callback| table.get(callback.name()));
    Ok([enter?, execute?, exit?])
}

/// `None` if it takes an `__index` function to tell.
fn look_up_without_calls(table: &Table) -> Result<Option<Callbacks>> {
    let [enter, execute, exit] =
        Callback::ALL.map(|callback| get_without_calls(table.clone(), callback.name()));
    Ok(match (enter?, execute?, exit?) {
        (Some(enter), Some(execute), Some(exit)) => Some([enter, execute, exit]),
        _ => None,
    })
}

fn get_without_calls(mut table: Table, key: &str) -> Result<Option<Value>> {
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

pub(super) fn fields(table: &Table) -> Result<Fields> {
    let mut fields = BTreeMap::new();
    table.for_each(|key: Value, value: Value| {
        if let Some(key) = key.as_string().and_then(|key| key.to_str().ok()) {
            fields.insert(String::from(&*key), value);
        }
        Ok(())
    })?;
    Ok(fields)
}
