use std::marker::PhantomData;
use std::path::Path;
use std::string::String;
use std::{fmt, format};

use mlua::{AnyUserData, Lua, UserData};

use super::callback::Callback;
use super::check::RequiredState;
use super::limits::ResolvedLimits;
use super::reload::Earlier;
use super::script::Script;
use super::{ScriptError, ScriptLimits, call, mermaid, source};
use crate::Status;

/// How often `Enter` may redirect in one call.
const REDIRECT_LIMIT: usize = 1000;

/// A machine whose states are the global tables of a Lua file, over the host object `C`.
///
/// ```lua
/// Turn = {} -- state: Pick a direction
/// function Turn.Enter(robot) robot:turn_somewhere() end
/// function Turn.Execute(robot)
///     if robot:is_stable() then robot:change_state("Straight") end
/// end
/// ```
///
/// `Enter`, `Execute` and `Exit` are each optional, and each is given the host object. That has the
/// methods of its [`UserData`], and also `change_state(name)` and `change_to_previous()`.
///
/// An error in the script ends that one function and discards its request. The call goes on and
/// returns the first error, so the machine is never left between states.
///
/// **This is no sandbox.** A script can do all that the Lua standard library can, and
/// [`ScriptLimits`] stops mistakes, not malice.
pub struct ScriptedMachine<C> {
    script: Script,
    earlier: Earlier,
    position: Position,
    /// The previous state at the last reload, which a later version may define again.
    previous_name: Option<String>,
    initial: String,
    limits: ResolvedLimits,
    /// The text last tried, good or bad; `None` if the file could not be read as text.
    last_text: Option<String>,
    lua: Lua,
    host: PhantomData<fn(&mut C)>,
}

struct Position {
    current: usize,
    previous: Option<usize>,
    /// `None` while the script lacks the initial state.
    initial: Option<usize>,
    finished: bool,
}

impl<C: UserData + 'static> ScriptedMachine<C> {
    /// Loads and checks the script in a new Lua state, and enters `initial`.
    ///
    /// # Errors
    /// If the file cannot be read, fails a check or raises an error. When an `Enter` fails, the
    /// state is exited again first.
    pub fn load(path: impl AsRef<Path>, initial: &str, ctx: &mut C) -> Result<Self, ScriptError> {
        Self::load_with(Lua::new(), path, initial, ctx)
    }

    /// [`load`](Self::load) in a Lua state that the host has set up. Several machines may share
    /// clones of one.
    ///
    /// This takes over the state's global hook, and registers `C` afresh, which invalidates any
    /// userdata of that type made before the first machine.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_with(
        lua: Lua,
        path: impl AsRef<Path>,
        initial: &str,
        ctx: &mut C,
    ) -> Result<Self, ScriptError> {
        Self::load_with_limits(lua, ScriptLimits::default(), path, initial, ctx)
    }

    /// [`load_with`](Self::load_with), under `limits` from the script's first line on.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_with_limits(
        lua: Lua,
        limits: ScriptLimits,
        path: impl AsRef<Path>,
        initial: &str,
        ctx: &mut C,
    ) -> Result<Self, ScriptError> {
        let path = path.as_ref();
        let text = source::read(path)?;
        call::prepare(&lua, ctx)
            .map_err(|error| ScriptError::new(path, None, format!("{error}")))?;
        let limits = limits.resolve(&lua);
        let required = RequiredState {
            name: initial,
            role: "initial",
        };
        let script = Script::load(&lua, path, &text, required, limits)?;
        let current = script.ids[initial];
        let mut machine = Self {
            script,
            position: Position {
                current,
                previous: None,
                initial: Some(current),
                finished: false,
            },
            earlier: Earlier::default(),
            previous_name: None,
            initial: initial.into(),
            limits,
            last_text: Some(text),
            lua,
            host: PhantomData,
        };
        machine.step(ctx, |step| {
            let request = step.run(Callback::Enter);
            step.take_transitions(request, REDIRECT_LIMIT);
            if step.error.is_some() {
                step.stop();
            }
        })?;
        Ok(machine)
    }

    /// Runs the state's `Execute`, and then the transition that it asked for: its `Exit`, and the
    /// new state's `Enter`. The machine is [`Status::Running`] until it is stopped.
    ///
    /// # Errors
    /// The first error that a function raised. The machine remains usable.
    pub fn update(&mut self, ctx: &mut C) -> Result<Status, ScriptError> {
        if self.position.finished {
            return Ok(Status::Finished);
        }
        self.step(ctx, |step| {
            let request = step.run(Callback::Execute);
            step.take_transitions(request, 1 + REDIRECT_LIMIT);
        })?;
        Ok(Status::Running)
    }

    /// Runs the state's `Exit` and finishes. Dropping a machine runs no function.
    ///
    /// # Errors
    /// If `Exit` fails. The machine is finished all the same.
    pub fn stop(&mut self, ctx: &mut C) -> Result<(), ScriptError> {
        if self.position.finished {
            return Ok(());
        }
        let result = self.step(ctx, |step| step.stop());
        self.position.finished = true;
        result
    }

    fn step(&mut self, ctx: &mut C, steps: impl FnOnce(&mut Step<'_>)) -> Result<(), ScriptError> {
        let lent = call::lend(&self.lua, ctx, |host| {
            let mut step = Step {
                lua: &self.lua,
                script: &self.script,
                position: &mut self.position,
                limits: self.limits,
                host,
                error: None,
            };
            steps(&mut step);
            step.error
        });
        lent.map_err(|error| self.script.error(error))?
            .map_or(Ok(()), Err)
    }
}

