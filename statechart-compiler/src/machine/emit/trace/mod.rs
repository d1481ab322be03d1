//! What a machine holds for the features `trace`, `log` and `defmt`: its chart, its reports and its messages.
//! The calls that report each step are in `base/hooks`.

#[cfg(feature = "json")]
mod chart;
mod messages;
#[cfg(feature = "json")]
mod report;

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, only_if};

/// The items that the hooks refer to.
pub fn items(cx: &Context) -> TokenStream {
    let listeners = cx.plan.listeners;
    only_if(listeners.trace || listeners.want_messages(), || {
        let outline = crate::outline::Outline::new(cx.chart);
        let mut items = quote!(
            use __rt::Fallback as _;
        );
        #[cfg(feature = "json")]
        if listeners.trace {
            items.extend([
                chart::constant(cx.chart, &outline),
                report::observed(cx, &outline),
            ]);
        }
        if listeners.want_messages() {
            items.extend(messages::functions(cx, &outline));
        }
        items
    })
}
