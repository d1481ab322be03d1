//! `always` rules as a machine starts.

use crate::support::*;

in_every_setting! {
    mod behind_always;
    machine M(keys: &str);
    root { update(dt: Duration); events { Go } }
    starts [Waiting]
    body { state Waiting { after 1s { log("timer"); } } }
    tests {
        #[test]
        fn an_unstarted_machine_wakes_for_a_timer_behind_always() {
            let mut m = M::unstarted();
            assert_eq!(m.next_deadline(), Some(NO_TIME));
            m.update("Waiting", NO_TIME);
            assert_eq!(m.next_deadline(), Some(ms(1000)));
        }
    }
}

fn counted(asked: &mut u32) -> bool {
    *asked += 1;
    true
}

state_machine! {
    machine Plain(asked: &mut u32) {
        on_fault(_fault) {}
        state Main {
            always if counted(asked) => reenter Main;
            state A { always if true => B; }
            state B { always if true => A; }
        }
    }
}

state_machine! {
    machine Forked(asked: &mut u32) {
        on_fault(_fault) {}
        parallel Both {
            state Side;
            state Region {
                state Main {
                    always if counted(asked) => reenter Main;
                    state A { always if true => B; }
                    state B { always if true => A; }
                }
            }
        }
    }
}

#[test]
fn a_region_runs_the_same_guards_at_the_step_limit() {
    let mut plain = 0;
    let mut forked = 0;
    Plain::new(&mut plain);
    Forked::new(&mut forked);
    assert_eq!(forked, plain);
}
