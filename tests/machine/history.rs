//! Shallow and deep history.

use crate::support::*;

everywhere! {
    mod recalling;
    machine M();
    root { events { Next, Out, ToShallow, ToDeep, ToDefault, Plain, Inside, Add } }
    body {
        initial Away;
        state Away {
            on ToShallow => Shallow;
            on ToDeep => Deep;
            on ToDefault { goto!(Defaulted) }
            on Plain => P;
        }
        state P {
            history Shallow;
            deep history Deep;
            deep history Defaulted => B2;
            enter { log(">P"); }
            exit { log("<P"); }
            on Out => Away;
            on Inside => Deep;
            state A { enter { log(">A"); } on Next => B; }
            state B {
                enter { log(">B"); }
                state B1 { enter { log(">B1"); } on Next => B2; }
                state B2 {
                    let count: u32 = 0;
                    enter { log(format!(">B2:{count}")); }
                    on Add { *count += 1; }
                    on Next => A;
                }
            }
        }
    }
    tests {
        use MEvent::*;

        fn left_in_b2() -> M {
            let mut m = M::new();
            for event in [Plain, Next, Next, Add, Out] {
                assert!(m.send(event).is_handled());
            }
            quietly(m)
        }

        #[test]
        fn with_nothing_remembered_a_history_takes_its_default() {
            logs(M::new().send(ToShallow), ">P >A");
            logs(M::new().send(ToDeep), ">P >A");
            logs(M::new().send(ToDefault), ">P >B >B2:0");
        }

        #[test]
        fn a_shallow_history_restores_the_child_and_a_deep_one_the_leaf_with_fresh_data() {
            logs(left_in_b2().send(ToShallow), ">P >B >B1");
            logs(left_in_b2().send(ToDeep), ">P >B >B2:0");
        }

        #[test]
        fn the_parent_itself_as_the_target_starts_afresh() {
            let mut m = left_in_b2();
            logs(m.send(Plain), ">P >A");
            m.send(Out);
            logs(m.send(ToDefault), "<P >P >A");
        }

        #[test]
        fn a_history_counts_as_a_child_of_its_parent() {
            let mut m = left_in_b2();
            quietly(m.send(Plain));
            logs(m.send(Inside), ">B >B2:0");
        }
    }
}

state_machine! {
    machine Desk {
        events { Next, Leave, Return, Glance }
        on_transition(from, to) { log(format!("{from}->{to}")); }
        state Away { on Return => Working; on Glance => Outline; }
        state Working {
            initial Everything;
            deep history Everything => (Typing, Radio);
            history Outline;
            on Leave => Away;
            parallel Both {
                state Hands { state Resting { on Next => Typing; } state Typing { on Next => Resting; } }
                state Ears { state Silence; state Radio; }
            }
        }
    }
}

#[test]
fn a_history_restores_every_region_and_may_be_the_initial() {
    use DeskEvent::*;
    let mut desk = Desk::new();
    desk.send(Return);
    assert_eq!(names(desk.active()), "Working Both Hands Typing Ears Radio");
    for event in [Next, Leave, Return] {
        desk.send(event);
    }
    assert_eq!(
        names(desk.active()),
        "Working Both Hands Resting Ears Radio"
    );
    quietly(desk.send(Leave));
    logs(desk.send(Glance), "Away->Both");
    assert_eq!(
        names(desk.active()),
        "Working Both Hands Resting Ears Silence"
    );
}
