//! Machines scripted in Lua.

mod checks;
mod diagram;
mod errors;
mod files;
mod generated;
mod globals;
mod host;
mod limits;
mod reload;
mod robots;
mod steps;

#[path = "../../examples/cleaner_robot/machine.rs"]
mod machine;
#[path = "../../examples/scripted_robot/methods.rs"]
mod methods;
#[path = "../../examples/cleaner_robot/room.rs"]
mod room;

use test_support as support;
