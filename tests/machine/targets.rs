//! The order of a transition, and where each kind of target leads.

use crate::support::*;

everywhere! {
    mod order;
    machine M();
    root {
        events { Arrow, Goto }
        on_transition(from, to) { if to.name() != "Main" { log(format!("{from}->{to}")); } }
    }
    body {
        state A {
            let a: Noisy = Noisy("a");
            exit { log("<A"); }
            state A1 {
                let a1: Noisy = Noisy("a1");
                exit { log("<A1"); }
                on Arrow => B1(noted("argument", 1)) { log("action"); a1.touch(); }
                on Goto { let _local = Noisy("local"); goto!(B1(noted("argument", 1))); }
            }
        }
        state B {
            let b: () = log("let-b");
            enter { log(">B"); }
            state B1(n: u8) { let b1: () = log("let-b1"); enter { log(">B1"); } }
        }
    }
    tests {
        #[test]
        fn exits_then_action_then_arguments_then_drops_then_entries() {
            let mut m = logs(M::new(), "");
            logs(m.send(MEvent::Arrow), "A1->B1 <A1 <A action a1 argument -a1 -a let-b >B let-b1 >B1");
        }

        #[test]
        fn the_arguments_of_a_goto_are_evaluated_where_it_stands() {
            let mut m = M::new();
            logs(m.send(MEvent::Goto), "argument -local A1->B1 <A1 <A -a1 -a let-b >B let-b1 >B1");
        }
    }
}

everywhere! {
    mod kinds;
    machine M();
    root { events { Own, Up, Down, Redo, Restart, Sibling, Out } }
    body {
        state P {
            enter { log(">P"); } exit { log("<P"); }
            on Down => C2;
            on Redo => reenter C2;
            on Restart => P;
            on Out => Q;
            state C1 { enter { log(">C1"); } exit { log("<C1"); } on Sibling => C2; }
            state C2 { enter { log(">C2"); } exit { log("<C2"); } on Own => C2; on Up => P; }
        }
        state Q {
            initial Deep;
            on Out => P;
            state Q1;
            state Q2 { enter { log(">Q2"); } state Shallow; state Deep { enter { log(">Deep"); } } }
        }
    }
    tests {
        use MEvent::*;

        fn in_c2() -> M {
            let mut m = logs(M::new(), ">P >C1");
            logs(m.send(Sibling), "<C1 >C2");
            m
        }

        #[test]
        fn to_itself_or_an_ancestor_exits_it_and_enters_it_again() {
            logs(in_c2().send(Own), "<C2 >C2");
            logs(in_c2().send(Up), "<C2 <P >P >C1");
        }

        #[test]
        fn a_parents_self_transition_runs_its_own_exit() {
            logs(in_c2().send(Restart), "<C2 <P >P >C1");
        }

        #[test]
        fn to_a_descendant_the_rules_state_stays_entered_unless_it_says_reenter() {
            logs(in_c2().send(Down), "<C2 >C2");
            logs(in_c2().send(Redo), "<C2 <P >P >C2");
        }

        #[test]
        fn initial_names_any_descendant_and_a_parent_starts_afresh() {
            let mut m = in_c2();
            logs(m.send(Out), "<C2 <P >Q2 >Deep");
            logs(m.send(Out), ">P >C1");
        }
    }
}

everywhere! {
    mod going_back;
    machine M();
    root { events { Next, Help, Back, Own, Jump, Away } }
    body {
        on Help => Manual;
        state Home { on Next => Work; }
        state Work {
            enter { log(">Work"); }
            history Resume;
            on Away => Lunch;
            state Read { on Next => Write; }
            state Write { on Back => back; }
        }
        state Lunch { on Next => Resume; }
        state Manual {
            enter { log(format!("{:?}", previous!())); }
            on Own => Manual;
            on Back => back;
            on Jump { goto!(back) }
            state Index { on Next => Page; }
            state Page;
        }
    }
    tests {
        use MEvent::*;

        fn after(events: impl IntoIterator<Item = MEvent>) -> MState {
            let mut m = M::new();
            for event in events {
                assert!(m.send(event).is_handled());
            }
            m.active().last().unwrap()
        }

        #[test]
        fn back_enters_the_outermost_state_exited_by_default_entry() {
            assert_eq!(after([Next, Next, Back]), Read);
            assert_eq!(after([Next, Away, Next, Next, Back]), Read);
            assert_eq!(after([Help, Back]), Home);
            assert_eq!(after([Help, Next, Jump]), Home);
            assert_eq!(after([Next, Next, Help, Back]), Read);
        }

        #[test]
        fn a_self_transition_keeps_where_back_leads() {
            assert_eq!(after([Next, Help, Own, Help, Back]), Read);
        }

        #[test]
        fn a_state_restored_by_a_history_goes_back_to_where_the_transition_began() {
            assert_eq!(after([Next, Next, Away, Next]), Write);
            assert_eq!(after([Next, Next, Away, Next, Back]), Lunch);
        }

        #[test]
        fn previous_is_the_leaf_left() {
            after([Next, Next, Help, Next, Own]);
            assert_eq!(logged(), ">Work Some(Write) Some(Page)");
        }

        #[test]
        fn with_nothing_exited_there_is_no_previous_and_back_is_the_initial_state() {
            let mut m = logs(M::start_in(Page).unwrap(), "None");
            m.send(Back);
            assert!(m.is_in(Home));
        }
    }
}

everywhere! {
    mod asking;
    machine M();
    root { events { Go } }
    body {
        state A {
            exit { log(format!("exit:{},{},{}", in_state!(A), in_state!(A1), in_state!(B))); }
            on Go if in_state!(A1) && !in_state!(B) => B { log(format!("action:{},{}", in_state!(A), in_state!(B))); }
            state A1;
        }
        state B {
            enter { log(format!("enter:{},{},{}", in_state!(A), in_state!(B), in_state!(B1))); }
            execute { log(in_state!(B1)); }
            state B1;
        }
    }
    tests {
        #[test]
        fn in_state_follows_a_transition_state_by_state() {
            let mut m = M::new();
            logs(m.send(MEvent::Go), "exit:true,false,false action:false,false enter:false,true,false");
            logs(m.update(), "true");
        }
    }
}

#[test]
fn back_returns_to_a_state_that_only_start_in_has_entered() {
    statechart_runtime::state_machine! {
        #[allow(unused)]
        machine Menus() {
            state Title { when true => back; }
            state Debugging { when true => back; }
        }
    }
    let mut menus = Menus::start_in(MenusState::Debugging).unwrap();
    menus.update();
    assert_eq!(menus.state(), MenusState::Title);
    menus.update();
    assert_eq!(menus.state(), MenusState::Debugging);
}
