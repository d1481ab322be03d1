//! The functions around the user's blocks, conditions and values.

pub mod blocks;
pub mod conditions;
pub mod inner;
pub mod inner_checks;
pub mod intrinsics;
pub mod rules;
