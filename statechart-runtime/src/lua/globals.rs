//! The globals of one version of a script.
//!
//! A name that the script assigns is its own from then on, whatever its value. The exception is a
//! name that the host has set and only a function assigns. The standard functions that would go
//! round this, such as `dofile` and `setmetatable(_G, ..)`, are replaced for the script.

use std::collections::BTreeMap;
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use mlua::chunk::ChunkMode;
use mlua::{IntoLua, Lua, MultiValue, Result, Table, Value};

/// The key of `cleared` of `globals.lua` in the Lua state's registry.
const CLEARED: &str = "statechart_runtime.cleared";

pub(super) struct Globals {
    pub table: Table,
    /// The set of the script's own names.
    own: Table,
    status: Table,
    /// The set of the names that the top level assigned.
    defined: Table,
    /// What `table` held when the top level had run.
    initial: Table,
}

/// A global that a reload may keep.
#[derive(Clone)]
pub(super) struct Variable {
    pub name: Value,
    /// What the top level gave it. `None` if only functions have assigned it.
    pub initial: Option<Value>,
    pub value: Value,
}

impl Globals {
    pub fn new(lua: &Lua) -> Result<Self> {
        let cleared: Option<Table> = lua.named_registry_value(CLEARED)?;
        let cleared = cleared.map_or_else(|| lua.create_table(), Ok)?;
        lua.set_named_registry_value(CLEARED, &cleared)?;
        let pristine = Pristine::get();
        let (table, metatable, own, status): (Table, Table, Table, Table) = lua
            .load(&pristine.bytecode)
            .set_mode(ChunkMode::Binary)
            .call((
                lua.globals(),
                cleared,
                pristine.standard_in(lua)?,
                helpers(lua)?,
            ))?;
        table.set_metatable(Some(metatable))?;
        Ok(Self {
            table,
            own,
            status,
            defined: lua.create_table()?,
            initial: lua.create_table()?,
        })
    }

    pub fn end_top_level(&self) -> Result<()> {
        for (name, value) in self.entries()? {
            self.defined.raw_set(&name, true)?;
            self.initial.raw_set(name, value)?;
        }
        self.status.raw_set("is_loading", false)
    }

    /// The script's own globals, with those that are nil.
    fn entries(&self) -> Result<Vec<(Value, Value)>> {
        // A module may have added to the table with the standard `rawset`.
        self.table
            .for_each(|name: Value, _: Value| self.own.raw_set(name, true))?;
        let entry = |(name, _): (Value, bool)| Ok((name.clone(), self.table.raw_get(name)?));
        self.own.pairs().map(|pair| pair.and_then(entry)).collect()
    }

    /// What the top level gave `name`, if it assigned it.
    pub fn initial(&self, name: impl IntoLua + Copy) -> Result<Option<Value>> {
        let is_defined: bool = self.defined.raw_get(name)?;
        is_defined.then(|| self.initial.raw_get(name)).transpose()
    }

    /// The script's own globals, less those that the top level gave a table, a function or the like.
    pub fn variables(&self) -> Result<Vec<Variable>> {
        let mut variables = Vec::new();
        for (name, value) in self.entries()? {
            let initial = self.initial(&name)?;
            if initial.as_ref().is_none_or(is_constant) {
                variables.push(Variable {
                    name,
                    initial,
                    value,
                });
            }
        }
        Ok(variables)
    }

    pub fn set(&self, name: &Value, value: &Value) -> Result<()> {
        self.own.raw_set(name, true)?;
        self.table.raw_set(name, value)
    }

