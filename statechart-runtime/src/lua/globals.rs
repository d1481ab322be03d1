//! The globals of one version of a script.
//!
//! A name that the top level assigns is the script's own from then on, whatever its value. Every
//! other name is read from and written to the Lua state's globals. The standard functions that
//! would go round this, such as `dofile` and `setmetatable(_G, ..)`, are replaced for the script.

use std::sync::OnceLock;
use std::vec::Vec;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, MultiValue, Result, Table, Value};

/// The functions that `globals.lua` replaces or needs.
const STANDARD: [&str; 8] = [
    "assert",
    "dofile",
    "getmetatable",
    "load",
    "loadfile",
    "rawget",
    "rawset",
    "setmetatable",
];

pub(super) struct Globals {
    pub table: Table,
    /// A set of the script's own names.
    own: Table,
    status: Table,
    /// Those of `own` that the top level assigned.
    from_top_level: Table,
}

impl Globals {
    pub fn new(lua: &Lua) -> Result<Self> {
        let reference = Reference::get();
        let (table, metatable, own, status): (Table, Table, Table, Table) = lua
            .load(&reference.bytecode)
            .set_mode(ChunkMode::Binary)
            .call((lua.globals(), reference.standard_in(lua)?, helpers(lua)?))?;
        table.set_metatable(Some(metatable))?;
        Ok(Self {
            table,
            own,
            status,
            from_top_level: lua.create_table()?,
        })
    }

    /// From here on a new global is the Lua state's, where it outlives this version.
    pub fn end_top_level(&self) -> Result<()> {
        // A module may have added to the table with the standard `rawset`.
        self.table
            .for_each(|name: Value, _: Value| self.own.raw_set(name, true))?;
        self.own
            .for_each(|name: Value, _: Value| self.from_top_level.raw_set(name, true))?;
        self.status.raw_set("is_loading", false)
    }

    /// Copies the globals that running functions made with `rawset`, as under a strict `_G`.
    pub fn inherit(&self, old: &Self) -> Result<()> {
        old.own.for_each(|name: Value, _: Value| {
            if !old.from_top_level.contains_key(&name)? && !self.own.contains_key(&name)? {
                self.own.raw_set(&name, true)?;
                let value: Value = old.table.raw_get(&name)?;
                self.table.raw_set(name, value)?;
            }
            Ok(())
        })
    }
}

/// What is learnt once from a Lua state that nobody has changed.
struct Reference {
    /// `globals.lua` without its line numbers, so that every error is placed in the script.
    bytecode: Vec<u8>,
    /// Of the C functions behind [`STANDARD`].
    addresses: [usize; STANDARD.len()],
}

impl Reference {
    fn get() -> &'static Self {
        static REFERENCE: OnceLock<Reference> = OnceLock::new();
        REFERENCE.get_or_init(|| {
            let lua = Lua::new();
            let chunk = lua.load(include_str!("globals.lua")).into_function();
            let address = |name| {
                let function = lua.globals().raw_get::<Function>(name);
                function.expect("Lua has it").to_pointer().addr()
            };
            Self {
                bytecode: chunk.expect("`globals.lua` compiles").dump(true),
                addresses: STANDARD.map(address),
            }
        })
    }

    /// The standard functions by name, less any that the host has removed or replaced.
    fn standard_in(&self, lua: &Lua) -> Result<Table> {
        let standard = lua.create_table()?;
        for (name, address) in STANDARD.into_iter().zip(self.addresses) {
            let value: Value = lua.globals().raw_get(name)?;
            if value.to_pointer().addr() == address {
                standard.raw_set(name, value)?;
            }
        }
        Ok(standard)
    }
}

/// Stand-ins for standard functions that the host may have removed.
fn helpers(lua: &Lua) -> Result<Table> {
    let raw_get = |_: &Lua, (table, key): (Table, Value)| table.raw_get::<Value>(key);
    let raw_set = |_: &Lua, (table, key, value): (Table, Value, Value)| table.raw_set(key, value);
    let is_function = |_: &Lua, value: Value| Ok(value.is_function());
    let count = |_: &Lua, values: MultiValue| Ok(values.len());
    lua.create_table_from([
        ("raw_get", lua.create_function(raw_get)?),
        ("raw_set", lua.create_function(raw_set)?),
        ("is_function", lua.create_function(is_function)?),
        ("count", lua.create_function(count)?),
    ])
}
