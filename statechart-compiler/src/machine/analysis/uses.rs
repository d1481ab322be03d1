//! Which payloads and data the user's code uses.

use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::machine::chart::{Body, Chart, Code, EventPattern, Intrinsic, Rule, RuleId, StateId};
use crate::machine::suggest;
use crate::sorted::SortedSet;

fn is_given(chart: &Chart, code: &Code, name: &Ident) -> bool {
    chart.binds_all_names || code.mentions(name)
}

/// The names of the rule's pattern that `codes` use, and for which they need the event by value.
pub(crate) fn payload_used(chart: &Chart, rule: &Rule, codes: &[&Code]) -> Vec<Ident> {
    let bindings = rule.any_pattern().into_iter().flat_map(|it| &it.bindings);
    let is_used = |name: &&Ident| {
        !rule.bindings.contains(name) && codes.iter().any(|code| is_given(chart, code, name))
    };
    bindings.filter(is_used).cloned().collect()
}

pub(crate) fn takes_payload(chart: &Chart, rule: RuleId) -> bool {
    !payload_used(chart, &chart.rules[rule], &chart.body_codes(rule)).is_empty()
}

/// The name of the state's inner machine, if `codes` use it. Its entry and its own arguments cannot.
pub(crate) fn inner_in_scope<'a>(
    chart: &'a Chart,
    state: StateId,
    codes: &[&Code],
) -> Option<&'a Ident> {
    let state = &chart.states[state];
    let inner = state.inner.as_ref()?;
    let is_blind = |code: &Code| {
        state
            .enter
            .iter()
            .chain(inner.codes())
            .any(|it| std::ptr::eq(it, code))
    };
    codes
        .iter()
        .any(|code| is_given(chart, code, &inner.name) && !is_blind(code))
        .then_some(&inner.name)
}

/// Whether what takes an event during selection in `state` needs a clone, since another region may
/// still want it. `pattern` is `None` for an inner machine.
pub(crate) fn shares_event(chart: &Chart, state: StateId, pattern: Option<&EventPattern>) -> bool {
    let overlaps = |other: &EventPattern| {
        pattern.is_none_or(|own| own.alternatives.iter().any(|it| other.may_match(it.event)))
    };
    chart.states.enumerate().any(|(id, other)| {
        let arms = other
            .inner
            .iter()
            .flat_map(|inner| inner.arms())
            .map(|arm| &arm.pattern);
        let mut patterns = chart
            .rules_of(id)
            .filter_map(|(_, rule)| rule.pattern())
            .chain(arms);
        let takes_all = other
            .inner
            .as_ref()
            .is_some_and(|inner| inner.takes_all_events());
        are_asked_apart(chart, state, id) && (takes_all || patterns.any(overlaps))
    })
}

/// Whether two regions can each ask one of the two states about the same event.
fn are_asked_apart(chart: &Chart, a: StateId, b: StateId) -> bool {
    let outer = a.min(b);
    let inner = a.max(b);
    let mut above = chart.ancestry(inner).skip(1);
    if chart.contains(outer, inner) {
        above.any(|state| state >= outer && chart.is_forked(state))
    } else {
        above
            .find(|&state| chart.contains(state, outer))
            .is_some_and(|common| chart.is_parallel(common))
    }
}

/// The data to bind around `codes`, from `state` outward, each with its owner. A block does not pay
/// for reaching data that it does not name.
pub(crate) fn data_in_scope<'a>(
    chart: &'a Chart,
    state: StateId,
    codes: &[&Code],
) -> Vec<(StateId, &'a Ident)> {
    // Binding a name that is never used changes nothing, but lets rustc suggest it for a slip. It
    // would be an error once the value has been taken.
    let suggests = !codes.iter().any(|code| code.uses(Intrinsic::Take));
    let is_wanted = |name: &Ident| {
        let text = name.unraw().to_string();
        let is_slip = |word: &String| {
            word.chars().next() == text.chars().next() && suggest::is_near(word, &text)
        };
        codes.iter().any(|code| {
            is_given(chart, code, name)
                || suggests && text.len() > 3 && code.variables.iter().any(is_slip)
        })
    };
    let visible = chart.ancestry(state).flat_map(|owner| {
        let data = chart.states[owner].data.iter();
        data.map(move |datum| (owner, &datum.field.name))
    });
    visible.filter(|(_, name)| is_wanted(name)).collect()
}

/// The rules that get a clone of the event, since another region's rule may take its payload too.
pub(crate) fn cloning_rules(chart: &Chart) -> SortedSet<RuleId> {
    let taking = Vec::from_iter(chart.rules.ids().filter(|&rule| takes_payload(chart, rule)));
    let shares = |&a: &RuleId| {
        let rule = &chart.rules[a];
        rule.binds() && rule.pattern().is_some() && shares_event(chart, rule.state, rule.pattern())
            || (taking.iter())
                .any(|&b| a != b && can_both_run(chart, &chart.rules[a], &chart.rules[b]))
    };
    taking.iter().copied().filter(shares).collect()
}

/// Whether two regions can select the two rules for one event, and both then run.
fn can_both_run(chart: &Chart, a: &Rule, b: &Rule) -> bool {
    let patterns = a.pattern().zip(b.pattern());
    if !patterns.is_some_and(|(a, b)| a.alternatives.iter().any(|a| b.may_match(a.event))) {
        return false;
    }
    // An ancestor's transition would conflict with its descendant's.
    let is_nested = chart.contains(a.state, b.state) || chart.contains(b.state, a.state);
    are_asked_apart(chart, a.state, b.state)
        && (!is_nested
            || [a, b]
                .iter()
                .any(|rule| matches!(rule.body, Body::Block(_))))
}