    /// Makes this version's surviving functions and coroutines use the globals of `newer`, through
    /// the metatable `forward`. They keep their own version's functions, and the tables that `newer`
    /// lacks.
    pub fn retire(&self, newer: &Self, forward: &Table) -> Result<()> {
        for (name, _) in self.entries()? {
            let stays = match self.initial(&name)? {
                Some(Value::Function(_)) => true,
                Some(initial) => !is_constant(&initial) && newer.initial(&name)?.is_none(),
                None => false,
            };
            if !stays {
                self.table.raw_set(name, Value::Nil)?;
            }
        }
        forward.raw_set("__index", &newer.table)?;
        forward.raw_set("__newindex", &newer.table)?;
        self.table.set_metatable(Some(forward.clone()))
    }
}

/// Whether two runs of a top level can be seen to give this same value.
fn is_constant(value: &Value) -> bool {
    use Value::{Boolean, Integer, Nil, Number, String};
    matches!(value, Nil | Boolean(_) | Integer(_) | Number(_) | String(_))
}

/// What is learnt once from a Lua state that nobody has changed.
struct Pristine {
    /// `globals.lua` without its line numbers, so that every error is placed in the script.
    bytecode: Vec<u8>,
    /// The standard globals. A C function without upvalues has one address in all Lua states.
    addresses: BTreeMap<String, usize>,
}

impl Pristine {
    fn get() -> &'static Self {
        static PRISTINE: OnceLock<Pristine> = OnceLock::new();
        PRISTINE.get_or_init(|| {
            let lua = Lua::new();
            let chunk = lua.load(include_str!("globals.lua")).into_function();
            let address = |(name, value): (String, Value)| (name, value.to_pointer().addr());
            Self {
                bytecode: chunk.expect("`globals.lua` compiles").dump(true),
                addresses: lua.globals().pairs().flatten().map(address).collect(),
            }
        })
    }

    /// Whether `value` is what the standard library has under `name`.
    fn is_standard(&self, lua: &Lua, name: &Value, value: &Value) -> Result<bool> {
        let text = name.as_string().and_then(|name| name.to_str().ok());
        let Some((text, &address)) = text.and_then(|text| self.addresses.get_key_value(&*text))
        else {
            return Ok(false);
        };
        Ok(match value {
            Value::Table(_) => {
                let libraries: Option<Table> = lua.named_registry_value("_LOADED")?;
                let library = libraries.map(|it| it.raw_get::<Value>(name)).transpose()?;
                library.as_ref() == Some(value)
            }
            // It is a closure, and each Lua state makes its own.
            Value::Function(function) if text == "require" => function.info().what == "C",
            _ => value.to_pointer().addr() == address || text == "_VERSION",
        })
    }

    /// The standard globals, less any that the host has removed or replaced.
    fn standard_in(&self, lua: &Lua) -> Result<Table> {
        let standard = lua.create_table()?;
        lua.globals().for_each(|name: Value, value: Value| {
            match self.is_standard(lua, &name, &value)? {
                true => standard.raw_set(name, value),
                false => Ok(()),
            }
        })?;
        Ok(standard)
    }
}

/// What `globals.lua` calls in place of standard functions, which the host may have removed.
fn helpers(lua: &Lua) -> Result<Table> {
    let raw_get = |_: &Lua, (table, key): (Table, Value)| table.raw_get::<Value>(key);
    let raw_set = |_: &Lua, (table, key, value): (Table, Value, Value)| table.raw_set(key, value);
    let is_function = |_: &Lua, value: Value| Ok(value.is_function());
    let count = |_: &Lua, values: MultiValue| Ok(values.len());
    // The host's `__index` may supply the name, or refuse one that is undeclared.
    let is_shared = |lua: &Lua, key: Value| match lua.globals().get(&key) {
        Ok(Value::Nil) | Err(_) => Ok(false),
        Ok(value) => Ok(!Pristine::get().is_standard(lua, &key, &value)?),
    };
    lua.create_table_from([
        ("is_shared", lua.create_function(is_shared)?),
        ("raw_get", lua.create_function(raw_get)?),
        ("raw_set", lua.create_function(raw_set)?),
        ("is_function", lua.create_function(is_function)?),
        ("count", lua.create_function(count)?),
    ])
}
