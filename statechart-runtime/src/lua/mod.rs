//! Machines whose logic is a Lua script.
//!
//! Loading goes `source` (text), `parse` and `outline` (what the file says), `script` (what running
//! it defines), `check`. After that `machine` takes the steps, and `call` runs each Lua function.

mod call;
mod check;
mod error;
mod globals;
mod hook;
mod limits;
mod machine;
mod mermaid;
mod outline;
mod parse;
mod script;
mod source;
mod state;

pub use error::ScriptError;
pub use limits::ScriptLimits;
pub use machine::ScriptedMachine;
