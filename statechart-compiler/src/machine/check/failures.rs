//! Failures after which another rule would go ahead as if nothing had happened.

use crate::errors::Errors;
use crate::machine::analysis::{enter_must_not_fail, guard_must_not_fail};
use crate::machine::chart::Chart;

const REMEDY: &str =
    "add an `on_error` rule to this state or one around it, such as `on_error _ => Failed;`";

pub(super) fn uncaught_failures(chart: &Chart, errors: &mut Errors) {
    for (id, state) in chart.states.enumerate() {
        for (id, rule) in chart.rules_of(id) {
            if rule.guard.as_ref().is_some_and(|it| it.can_fail) && guard_must_not_fail(chart, id) {
                let keyword = &rule.keyword;
                let cause = format!(
                    "if this condition fails, the next `{keyword}` rule is tried as if it were false"
                );
                errors.at(keyword.span(), format!("{cause}; {REMEDY}"));
            }
        }
        if let Some(enter) = state.enter.as_ref().filter(|it| it.can_fail)
            && enter_must_not_fail(chart, id)
        {
            let cause = "if this block fails, the state's `always` goes on as if it had succeeded";
            errors.at(enter.keyword, format!("{cause}; {REMEDY}"));
        }
    }
}
