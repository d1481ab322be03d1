use mlua::Lua;

/// How much a script may do before it is stopped with an error.
///
/// These catch mistakes. They are no sandbox for a hostile script.
///
/// ```
/// # use statechart_runtime::ScriptLimits;
/// let limits = ScriptLimits::default().instructions(50_000).memory(4 << 20);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ScriptLimits {
    instructions: u64,
    memory: Option<usize>,
}

impl Default for ScriptLimits {
    fn default() -> Self {
        Self {
            instructions: 1_000_000,
            memory: None,
        }
    }
}

impl ScriptLimits {
    /// The Lua instructions allowed to each `Enter`, `Execute` or `Exit`, and to the file's top
    /// level. The default is 1,000,000. They are counted in thousands, in the script's favour.
    pub const fn instructions(mut self, per_function: u64) -> Self {
        self.instructions = per_function;
        self
    }

    /// The bytes that the whole Lua state may hold while the script runs. The default is the
    /// limit that the host has set on its [`Lua`], or else 64 MiB more than that holds already.
    pub const fn memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }

    pub(super) fn resolve(self, lua: &Lua) -> ResolvedLimits {
        let memory = self.memory.or_else(|| hosts_memory_limit(lua));
        ResolvedLimits {
            instructions: self.instructions,
            // To mlua, zero means no limit.
            memory: memory
                .unwrap_or_else(|| lua.used_memory() + (64 << 20))
                .max(1),
        }
    }
}

/// [`ScriptLimits`] with the defaults filled in.
#[derive(Clone, Copy)]
pub(super) struct ResolvedLimits {
    pub instructions: u64,
    pub memory: usize,
}

/// mlua has no getter for the limit, but its setter returns the old one.
fn hosts_memory_limit(lua: &Lua) -> Option<usize> {
    let limit = lua.set_memory_limit(0).ok()?;
    lua.set_memory_limit(limit).ok()?;
    (limit > 0).then_some(limit)
}
