//! Runs Lua code under the limits, and gives it `change_state` and `change_to_previous`.
//!
//! What the running function may do is kept in the Lua state's app data and swapped around each
//! call. So machines can share one Lua state, and one can update another from a host method.

use std::marker::PhantomData;
use std::string::String;
use std::{format, mem};

use mlua::debug::Debug;
use mlua::{
    AnyUserData, Error, HookTriggers, Lua, LuaString, Result, UserData, UserDataMethods, VmState,
};

use super::check;
use super::limits::ResolvedLimits;
use super::script::StateIds;

/// The instructions between two checks of the limit.
const TICK_LENGTH: u32 = 1000;

/// The states that a function may ask for.
pub(super) struct Targets {
    pub ids: StateIds,
    pub previous: Option<usize>,
}

/// The request and the instruction count of the function that is running. The default stands for
/// the host's own Lua code.
#[derive(Default)]
struct Frame {
    targets: Option<Targets>,
    request: Option<usize>,
    instruction_limit: Option<u64>,
    ticks: u64,
}

impl Frame {
    /// The first tick is free, since the count towards it began before this function did.
    fn exceeded_limit(&self) -> Option<u64> {
        let used = self
            .ticks
            .saturating_sub(1)
            .saturating_mul(TICK_LENGTH.into());
        self.instruction_limit.filter(|&limit| used > limit)
    }
}

/// Marks a Lua state in which `C` has the two methods.
struct Prepared<C>(PhantomData<fn(C)>);

/// Makes `lua` ready for machines over `C`.
pub(super) fn prepare<C: UserData + 'static>(lua: &Lua, ctx: &mut C) -> Result<()> {
    if lua.app_data_ref::<Frame>().is_none() {
        lua.set_app_data(Frame::default());
    }
    count_instructions(lua, TICK_LENGTH)?;
    if lua.app_data_ref::<Prepared<C>>().is_some() {
        return Ok(());
    }
    lua.register_userdata_type::<C>(|registry| {
        C::register(registry);
        registry.add_method("change_state", |lua, _, name: LuaString| {
            let name = name.to_str()?;
            request(lua, |targets| {
                let id = targets.ids.get(&*name).copied();
                id.ok_or_else(|| Error::runtime(check::unknown_state(&name, &targets.ids)))
            })
        });
        registry.add_method("change_to_previous", |lua, _, ()| {
            request(lua, |targets| {
                let gone =
                    "nowhere to go back to: a reload removed the initial state; use `change_state`";
                targets.previous.ok_or_else(|| Error::runtime(gone))
            })
        });
    })?;
    // mlua builds the metatable on first use, and would build it without the two methods if the
    // host's own `create_userdata` came first.
    lend(lua, ctx, |_| ())?;
    lua.set_app_data(Prepared::<C>(PhantomData));
    Ok(())
}

/// Lends `ctx` to Lua while `steps` runs.
pub(super) fn lend<C: 'static, R>(
    lua: &Lua,
    ctx: &mut C,
    steps: impl FnOnce(&AnyUserData) -> R,
) -> Result<R> {
    lua.scope(|scope| Ok(steps(&scope.create_any_userdata_ref_mut(ctx)?)))
}

/// Runs code that belongs to no state.
pub(super) fn outside_states<R>(
    lua: &Lua,
    limits: ResolvedLimits,
    code: impl FnOnce() -> Result<R>,
) -> Result<R> {
    limited(lua, limits, None, code).map(|(value, _)| value)
}

