//! What a machine holds for the features `trace`, `log` and `defmt`: its chart, its reports and its messages.
//! The calls that report each step are in `base/hooks`.

mod chart;
mod json;
mod messages;
mod report;

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, only_if};

/// The items that the hooks refer to.
pub fn items(cx: &Context) -> TokenStream {
    let listeners = cx.plan.listeners;
    only_if(listeners.trace || listeners.want_messages(), || {
        let outline = crate::outline::Outline::new(cx.chart);
        let chart = only_if(listeners.trace, || chart::constant(cx, &outline));
        let report = only_if(listeners.trace, || report::observed(cx));
        let messages = only_if(listeners.want_messages(), || {
            messages::functions(cx, &outline)
        });
        quote!(use __rt::Fallback as _; #chart #report #messages)
    })
}
