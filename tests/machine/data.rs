//! State data and `take!`.

use crate::support::*;

everywhere! {
    mod lifetime;
    machine M();
    root { events { Open(Noisy, usize), Chunk(u8), End, Again, Abort, Retry, Swap(Noisy) } }
    body {
        state Idle { on Open(socket, size) => Download(socket, size); }
        state Download(socket: Noisy, size: usize) {
            let buffer: Vec<u8> = noted("let", vec![*size as u8]);
            let double: usize = buffer.len() * 2;
            enter { log(format!(">Download{buffer:?}{double}")); }
            exit { log("<Download"); socket.touch(); }
            on Chunk(byte) if buffer.len() < *size { buffer.push(byte); }
            on End => Verify(take!(socket), take!(buffer));
            on Again => Download(take!(socket), *size + 1);
            on Abort => Idle { drop(take!(socket)); log("aborted"); }
            on Retry => Idle { if buffer.len() > 1 { drop(take!(socket)); } log("retried"); }
            on Swap(other) => Download(other, 1);
        }
        state Verify(socket: Noisy, bytes: Vec<u8>) {
            enter { log(format!(">Verify{bytes:?}")); }
            on End => Idle;
        }
    }
    tests {
        use MEvent::*;

        fn downloading() -> M {
            let mut m = M::new();
            logs(m.send(Open(Noisy("s"), 2)), "let >Download[2]2");
            m
        }

        #[test]
        fn a_value_travels_from_an_event_through_two_states_and_is_dropped_once() {
            let mut m = downloading();
            assert!(m.send(Chunk(8)).is_handled());
            assert!(!m.send(Chunk(9)).is_handled());
            logs(m.send(End), "<Download s >Verify[2, 8]");
            logs(m.send(End), "-s");
            drop(m);
            assert_eq!(logged(), "");
        }

        #[test]
        fn data_starts_afresh_on_each_entry() {
            let mut m = downloading();
            m.send(Chunk(8));
            logs(m.send(Again), "<Download s let >Download[3]2");
            logs(m.send(Swap(Noisy("t"))), "<Download s -s let >Download[1]2");
        }

        #[test]
        fn an_action_may_take_and_what_it_leaves_is_dropped_after_it() {
            logs(downloading().send(Abort), "<Download s -s aborted");
            logs(downloading().send(Retry), "<Download s retried -s");
            let mut m = downloading();
            m.send(Chunk(8));
            logs(m.send(Retry), "<Download s -s retried");
        }

        #[test]
        fn the_host_reads_and_writes_the_data_of_active_states_only() {
            let mut m = downloading();
            assert!(m.data::<MVerifyData>().is_none());
            m.data_mut::<MDownloadData>().unwrap().buffer.push(5);
            logs(m.send(End), "<Download s >Verify[2, 5]");
            assert!(m.data_mut::<MDownloadData>().is_none());
            assert_eq!(m.data::<MVerifyData>().unwrap().bytes, [2, 5]);
        }
    }
}

