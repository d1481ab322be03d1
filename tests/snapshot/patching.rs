//! What the tests of edited machines share.

pub use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
pub use statechart_runtime::{sequence, state_machine};
pub use test_support::{log, logged, ms};

/// Declares versions of a machine `M`, each in a module.
macro_rules! versions {
    ($($version:ident { $($body:tt)* })*) => { versions!(dt: $($version { $($body)* })*); };
    ($dt:ident: $($version:ident { $($body:tt)* })*) => {$(
        #[allow(dead_code)]
        mod $version {
            #[allow(unused_imports)]
            use {super::*, $crate::patching::*};

            state_machine! { #[snapshot] #[allow(unused)] pub machine M { update($dt: Duration); $($body)* } }

            impl $crate::patching::Played for M {
                fn frame(&mut self) {
                    self.update(Duration::from_millis(100));
                }
            }
        }
    )*};
}
pub(crate) use versions;

pub trait Played: Default {
    /// An update of 100 ms.
    fn frame(&mut self);

    /// A new machine after so many frames, which are not logged.
    fn after(frames: u32) -> Self {
        let mut machine = Self::default();
        machine.play(frames);
        machine
    }

    /// What is logged in so many frames.
    fn play(&mut self, frames: u32) -> String {
        (0..frames).for_each(|_| self.frame());
        logged()
    }
}

/// Through JSON with its keys sorted, so that they come in another order than they are written.
pub fn json<New: DeserializeOwned>(old: &impl Serialize) -> Result<New, String> {
    let mut save = serde_json::to_value(old).unwrap();
    save.sort_all_objects();
    from_json(&save.to_string())
}

pub fn from_json<New: DeserializeOwned>(save: &str) -> Result<New, String> {
    serde_json::from_str(save).map_err(|error| error.to_string())
}

pub fn postcard<New: DeserializeOwned>(old: &impl Serialize) -> Result<New, postcard::Error> {
    postcard::from_bytes(&postcard::to_allocvec(old).unwrap())
}

/// What `New` logs in the three seconds after it has opened a save of `old`.
#[track_caller]
pub fn future<New: DeserializeOwned + Played>(old: &impl Serialize) -> String {
    json::<New>(old).unwrap().play(30)
}

#[track_caller]
pub fn assert_refused<New>(loaded: Result<New, String>, cause: &str) {
    let error = loaded.err().expect("the save opens");
    assert!(error.contains(cause), "{error}");
}

/// A save of format 1 with one layer, which has these states.
pub fn old_format(states: &str) -> String {
    format!(r#"{{"version": 1, "status": "running", "layers": [{{"states": {{ {states} }} }}]}}"#)
}
