//! `run { .. }` in a state.

use statechart_runtime::{Sequence, sequence};

use crate::support::*;

everywhere! {
    mod running;
    machine M(total: &mut u32);
    root { update(keys: &str, dt: Duration); events { Leave, Again, Hand(Box<dyn Sequence<u32>>) } }
    body {
        state Dance {
            let steps: u32 = 0;
            let stay: bool = false;
            enter { log(">Dance"); }
            execute { *stay = keys.contains('s'); if keys.contains('x') { log("before"); } }
            run {
                let kept: Noisy = Noisy("kept");
                finally!({ log(format!("finally:{}:{steps}", cancelled!())); });
                log("start");
                for i in 0..2 {
                    *steps += 1;
                    wait!(until keys.contains('n'));
                    log(i);
                    if keys.contains('g') { goto!(Rest) }
                    if keys.contains('r') { return; }
                }
                kept.touch();
            }
            when keys.contains('x') { log("after"); }
            exit { log("<Dance"); }
            done if !*stay => Rest { log("done"); }
            on Leave => Rest;
            on Again => Dance;
        }
        state Rest { on Hand(script) => Scripted(script); }
        state Scripted(script: Box<dyn Sequence<u32>>) { run { run!(script, total); } done => Rest; }
        state Timed {
            run {
                wait!(2s);
                race!({ wait!(5s); log("slow"); }, { wait!(3s); log("quick"); });
                all!({ wait!(1 frame); log("a"); }, { over!(1s, |t| log(t)); });
                step!(|f| { log(f); f == 2 });
            }
            done { log("done"); }
        }
        state Chain {
            run { step!(|f| f == 10); step!(|f| f == 15); step!(|f| f == 72); step!(|_| true); }
            done => Rest;
        }
    }
    tests {
        fn play(m: &mut M, keys: &[&str]) -> String {
            let mut keys = keys.iter();
            each(keys.len(), || m.update(&mut 0, keys.next().unwrap(), ms(1)))
        }

        fn dancing() -> M {
            logs(M::new(&mut 0), ">Dance")
        }

        #[test]
        fn it_starts_on_the_first_update_in_its_place_in_the_text() {
            assert_eq!(play(&mut dancing(), &["x", "x"]), "before start after|before after");
        }

        #[test]
        fn its_end_fires_done_which_ends_the_visit() {
            let expected = "start|0|before 1 kept finally:false:2 -kept <Dance done";
            assert_eq!(play(&mut dancing(), &["n", "n", "nx"]), expected);
            assert_eq!(play(&mut dancing(), &["", "nr"]), "start|0 finally:false:1 -kept <Dance done");
        }

        #[test]
        fn it_runs_once_per_entry() {
            let mut m = dancing();
            assert_eq!(play(&mut m, &["", "nrs", "n"]), "start|0 finally:false:1 -kept|");
            logs(m.send(&mut 0, MEvent::Again), "<Dance >Dance");
            assert_eq!(play(&mut m, &[""]), "start");
        }

        #[test]
        fn it_is_cancelled_before_the_states_exit() {
            let mut m = dancing();
            play(&mut m, &[""]);
            logs(m.send(&mut 0, MEvent::Again), "finally:true:1 -kept <Dance >Dance");
            play(&mut m, &[""]);
            m.stop(&mut 0);
            assert_eq!(logged(), "finally:true:1 -kept <Dance");
            logs(dancing().send(&mut 0, MEvent::Leave), "<Dance");
        }

        #[test]
        fn a_goto_ends_it_without_done() {
            assert_eq!(play(&mut dancing(), &["", "ng"]), "start|0 finally:true:1 -kept <Dance");
        }

        #[test]
        fn dropping_the_machine_drops_its_locals_and_runs_no_clean_up() {
            let mut m = dancing();
            play(&mut m, &[""]);
            drop(m);
            assert_eq!(logged(), "-kept");
        }

        #[test]
        fn a_host_sleeps_until_its_timed_waits() {
            let mut m = M::start_in(&mut 0, Timed).unwrap();
            let trace = each(3, || {
                let sleep = m.next_deadline().unwrap();
                log(format!("{sleep:?}"));
                m.update(&mut 0, "", sleep)
            });
            assert_eq!(trace, "0ns|2s|3s quick 0");
            assert_eq!(each(5, || m.update(&mut 0, "", ms(500))), "a 0.5|1 1|2|done|");
            assert_eq!(m.next_deadline(), None);
        }

        #[test]
        fn it_runs_and_cancels_a_sequence_held_in_state_data() {
            let script = || MEvent::Hand(Box::new(sequence!(|total: &mut u32| {
                finally!({ *total += if cancelled!() { 100 } else { 10 }; });
                *total += 1;
                wait!(1s);
            })));
            let total = &mut 0;
            let mut m = M::start_in(total, Rest).unwrap();
            m.send(total, script());
            each(2, || m.update(total, "", ms(1000)));
            assert_eq!((*total, m.is_in(Rest)), (11, true));
            m.send(total, script());
            m.update(total, "", ms(1000));
            m.stop(total);
            assert_eq!(*total, 112);
        }

        #[test]
        fn four_steps_take_98_updates_and_are_done_on_the_next() {
            let mut m = M::start_in(&mut 0, Chain).unwrap();
            each(98, || m.update(&mut 0, "", ms(1)));
            assert!(m.is_in(Chain));
            m.update(&mut 0, "", ms(1));
            assert!(m.is_in(Rest));
        }
    }
}

everywhere! {
    mod above_children;
    machine M();
    root { events { Next } }
    body {
        run {
            finally!({ log("finally"); });
            raise!(Next);
            log(frame!());
            wait!(2 frames);
            log(in_state!(B));
        }
        done => C { log("done"); }
        state A { execute { log("a"); } on Next => B; }
        state B { execute { log("b"); } }
        state C { execute { log("c"); } }
    }
    tests {
        #[test]
        fn a_parents_run_goes_on_while_its_children_change() {
            let mut m = M::new();
            assert_eq!(each(4, || m.update()), "1 a|b|true finally done|c");
        }
    }
}

state_machine! {
    #[derive(Clone)]
    machine Counter {
        state Counting { run { let mut count: u32 = 0; loop { count += 1; log(count); wait!(1 frame); } } }
    }
}

#[test]
fn a_cloned_machines_run_goes_on_apart() {
    let mut counter = Counter::new();
    quietly(counter.update());
    let mut copy = counter.clone();
    assert_eq!(each(2, || counter.update()), "2|3");
    assert_eq!(each(1, || copy.update()), "2");
}
