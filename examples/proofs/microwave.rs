//! A microwave that forgets its door for the second in which the fan spins up.

use std::time::Duration;

use statechart_explore::Explorer;
use statechart_runtime::state_machine;

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    pub machine Microwave(magnetron: &mut bool, is_mended: bool) {
        update(dt: Duration);
        #[derive(Clone, Debug)]
        events { Open, Close, Start, Stop }

        parallel Powered {
            state Door {
                state Shut { on Open => Ajar; }
                state Ajar { on Close => Shut; }
            }
            state Oven {
                state Idle { on Start if in_state!(Shut) => SpinUp; }
                state SpinUp {
                    after 1s => Cooking;
                    on Stop => Idle;
                    on Open if is_mended => Idle;
                }
                state Cooking {
                    on Open | Stop => Idle;
                    after 10min => Idle;

                    state Heating {
                        enter { *magnetron = true; }
                        exit { *magnetron = false; }
                        after 20s => Resting;
                    }
                    state Resting { after 10s => Heating; }
                }
            }
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kitchen {
    oven: Microwave,
    magnetron: bool,
}

pub fn explorer(is_mended: bool) -> Explorer<'static, Kitchen> {
    use MicrowaveEvent::{Close, Open, Start, Stop};
    let start = || Kitchen {
        oven: Microwave::unstarted(),
        magnetron: false,
    };
    Explorer::new(start)
        .actions([Open, Close, Start, Stop], move |w, event| {
            w.oven.send(&mut w.magnetron, is_mended, event)
        })
        .machine(
            |w| &mut w.oven,
            move |w, dt| w.oven.update(&mut w.magnetron, is_mended, dt),
        )
        .always("no magnetron with the door open", |w| {
            !(w.magnetron && w.oven.is_in(MicrowaveState::Ajar))
        })
        .can_always_reach("Idle", |w| w.oven.is_in(MicrowaveState::Idle))
}

#[cfg(test)]
mod tests {
    use statechart_explore::{Call, Failure};

    use super::*;

    #[test]
    fn the_door_can_open_while_the_fan_spins_up() {
        let Err(Failure::Counterexample(run)) = explorer(false).run() else {
            panic!("the fault is not found");
        };
        let (start, open) = (Call::Action(2), Call::Action(0));
        let wait = Call::Update(0, Duration::from_secs(1));
        assert_eq!(run.calls, [Call::Start, start, open, wait]);
    }

    #[test]
    fn the_mended_one_is_safe_and_needs_every_rule() {
        assert!(explorer(true).prove().never_taken.is_empty());
    }
}
