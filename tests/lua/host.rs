//! A host object that records what scripts tell it, and a script in a folder of its own.

use std::path::PathBuf;
use std::{fs, io};

use statechart_runtime::mlua::{self, Lua, UserData, UserDataFields, UserDataMethods};
use statechart_runtime::{ScriptError, ScriptedMachine};
use tempfile::TempDir;

#[derive(Default)]
pub struct Host {
    pub said: Vec<String>,
    pub order: Option<String>,
}

impl UserData for Host {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("order", |_, host| Ok(host.order.clone()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_mut("say", |_, host, text: String| {
            host.said.push(text);
            Ok(())
        });
        methods.add_method("fail", |_, _, ()| -> mlua::Result<()> {
            Err(io::Error::new(io::ErrorKind::TimedOut, "the sensor is silent").into())
        });
        methods.add_method("panic", |_, _, ()| -> mlua::Result<()> {
            panic!("on purpose")
        });
    }
}

pub struct File {
    pub path: PathBuf,
    _folder: TempDir,
}

impl File {
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        let file = Self {
            path: folder.path().join("logic.lua"),
            _folder: folder,
        };
        file.write(text);
        file
    }

    pub fn write(&self, text: impl AsRef<[u8]>) {
        fs::write(&self.path, text).unwrap();
    }
}

/// A machine that started in the state `A`.
pub struct Rig {
    pub machine: ScriptedMachine<Host>,
    pub host: Host,
    pub file: File,
}

impl Rig {
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        Self::with(Lua::new(), text)
    }

    pub fn with(lua: Lua, text: impl AsRef<[u8]>) -> Self {
        let (file, mut host) = (File::new(text), Host::default());
        let machine = ScriptedMachine::load_with(lua, &file.path, "A", &mut host).unwrap();
        Self {
            machine,
            host,
            file,
        }
    }

    /// What the script has said since this was last asked.
    pub fn said(&mut self) -> String {
        std::mem::take(&mut self.host.said).join(" ")
    }

    pub fn update(&mut self) -> String {
        assert!(self.machine.update(&mut self.host).unwrap().is_running());
        self.said()
    }

    pub fn order(&mut self, order: &str) -> String {
        self.host.order = Some(order.into());
        self.update()
    }

    pub fn failure(&mut self) -> String {
        short(&self.machine.update(&mut self.host).unwrap_err())
    }

    pub fn edit(&mut self, text: impl AsRef<[u8]>) -> Result<bool, String> {
        self.file.write(text);
        self.machine
            .reload_if_changed()
            .map_err(|error| short(&error))
    }
}

/// Why `text` does not load.
pub fn refusal(text: impl AsRef<[u8]>) -> String {
    let file = File::new(text);
    short(&ScriptedMachine::load(&file.path, "A", &mut Host::default()).unwrap_err())
}

/// The message without the file's folder.
pub fn short(error: &ScriptError) -> String {
    error
        .to_string()
        .replace(error.path().to_str().unwrap(), "logic.lua")
}

/// States that announce their functions and go where the host orders.
pub fn obedient(names: &[&str]) -> String {
    let state = |name| {
        format!(
            r#"{name} = {{
                Enter = function(h) h:say("+{name}") end,
                Execute = function(h)
                    if h.order == "back" then h:change_to_previous() elseif h.order then h:change_state(h.order) end
                    h:say("{name}")
                end,
                Exit = function(h) h:say("-{name}") end,
            }}
            "#
        )
    };
    names.iter().map(state).collect()
}
