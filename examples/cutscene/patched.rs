//! The story after a patch. It opens every save of the first release.

use std::time::Duration;

use super::scene::{meeting, say};
use super::stage::Stage;

statechart_runtime::state_machine! {
    #[cfg_attr(feature = "serde", snapshot)]
    pub machine Story(stage: &mut Stage) {
        update(dt: Duration);

        // It has two new lines. An old save goes on where it was, and so hears only the second.
        state Meeting {
            run {
                run!(say("The forge, at dawn.".into()));
                run!(meeting("sword".into()));
                run!(say("Smith: One more thing.".into()));
            }
            done => Parting;
        }
        // Its lines have changed places, so an old save would repeat or skip one. It starts again.
        state Parting {
            run {
                run!(say("Smith: Mind the bridge.".into()));
                run!(say("Knight: Farewell.".into()));
            }
            on_changed => Parting;
            done => End;
        }
        final End;
    }
}
