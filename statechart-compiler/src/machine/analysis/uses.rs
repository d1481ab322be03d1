//! Which payloads and data the user's code uses.

use std::collections::BTreeSet;

use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::machine::chart::{Body, Chart, Code, Intrinsic, Rule, RuleId, StateId};
use crate::machine::suggest;

/// Whether the rule's body names what its pattern binds, and so needs the event by value.
pub(crate) fn takes_payload(chart: &Chart, rule: RuleId) -> bool {
    let bindings = chart.rules[rule]
        .pattern()
        .into_iter()
        .flat_map(|it| &it.bindings);
    let codes = chart.body_codes(rule);
    bindings
        .into_iter()
        .any(|name| codes.iter().any(|code| code.mentions(name)))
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
            code.mentions(name) || suggests && text.len() > 3 && code.variables.iter().any(is_slip)
        })
    };
    let visible = chart.ancestry(state).flat_map(|owner| {
        let data = chart.states[owner].data.iter();
        data.map(move |datum| (owner, &datum.field.name))
    });
    visible.filter(|(_, name)| is_wanted(name)).collect()
}

/// The rules that get a clone of the event, since another region's rule may take its payload too.
pub(crate) fn cloning_rules(chart: &Chart) -> BTreeSet<RuleId> {
    let taking = Vec::from_iter(chart.rules.ids().filter(|&rule| takes_payload(chart, rule)));
    let shares = |&a: &RuleId| {
        (taking.iter()).any(|&b| a != b && can_both_run(chart, &chart.rules[a], &chart.rules[b]))
    };
    taking.iter().copied().filter(shares).collect()
}

/// Whether two regions can select the two rules for one event, and both then run.
fn can_both_run(chart: &Chart, a: &Rule, b: &Rule) -> bool {
    let patterns = a.pattern().zip(b.pattern());
    if !patterns.is_some_and(|(a, b)| a.alternatives.iter().any(|a| b.may_match(a.event))) {
        return false;
    }
    let outer = a.state.min(b.state);
    let inner = a.state.max(b.state);
    let mut above = chart.ancestry(inner).skip(1);
    if chart.contains(outer, inner) {
        // The outer rule's transition would conflict with the inner one's.
        [a, b]
            .iter()
            .any(|rule| matches!(rule.body, Body::Block(_)))
            && above.any(|state| state >= outer && chart.is_forked(state))
    } else {
        above
            .find(|&state| chart.contains(state, outer))
            .is_some_and(|common| chart.is_parallel(common))
    }
}
