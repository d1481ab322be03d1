use statechart_runtime::state_machine;

use crate::{Outputs, Ticks};

state_machine! {
    /// Cooks at 60% power, and only with the door shut.
    pub machine Microwave(outputs: &mut Outputs, now: Ticks) {
        clock now;
        #[derive(Clone, Copy)]
        events {
            Open,
            Close,
            /// Cooks for so many seconds, or goes on after a pause.
            Start(u8),
            Cancel,
        }

        parallel Powered {
            state Door {
                state Shut { on Open => Ajar; }
                state Ajar {
                    on Close => Shut;
                    state Lit {
                        enter { outputs.lamp = true; }
                        exit { outputs.lamp = false; }
                        after 3s => Dark;
                    }
                    state Dark;
                }
            }
            state Cooker {
                state Ready {
                    on Start(seconds @ 1..) if in_state!(Shut) => Cooking(seconds);
                }
                state Cooking(left: u8) {
                    on Cancel => Ready;
                    state Running {
                        on Open => Paused;
                        every 1s {
                            *left -= 1;
                            if *left == 0 {
                                goto!(Ringing)
                            }
                        }
                        state Heating {
                            enter { outputs.magnetron = true; }
                            exit { outputs.magnetron = false; }
                            after 600ms => Resting;
                        }
                        state Resting { after 400ms => Heating; }
                    }
                    state Paused {
                        on Start(_) if in_state!(Shut) => Running;
                        after 5s => Ready;
                    }
                }
                state Ringing {
                    enter { outputs.bell = true; }
                    exit { outputs.bell = false; }
                    after 300ms => Ready;
                }
            }
        }
    }
}
