//! The attributes and the views of a machine or a trait.

use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::errors::Errors;
use crate::machine::analysis::is_reserved_for_views;
use crate::machine::chart::{Chart, Header};

pub(super) fn can_send_without_events(header: &Header, errors: &mut Errors) {
    if let Some(span) = header.can_send.filter(|_| header.events.is_none()) {
        let message = "`#[can_send]` asks about an event, and none is declared; declare `events`, or remove this";
        errors.at(span, message);
    }
}

pub(super) fn carry_time_without_dt(chart: &Chart, errors: &mut Errors) {
    let header = &chart.header;
    if let Some(span) = header.carry_time
        && header.asyncness.is_none()
        && let Some(remedy) = chart.remedy_for_missing_dt("")
    {
        errors.at(
            span,
            format!("`#[carry_time]` needs to know the time; {remedy}"),
        );
    }
}

pub(super) fn clashing_view_names(header: &Header, errors: &mut Errors) {
    for (index, view) in header.views.iter().enumerate() {
        let name = &view.name;
        let earlier = header.views[..index].iter().map(|view| &view.name);
        super::names::report_clash(name, earlier, errors);
        if is_reserved_for_views(header, name) {
            let message = format!(
                "`{name}` is a word or a method of the machine; give the view another name"
            );
            errors.at(name.span(), message);
        }
    }
}

/// A call of such a view through the trait would be ambiguous.
pub(super) fn views_named_as_in_supertrait(header: &Header, errors: &mut Errors) {
    let is_taken = |name: &&Ident| ["name", "state_name"].iter().any(|it| name.unraw() == it);
    for name in header.views.iter().map(|view| &view.name).filter(is_taken) {
        let message =
            format!("`{name}` is a method of the supertrait `Machine`; give the view another name");
        errors.at(name.span(), message);
    }
}

pub(super) fn unusable_clock(header: &Header, errors: &mut Errors) {
    let Some(name) = &header.clock else { return };
    let message = if header.is_async() {
        "an async machine gets its time from the clock that `drive` is given; declare `update(dt: Duration);` instead".to_owned()
    } else if header
        .context
        .iter()
        .all(|it| it.name.unraw() != name.unraw())
    {
        format!(
            "`clock` names the parameter that brings the instant of each call; add `{name}: Instant` to the context"
        )
    } else if header.clock_parameter().is_none() {
        format!(
            "the machine stores the last `{name}`, so that is no reference or `impl Trait`; write a `Copy` type such as `Instant`"
        )
    } else {
        return;
    };
    errors.at(name.span(), message);
}