impl<C> ScriptedMachine<C> {
    /// The name of the active state; once finished, of the last one.
    #[must_use]
    pub fn state(&self) -> &str {
        &self.script.states[self.position.current].name
    }

    /// The state that this one was entered from, unless the script no longer has it. A transition
    /// from a state to itself keeps it.
    #[must_use]
    pub fn previous(&self) -> Option<&str> {
        self.position
            .previous
            .map(|id| self.script.states[id].name.as_str())
    }

    /// Whether the machine was stopped, or a host method panicked during a transition.
    #[must_use]
    pub const fn is_finished(&self) -> bool {
        self.position.finished
    }

    /// Replaces the limits, from the next call on.
    pub fn set_limits(&mut self, limits: ScriptLimits) {
        self.limits = limits.resolve(&self.lua);
    }

    /// Loads the file again and keeps the current state by name. It runs the file's top level, but
    /// no `Enter`, `Execute` or `Exit`.
    ///
    /// # Errors
    /// If the file would not load, or lacks the current state. The old logic then goes on.
    pub fn reload(&mut self) -> Result<(), ScriptError> {
        self.reload_from(source::read(&self.script.path))
    }

    /// [`reload`](Self::reload), if the file's text differs from the last that was tried. Returns
    /// whether new logic is in place. It reads the file, since time stamps miss quick edits.
    ///
    /// # Errors
    /// As for [`reload`](Self::reload), once for each bad version of the file.
    pub fn reload_if_changed(&mut self) -> Result<bool, ScriptError> {
        let text = source::read(&self.script.path);
        if text.as_ref().ok() == self.last_text.as_ref() {
            return Ok(false);
        }
        self.reload_from(text).map(|()| true)
    }

    /// The script in use, as a Mermaid state diagram.
    #[must_use]
    pub fn mermaid(&self) -> String {
        mermaid::draw(&self.script, self.position.initial)
    }

    fn reload_from(&mut self, text: Result<String, ScriptError>) -> Result<(), ScriptError> {
        self.last_text = text.as_ref().ok().cloned();
        // The old version is still held. If it has filled the memory, a new one must still load.
        let memory = self.limits.memory.saturating_add(self.lua.used_memory());
        let limits = ResolvedLimits {
            memory,
            ..self.limits
        };
        let required = RequiredState {
            name: self.state(),
            role: "current",
        };
        let script = Script::load(&self.lua, &self.script.path, &text?, required, limits)?;
        let earlier = self.earlier.carry_over(&self.lua, &self.script, &script);
        self.earlier = earlier.map_err(|error| script.error(error))?;
        if let Some(previous) = self.previous() {
            self.previous_name = Some(previous.into());
        }
        self.position = Position {
            current: script.ids[self.state()],
            previous: self.previous_name.as_ref().and_then(|name| script.id(name)),
            initial: script.id(&self.initial),
            finished: self.position.finished,
        };
        self.script = script;
        call::free_garbage(&self.lua);
        Ok(())
    }
}

impl<C> fmt::Debug for ScriptedMachine<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScriptedMachine")
            .field("path", &self.script.path)
            .field("state", &self.state())
            .field("finished", &self.position.finished)
            .finish_non_exhaustive()
    }
}

/// One call of the host, with its object lent to Lua.
struct Step<'a> {
    lua: &'a Lua,
    script: &'a Script,
    position: &'a mut Position,
    limits: ResolvedLimits,
    host: &'a AnyUserData,
    error: Option<ScriptError>,
}

impl Step<'_> {
    /// Runs a function of the current state, and returns the state that it asked for.
    fn run(&mut self, callback: Callback) -> Option<usize> {
        let function = self.script.states[self.position.current].function(callback)?;
        let targets = (callback != Callback::Exit).then(|| call::Targets {
            ids: self.script.ids.clone(),
            previous: self.position.previous.or(self.position.initial),
        });
        let request = call::limited(self.lua, self.limits, targets, || function.call(self.host));
        let request = request.and_then(|((), target)| self.check_target(target));
        request.unwrap_or_else(|error| {
            self.fail(callback, error);
            None
        })
    }

    /// A computed target may name a table that the load took for data.
    fn check_target(&self, target: Option<usize>) -> mlua::Result<Option<usize>> {
        if let Some(state) = target.map(|id| &self.script.states[id])
            && state.is_taken_for_data()
        {
            call::outside_states(self.lua, self.limits, || state.make_state())?;
        }
        Ok(target)
    }

    /// Takes the transition requested and those that each `Enter` adds, `at_most` in all.
    fn take_transitions(&mut self, mut request: Option<usize>, at_most: usize) {
        for _ in 0..at_most {
            let Some(target) = request else { return };
            // A panic leaves the machine finished, so nothing runs in a half-entered state.
            self.position.finished = true;
            self.run(Callback::Exit);
            if target != self.position.current {
                self.position.previous = Some(self.position.current);
                self.position.current = target;
            }
            request = self.run(Callback::Enter);
            self.position.finished = false;
        }
        if request.is_some() {
            let message =
                format!("more than {REDIRECT_LIMIT} redirects in one call; break the cycle");
            self.fail(Callback::Enter, mlua::Error::runtime(message));
        }
    }

    fn stop(&mut self) {
        self.position.finished = true;
        self.run(Callback::Exit);
    }

    fn fail(&mut self, callback: Callback, error: mlua::Error) {
        self.error.get_or_insert_with(|| {
            self.script
                .callback_error(self.position.current, callback, error)
        });
    }
}
