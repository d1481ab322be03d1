//! One rule, transition, entry or exit.

pub mod errors;
pub mod expiry;
pub mod lifecycle;
pub mod loading;
pub mod ops;
pub mod selection;
