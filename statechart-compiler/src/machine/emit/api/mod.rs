//! The public types and methods.

pub mod as_inner;
pub mod can_send;
pub mod methods;
pub mod public;
pub mod queries;
pub mod traits;
pub mod views;
