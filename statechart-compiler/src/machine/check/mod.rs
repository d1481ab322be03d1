//! One function per diagnostic that needs the whole chart. Unknown names and misplaced intrinsics
//! are reported as the chart is built.

mod arguments;
mod asynchronous;
mod failures;
mod header;
mod inner;
mod names;
mod regions;
mod rules;
mod snapshot;
mod stack;
mod structure;
mod unused;

use super::analysis::StackDepth;
use super::chart::{Chart, Header, ROOT};
use super::limits;
use crate::Options;
use crate::errors::Errors;

/// Whether the later stages can work on the chart. If not, that has been reported.
pub(super) fn is_within_limits(chart: &Chart, errors: &mut Errors) -> bool {
    let is_within = chart.widths()[ROOT] <= limits::REGIONS;
    if !is_within {
        let message = format!(
            "at most {} regions can be active at once; split the machine",
            limits::REGIONS
        );
        errors.at(chart.header.name.span(), message);
    }
    is_within
}

pub(super) fn all_of_trait(header: &Header, errors: &mut Errors) {
    header::clashing_view_names(header, errors);
    header::views_named_as_in_supertrait(header, errors);
    header::unusable_clock(header, errors);
    header::can_send_without_events(header, errors);
}

pub(super) fn all(chart: &Chart, depth: &StackDepth, options: &Options, errors: &mut Errors) {
    header::clashing_view_names(&chart.header, errors);
    if !chart.skipped.contains("events") && chart.why_undeclared("events").is_none() {
        header::can_send_without_events(&chart.header, errors);
    }
    header::carry_time_without_dt(chart, errors);
    header::unusable_clock(&chart.header, errors);
    names::clashing_names(chart, errors);
    names::bindings_in_actions(chart, errors);
    names::serde_without_snapshot(chart, errors);
    snapshot::snapshot_without_feature(chart, options, errors);
    snapshot::misplaced_serde_attributes(chart, errors);
    #[cfg(feature = "serde")]
    snapshot::static_references(chart, errors);
    snapshot::clashing_aliases(chart, errors);
    snapshot::misused_load_rules(chart, errors);
    structure::misplaced_in_finals(chart, errors);
    structure::misplaced_scene_parts(chart, errors);
    structure::derives_without_data(chart, errors);
    structure::reenter_at_root(chart, errors);
    structure::restart_without_reenter(chart, errors);
    arguments::wrong_arguments(chart, errors);
    arguments::history_of_parameters(chart, errors);
    arguments::back_to_parameters(chart, errors);
    arguments::take_of_data_that_stays(chart, errors);
    rules::shadowed_rules(chart, errors);
    rules::always_without_target(chart, errors);
    rules::always_cycles(chart, errors);
    rules::done_that_cannot_come(chart, errors);
    rules::duration_without_dt(chart, errors);
    rules::zero_period(chart, errors);
    rules::deferred_borrow(chart, errors);
    rules::raise_in_read_only_condition(chart, errors);
    regions::rules_that_always_lose(chart, errors);
    failures::uncaught_failures(chart, errors);
    inner::trait_objects(chart, errors);
    asynchronous::refusals_of_async_machines(chart, options, errors);
    asynchronous::waiting_in_a_plain_machine(chart, errors);
    asynchronous::guarded_awaits(chart, errors);
    asynchronous::elapsed_in_blocks(chart, errors);
    asynchronous::restartable_blocks(chart, errors);
    stack::push_of_inner_state(chart, errors);
    stack::back_where_push_leads(chart, errors);
    stack::unbounded_stack(chart, depth, errors);
    // What an error has cut off would look unused.
    if errors.is_empty() {
        unused::unreachable_states(chart, errors);
        unused::untaken_events(chart, errors);
    }
}