everywhere! {
    mod ancestors;
    machine M();
    root { events { Start, Skip, Next, Leave, Jump } }
    body {
        state Menu {
            on Start => Level(1, Noisy("map"));
            on Skip => Boss(50) in Level(9, Noisy("map"));
            on Jump { goto!(Intro(4) in Level(2, Noisy("map"))) }
        }
        state Level(number: u32, map: Noisy) {
            let score: u32 = 0;
            initial Intro(*number * 10);
            exit { log(format!("score={score}")); }
            state Boss(hp: u32) {
                let loot: Noisy = Noisy("loot");
                enter { log(format!("boss={number},{hp}")); }
                execute { *score += *hp; *hp -= 1; }
                on Leave => Won(take!(map), take!(loot), *score + *hp);
            }
            state Intro(page: u32) {
                let text: Noisy = Noisy("text");
                enter { log(format!("intro={number},{page}")); }
                on Next => Boss(*page + *number);
            }
            on Leave => Won(take!(map), Noisy("nothing"), 0);
        }
        state Won(map: Noisy, prize: Noisy, total: u32) {
            enter { log(format!("won={},{},{total}", map.0, prize.0)); }
        }
    }
    tests {
        use MEvent::*;

        #[test]
        fn initial_gives_arguments_for_default_entry() {
            logs(M::new().send(Start), "intro=1,10");
        }

        #[test]
        fn in_gives_arguments_to_an_ancestor() {
            logs(M::new().send(Skip), "boss=9,50");
            logged();
            logs(M::new().send(Jump), "intro=2,4");
        }

        #[test]
        fn a_child_changes_its_own_and_its_ancestors_data_and_takes_from_both() {
            let mut m = M::new();
            quietly(m.send(Start));
            logs(m.send(Next), "-text boss=1,11");
            m.update();
            m.update();
            logs(m.send(Leave), "score=21 won=map,loot,30");
        }

        #[test]
        fn a_parent_takes_its_own_data_and_its_childs_is_dropped() {
            let mut m = M::new();
            quietly(m.send(Start));
            logs(m.send(Leave), "score=0 -text won=map,nothing,0");
        }

        #[test]
        fn start_in_refuses_a_state_whose_ancestor_lacks_arguments() {
            assert!(logs(M::start_in(Intro), "").is_none());
            assert!(logs(M::start_in(Level), "").is_none());
            assert!(M::start_in(Menu).unwrap().is_in(Menu));
        }
    }
}

state_machine! {
    machine Hands {
        events { Swap, Leave, Give(Noisy) }
        parallel Both {
            let shared: Noisy = Noisy("shared");
            state Left {
                state L1 { let l: Noisy = Noisy("l"); on Swap => L2(take!(l)); }
                state L2(held: Noisy) {
                    let spare: Noisy = Noisy("spare");
                    on Leave => Away(take!(held), take!(shared));
                }
            }
            state Right {
                state R1 {
                    let r: Noisy = Noisy("r");
                    let rest: Noisy = Noisy("rest");
                    on Swap { goto!(R2(Noisy("fresh"))) }
                    on Give(gift) => R2(gift) { drop(take!(r)); log("given"); }
                }
                state R2(held: Noisy) {
                    exit { held.touch(); }
                    on Leave => Away(take!(held), Noisy("never"));
                }
            }
        }
        state Away(first: Noisy, second: Noisy) { enter { first.touch(); second.touch(); } }
    }
}

fn sorted(log: String) -> String {
    let mut entries: Vec<_> = log.split(' ').collect();
    entries.sort_unstable();
    entries.join(" ")
}

#[test]
fn regions_take_in_one_step_and_a_rule_that_loses_takes_nothing() {
    let mut hands = Hands::new();
    hands.send(HandsEvent::Swap);
    assert_eq!(sorted(logged()), "-r -rest");
    assert_eq!(hands.data::<HandsL2Data>().unwrap().held.0, "l");
    hands.send(HandsEvent::Leave);
    let log = logged().replace("-spare -fresh", "-fresh -spare");
    assert_eq!(log, "fresh -fresh -spare l shared");
    drop(hands);
    assert_eq!(sorted(logged()), "-l -shared");
}

#[test]
fn a_payload_that_only_one_region_binds_need_not_be_clone() {
    let mut hands = Hands::new();
    logs(
        hands.send(HandsEvent::Give(Noisy("gift"))),
        "-r given -rest",
    );
    assert_eq!(hands.data::<HandsL1Data>().unwrap().l.0, "l");
    assert_eq!(hands.data::<HandsR2Data>().unwrap().held.0, "gift");
}

everywhere! {
    mod shadowing;
    machine M();
    root { events { Set(u32), Go } }
    body {
        state A {
            let value: u32 = 1;
            on Set(value) if value > 5 => B(value);
            on Go => B({ let old = *value; let value = old + 1; value * 10 });
        }
        state B(value: u32) { enter { log(value); } }
    }
    tests {
        #[test]
        fn a_payload_or_a_local_hides_data_of_the_same_name() {
            logs(M::new().send(MEvent::Set(3)), "");
            logs(M::new().send(MEvent::Set(6)), "6");
            logs(M::new().send(MEvent::Go), "20");
        }
    }
}
