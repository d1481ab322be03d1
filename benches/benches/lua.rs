//! The scripted robot's update against the same Lua calls made through mlua by hand:
//! `cargo bench -p statechart-benches --features lua --bench lua`.
//!
//! Both run the example's script in the example's room. They take turns, a round at a time, and
//! must agree on the robot and on the state after each round.

#[path = "../../examples/scripted_robot/methods.rs"]
mod methods;
#[path = "../../examples/cleaner_robot/room.rs"]
mod room;

use std::cell::Cell;
use std::error::Error;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use room::Robot;
use statechart_runtime::ScriptedMachine;
use statechart_runtime::mlua::{self, Function, Lua, LuaString, Table, UserData, UserDataMethods};

const SCRIPT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../examples/scripted_robot/robot.lua"
);
const STATES: [&str; 4] = ["Start", "Turn", "Straight", "Clean"];
const ROUNDS: u64 = 201;
const UPDATES: u32 = 2000;

struct State {
    enter: Option<Function>,
    execute: Option<Function>,
    exit: Option<Function>,
}

/// The least that runs the script: functions looked up once, the robot lent once per update, and
/// no limits, checks or redirects.
struct ByHand {
    states: Vec<State>,
    current: usize,
    request: Rc<Cell<Option<usize>>>,
    lua: Lua,
}

impl ByHand {
    fn load() -> mlua::Result<Self> {
        let lua = Lua::new();
        let request = Rc::new(Cell::new(None));
        let asked = Rc::clone(&request);
        lua.register_userdata_type::<Robot>(|registry| {
            Robot::register(registry);
            registry.add_method("change_state", move |_, _, name: LuaString| {
                let name = name.as_bytes();
                asked.set(STATES.iter().position(|state| *state.as_bytes() == *name));
                Ok(())
            });
        })?;
        lua.load(Path::new(SCRIPT)).exec()?;
        let state = |name: &&str| {
            let table: Table = lua.globals().get(*name)?;
            Ok(State {
                enter: table.get("Enter")?,
                execute: table.get("Execute")?,
                exit: table.get("Exit")?,
            })
        };
        let states = STATES.iter().map(state).collect::<mlua::Result<_>>()?;
        Ok(Self {
            states,
            current: 0,
            request,
            lua,
        })
    }

    fn update(&mut self, robot: &mut Robot) -> mlua::Result<()> {
        self.lua.scope(|scope| {
            let robot = scope.create_any_userdata_ref_mut(robot)?;
            let call =
                |function: &Option<Function>| function.as_ref().map_or(Ok(()), |f| f.call(&robot));
            call(&self.states[self.current].execute)?;
            if let Some(next) = self.request.take() {
                call(&self.states[self.current].exit)?;
                self.current = next;
                call(&self.states[next].enter)?;
            }
            Ok(())
        })
    }
}

/// Cleans a freshly littered room. Returns the robot and the nanoseconds per frame.
fn round<E>(
    seed: u64,
    mut update: impl FnMut(&mut Robot) -> Result<(), E>,
) -> Result<(Robot, f64), E> {
    let mut robot = Robot::new(seed);
    let start = Instant::now();
    for _ in 0..UPDATES {
        robot.tick();
        update(&mut robot)?;
    }
    Ok((
        robot,
        start.elapsed().as_secs_f64() * 1e9 / f64::from(UPDATES),
    ))
}

fn quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut times = Vec::new();
    for seed in 0..ROUNDS {
        let mut machine = ScriptedMachine::load(SCRIPT, "Start", &mut Robot::new(seed))?;
        let mut by_hand = ByHand::load()?;
        let mut ours = || round(seed, |robot| machine.update(robot).map(drop));
        let mut theirs = || round(seed, |robot| by_hand.update(robot));
        // Each goes first in half of the rounds.
        let (ours, theirs) = if seed % 2 == 0 {
            (ours()?, theirs()?)
        } else {
            let theirs = theirs()?;
            (ours()?, theirs)
        };
        assert_eq!(
            (ours.0, machine.state()),
            (theirs.0, STATES[by_hand.current])
        );
        times.push((ours.1, theirs.1));
    }

    let [_, ours, _] = quartiles(times.iter().map(|(ours, _)| *ours));
    let [_, theirs, _] = quartiles(times.iter().map(|(_, theirs)| *theirs));
    let [low, ratio, high] = quartiles(times.iter().map(|(ours, theirs)| ours / theirs));
    println!("medians of {ROUNDS} rounds of {UPDATES} updates");
    println!("ScriptedMachine {ours:6.0} ns");
    println!("mlua by hand    {theirs:6.0} ns");
    println!("ratio           {ratio:6.2} (quartiles {low:.2} to {high:.2})");
    Ok(())
}
