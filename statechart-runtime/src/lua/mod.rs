//! Machines whose logic is a Lua script.
//!
//! Loading goes `source` (text), `parse` and `syntax` (what the file says), `script` (what running
//! it defines), `check`. After that `machine` takes the steps, and `call` runs each Lua function.
//! `reload` carries values from one version to the next.

mod call;
mod callback;
mod check;
mod error;
mod globals;
mod limits;
mod machine;
mod mermaid;
mod parse;
mod reload;
mod script;
mod source;
mod state;
mod syntax;

pub use error::ScriptError;
pub use limits::ScriptLimits;
pub use machine::ScriptedMachine;
