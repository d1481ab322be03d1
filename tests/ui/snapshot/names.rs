use statechart_runtime::state_machine;

state_machine! {
    #[snapshot]
    machine Timers {
        state Idle {
            #[serde(rename = "nap")]
            after 1 frame {}
            #[serde(alias = "nap")]
            every 2 frames {}
            #[serde(rename = "#1")]
            after 3 frames {}
            #[serde(default)]
            after 4 frames {}
        }
    }
}

state_machine! {
    #[snapshot]
    machine Waits {
        state Idle {
            run {
                #[serde(rename = "nap")]
                wait!(1 frame);
                #[serde(rename = "nap")]
                wait!(2 frames);
                all!({
                    #[serde(rename = "inside")]
                    wait!(3 frames);
                });
            }
        }
    }
}

fn main() {}
