//! Machines scripted in Lua.

mod checks;
mod diagram;
mod errors;
mod files;
mod host;
mod limits;
mod reload;
mod steps;
