//! The functions around the user's blocks, conditions and values.

pub mod blocks;
pub mod conditions;
pub mod inner;
pub mod intrinsics;
pub mod rules;
