//! Facts about a chart that both the checks and the plan read. Nothing here reports an error.

mod borrows;
mod failures;
mod reach;
mod stack;
mod uses;
mod views;

pub(crate) use borrows::can_both_be_active;
pub(crate) use borrows::exclusive_borrows;
pub(crate) use failures::{enter_must_not_fail, guard_must_not_fail};
pub(crate) use reach::{
    can_go_back_to_initial, can_start_in, reachable, reachable_at_start, shadowing,
};
pub(crate) use stack::{StackDepth, stack_depth};
#[cfg(feature = "serde")]
pub(crate) use stack::{StackNeeds, stack_needs};
pub(crate) use uses::{
    cloning_rules, data_in_scope, inner_in_scope, payload_used, shares_event, takes_payload,
};
pub(crate) use views::{is_reserved_for_views, usable_views};
