//! What happens between parallel regions.

use crate::support::*;

everywhere! {
    mod steps;
    machine M(keys: &str);
    root {
        #[derive(Clone)]
        events { Step, Flee, Mixed, Shared(String), Restart, Cross, Pair, Count, Hold, Note, Escape }
    }
    body {
        parallel P {
            enter { log(">P"); } exit { log("<P"); }
            on Count if noted("counted?", true) { log("counted"); }
            on Flee => Out { log("parent"); }
            on Escape => Out { log("escaped"); }
            on Restart => reenter (L2, R2);
            state L {
                state L1 {
                    enter { log(">L1"); } exit { log("<L1"); }
                    on Step if noted("l?", true) => L2 { log("l"); }
                    on Flee if keys.contains('l') => Out { log("left"); }
                    on Mixed => L2 { log("l"); }
                    on Shared(text) { log(text + "-l"); }
                    on Cross => reenter R2;
                    on Hold if keys.contains('h') { log("held"); }
                }
                state L2 { enter { log(">L2"); } exit { log("<L2"); } }
            }
            state R {
                state R1 {
                    enter { log(">R1"); } exit { log("<R1"); }
                    on Step if noted("r?", in_state!(L1)) => R2 { log("r"); }
                    on Flee if keys.contains('r') => Other { log("right"); }
                    on Mixed { log("block"); if keys.contains('g') { goto!(R2) } else if keys.contains('o') { goto!(Out) } }
                    on Shared(text) => R2 { log(text + "-r"); }
                    on Escape => R2;
                    defer Hold;
                }
                state R2 { enter { log(">R2"); } exit { log("<R2"); } on Hold { log("released"); } }
            }
        }
        state Out { enter { log(">Out"); } on Pair => (R2, L2); on Note => R2; }
        state Other { enter { log(">Other"); } }
    }
    tests {
        use MEvent::*;

        fn started() -> M {
            logs(M::new(""), ">P >L1 >R1")
        }

        #[test]
        fn every_region_selects_first_and_the_transitions_go_together() {
            logs(started().send("", Step), "l? r? <R1 <L1 l r >L2 >R2");
        }

        #[test]
        fn an_ancestors_rule_is_tried_and_taken_once() {
            logs(started().send("", Count), "counted? counted");
            logs(started().send("", Flee), "<R1 <L1 <P parent >Out");
        }

        #[test]
        fn in_a_conflict_the_earlier_region_wins_and_a_descendant_beats_its_ancestor() {
            logs(started().send("lr", Flee), "<R1 <L1 <P left >Out");
            logs(started().send("r", Flee), "<R1 <L1 <P right >Other");
            logs(started().send("", Escape), "<R1 >R2");
        }

        #[test]
        fn plain_blocks_run_before_any_exit_and_a_goto_stands_as_their_transition() {
            logs(started().send("", Mixed), "block <L1 l >L2");
            logs(started().send("g", Mixed), "block <R1 <L1 l >L2 >R2");
            logs(started().send("o", Mixed), "block <L1 l >L2");
        }

        #[test]
        fn each_region_gets_its_own_copy_of_a_payload() {
            logs(started().send("", Shared("hi".into())), "hi-l <R1 hi-r >R2");
        }

        #[test]
        fn reenter_restarts_the_whole_parallel() {
            logs(started().send("", Restart), "<R1 <L1 <P >P >L2 >R2");
            logs(started().send("", Cross), "<R1 <L1 <P >P >L1 >R2");
        }

        #[test]
        fn regions_are_entered_in_the_order_written_and_by_default_unless_named() {
            logs(M::start_in("", Out).unwrap().send("", Pair), ">Out >P >L2 >R2");
            logs(M::start_in("", Out).unwrap().send("", Note), ">Out >P >L1 >R2");
            let m = logs(M::start_in("", R2).unwrap(), ">P >L1 >R2");
            assert!(names(m.active()).ends_with("P L L1 R R2"));
        }

        #[test]
        fn an_event_is_deferred_only_if_no_region_handled_it() {
            let mut m = started();
            assert!(logs(m.send("h", Hold), "held").is_handled());
            assert!(matches!(m.send("", Hold), Outcome::Deferred));
            logs(m.send("", Escape), "<R1 >R2 released");
        }

        #[test]
        fn stop_exits_the_last_region_first() {
            started().stop("");
            assert_eq!(logged(), "<R1 <L1 <P");
        }
    }
}

