//! The story as it was first released.

use std::time::Duration;

use super::scene::{meeting, say};
use super::stage::Stage;

statechart_runtime::state_machine! {
    #[cfg_attr(feature = "serde", snapshot)]
    pub machine Story(stage: &mut Stage) {
        update(dt: Duration);

        state Meeting {
            run { run!(meeting("sword".into())) }
            done => Parting;
        }
        state Parting {
            run {
                run!(say("Knight: Farewell.".into()));
                run!(say("Smith: Mind the bridge.".into()));
            }
            done => End;
        }
        final End;
    }
}