/// Runs `code`, which may ask for one of `targets`, and also returns the state that it asked for.
pub(super) fn limited<R>(
    lua: &Lua,
    limits: ResolvedLimits,
    targets: Option<Targets>,
    code: impl FnOnce() -> Result<R>,
) -> Result<(R, Option<usize>)> {
    let frame = Frame {
        targets,
        instruction_limit: Some(limits.instructions),
        ..Frame::default()
    };
    let mut suspended = Suspended {
        lua,
        memory: lua.set_memory_limit(limits.memory)?,
        frame: Some(swap(lua, frame)),
    };
    let result = code();
    let frame = suspended.restore().unwrap_or_default();
    match (result, frame.exceeded_limit()) {
        (Ok(value), None) => Ok((value, frame.request)),
        // A function goes on when the limit's error has ended only one of its coroutines.
        (Ok(_), Some(limit)) => Err(instruction_limit_error("", limit)),
        (Err(error), _) => {
            if matches!(error, Error::MemoryError(_)) {
                free_garbage(lua);
            }
            Err(error)
        }
    }
}

/// Lua's string functions fail at the memory limit without trying a collection first.
pub(super) fn free_garbage(lua: &Lua) {
    // An error here is a finalizer's, and Lua 5.4 only warns of those.
    _ = lua.gc_collect();
}

/// The frame and the memory limit from before a call, which come back after a panic too.
struct Suspended<'a> {
    lua: &'a Lua,
    memory: usize,
    frame: Option<Frame>,
}

impl Suspended<'_> {
    /// Puts both back and returns the call's own frame, unless that has been done.
    fn restore(&mut self) -> Option<Frame> {
        let frame = swap(self.lua, self.frame.take()?);
        // Neither can fail: both have succeeded on this Lua state before.
        _ = self.lua.set_memory_limit(self.memory);
        if frame.exceeded_limit().is_some() {
            _ = count_instructions(self.lua, TICK_LENGTH);
        }
        Some(frame)
    }
}

impl Drop for Suspended<'_> {
    fn drop(&mut self) {
        self.restore();
    }
}

fn with_frame<R>(lua: &Lua, change: impl FnOnce(&mut Frame) -> R) -> R {
    let frame = lua.app_data_mut::<Frame>();
    change(&mut frame.expect("`prepare` has stored a frame"))
}

fn swap(lua: &Lua, frame: Frame) -> Frame {
    with_frame(lua, |running| mem::replace(running, frame))
}

fn request(lua: &Lua, target: impl FnOnce(&Targets) -> Result<usize>) -> Result<()> {
    with_frame(lua, |frame| {
        let misplaced = "`Exit` cannot ask for a transition; ask in `Enter` or `Execute`";
        let targets = frame
            .targets
            .as_ref()
            .ok_or_else(|| Error::runtime(misplaced))?;
        frame.request = Some(target(targets)?);
        Ok(())
    })
}

/// Sets Lua's global hook, since no other hook reaches coroutines.
fn count_instructions(lua: &Lua, every: u32) -> Result<()> {
    lua.set_global_hook(
        HookTriggers::new().every_nth_instruction(every),
        |lua, _| {
            let excess = with_frame(lua, |frame| {
                frame.ticks += 1;
                frame.exceeded_limit()
            });
            let Some(limit) = excess else {
                return Ok(VmState::Continue);
            };
            // Fail on every instruction from here, so that no `pcall` keeps the loop alive.
            count_instructions(lua, 1)?;
            Err(instruction_limit_error(&interrupted_place(lua), limit))
        },
    )
}

/// The `file:line: ` at which the limit stopped the script, which Lua's traceback leaves out. The
/// functions of `globals.lua` have no lines, so their caller stands for them.
fn interrupted_place(lua: &Lua) -> String {
    let place = |frame: &Debug<'_>| {
        let (chunk, line) = frame.source().short_src.zip(frame.current_line())?;
        Some(format!("{chunk}:{line}: "))
    };
    let mut places = (0..).map_while(|level| lua.inspect_stack(level, place));
    places.find_map(|place| place).unwrap_or_default()
}

fn instruction_limit_error(place: &str, limit: u64) -> Error {
    let remedy = "end the loop, or raise `ScriptLimits::instructions`";
    Error::runtime(format!(
        "{place}still running after {limit} instructions; {remedy}"
    ))
}