everywhere! {
    mod updating;
    machine M(keys: &str);
    root { update(dt: Duration); events { Nudge, Undo } }
    body {
        parallel P {
            execute { log("p"); }
            state L {
                state L1 {
                    execute { log("l1"); if keys.contains('o') { goto!(Out) } }
                    when keys.contains('l') => L2;
                    when keys.contains('n') => L2 { raise!(Nudge); }
                    when keys.contains('x') => reenter P;
                    after 3s { log("3s"); }
                }
                state L2 { enter { log(format!(">L2:{:?}", previous!())); } execute { log("l2"); } on Undo => back; }
            }
            state R {
                execute { log("r"); }
                state R1 {
                    execute { log("r1"); }
                    on Nudge => R2;
                    always if keys.contains('a') && in_state!(L2) => R2;
                    when keys.contains('r') && in_state!(L2) => R2;
                    when keys.contains('b') { raise!(Undo); }
                    after 2s { log("2s"); }
                }
                state R2 { enter { log(format!(">R2:{:?}", previous!())); } execute { log("r2"); } on Undo => back; }
            }
        }
        state Out { execute { log("out"); } }
    }
    tests {
        fn update(keys: &str) -> String {
            M::new("").update(keys, ms(1));
            logged()
        }

        #[test]
        fn regions_are_visited_in_the_order_written() {
            assert_eq!(update(""), "p l1 r r1");
        }

        #[test]
        fn a_transition_completes_before_the_next_region_is_visited() {
            assert_eq!(update("lr"), "p l1 >L2:Some(L1) r r1 >R2:Some(R1)");
        }

        #[test]
        fn a_state_that_another_region_has_caused_to_be_entered_waits() {
            assert_eq!(update("n"), "p l1 >L2:Some(L1) >R2:Some(R1) r");
            assert_eq!(update("la"), "p l1 >L2:Some(L1) >R2:Some(R1) r");
        }

        #[test]
        fn leaving_or_restarting_the_parallel_ends_the_visit_of_all_regions() {
            assert_eq!(update("o"), "p l1");
            assert_eq!(update("x"), "p l1");
        }

        #[test]
        fn each_region_goes_back_to_its_own_state() {
            let mut m = M::new("");
            m.update("lr", ms(1));
            m.send("", MEvent::Undo);
            assert!(m.is_in(L1) && m.is_in(R1));
        }

        #[test]
        fn the_next_deadline_is_the_earliest_of_any_region() {
            let mut m = M::new("");
            assert_eq!(m.next_deadline(), Some(ms(2000)));
            logs(m.update("", ms(2500)), "p l1 r r1 2s");
            assert_eq!(m.next_deadline(), Some(ms(500)));
        }
    }
}

state_machine! {
    machine Hero {
        events { Step, Die }
        initial (Walk, Armed);
        on_transition(from, to) { log(format!("{from}->{to}")); }
        parallel Alive {
            on Die => Dead;
            state Legs { state Stand; state Walk { exit { log("<Walk"); } on Step => Stand; } }
            state Arms { state Bare; state Armed { exit { log("<Armed"); } on Step => Bare; } }
        }
        final Dead { enter { log(format!("{:?}", previous!())); } }
    }
}

#[test]
fn initial_names_a_state_in_each_region_and_state_is_the_first_regions() {
    let hero = Hero::new();
    assert_eq!(names(hero.active()), "Alive Legs Walk Arms Armed");
    assert_eq!(hero.state(), HeroState::Walk);
    assert_eq!(Hero::unstarted().state(), HeroState::Walk);
}

#[test]
fn on_transition_runs_for_each_transition_before_the_first_exit() {
    let expected = "Walk->Stand Armed->Bare <Armed <Walk";
    logs(Hero::new().send(HeroEvent::Step), expected);
    let expected = "Walk->Dead <Armed <Walk Some(Walk)";
    logs(Hero::new().send(HeroEvent::Die), expected);
}

#[test]
fn the_phases_keep_their_order_whichever_regions_have_work_in_them() {
    state_machine! {
        machine M {
            events { Plain, FirstActs, LastActs, Outer, Alone }
            on_transition(_, to) { log(format!("?{to}")); }
            parallel P {
                state A {
                    state A1 {
                        exit { log("<A1"); }
                        on Plain | LastActs | Outer => A2;
                        on FirstActs => A2 { log("a"); }
                    }
                    state A2 { enter { log(">A2"); } }
                }
                state B {
                    state B1 { exit { log("<B1"); } on Plain | FirstActs | LastActs | Alone => B2; }
                    state B2;
                }
                state C {
                    state C1 { on Plain | FirstActs | Outer => C2; on LastActs => C2 { log("c"); } }
                    state C2 { enter { log(">C2"); } }
                }
            }
        }
    }
    for (event, expected, active) in [
        (
            MEvent::Plain,
            "?A2 ?B2 ?C2 <B1 <A1 >A2 >C2",
            "P A A2 B B2 C C2",
        ),
        (
            MEvent::FirstActs,
            "?A2 ?B2 ?C2 <B1 <A1 a >A2 >C2",
            "P A A2 B B2 C C2",
        ),
        (
            MEvent::LastActs,
            "?A2 ?B2 ?C2 <B1 <A1 c >A2 >C2",
            "P A A2 B B2 C C2",
        ),
        (MEvent::Outer, "?A2 ?C2 <A1 >A2 >C2", "P A A2 B B1 C C2"),
        (MEvent::Alone, "?B2 <B1", "P A A1 B B2 C C1"),
    ] {
        let mut machine = M::new();
        logs(machine.send(event), expected);
        assert_eq!(names(machine.active()), active);
    }
}
