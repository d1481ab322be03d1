//! `update_each` gives each machine what a plain loop would.

use crate::support::*;

everywhere! {
    mod villagers;
    machine M(seed: usize, trace: &mut String);
    root { final Gone; }
    body {
        state Idle { execute { trace.push('i'); } when seed.is_multiple_of(3) => Walk(seed % 5); }
        state Walk(left: usize) {
            execute { trace.push('w'); if *left == 0 { goto!(Chat) } *left -= 1; }
        }
        state Chat { execute { trace.push('c'); } when seed.is_multiple_of(4) => Gone; after 2 frames => Idle; }
    }
    tests {
        /// Some unstarted, some stopped, and the others of different ages.
        fn crowd(size: usize) -> Vec<M> {
            let member = |i: usize| {
                let (mut m, trace) = (M::unstarted(), &mut String::new());
                (0..i % 11).for_each(|age| _ = m.update(i + age, trace));
                if i.is_multiple_of(13) { m.stop(i, trace); }
                m
            };
            (0..size).map(member).collect()
        }

        #[test]
        fn every_size_of_crowd_agrees_with_a_plain_loop() {
            for size in [0, 1, 2047, 2048, 2049, 5000] {
                let (mut grouped, mut plain) = (crowd(size), crowd(size));
                let (mut traces, mut expected) = (vec![String::new(); size], vec![String::new(); size]);
                for frame in 0..6 {
                    M::update_each(&mut grouped, |i, m| {
                        traces[i].push('|');
                        m.update(i + frame, &mut traces[i]);
                    });
                    for (i, m) in plain.iter_mut().enumerate() {
                        expected[i].push('|');
                        m.update(i + frame, &mut expected[i]);
                    }
                }
                assert!(traces == expected, "{size}");
                assert!(format!("{grouped:?}") == format!("{plain:?}"), "{size}");
            }
        }

        #[test]
        fn the_order_is_the_same_for_the_same_crowd() {
            let order = || {
                let mut order = Vec::new();
                M::update_each(&mut crowd(3000), |i, _| order.push(i));
                order
            };
            assert!(order() == order());
        }
    }
}

state_machine! {
    machine Blinker { state Dark { after 1 frame => Lit; } state Lit { after 1 frame => Dark; } }
}

#[test]
fn machines_in_one_state_are_visited_together() {
    let states = BlinkerState::ALL.into_iter().cycle().take(6);
    let mut blinkers: Vec<_> = states.flat_map(Blinker::start_in).collect();
    Blinker::update_each(&mut blinkers, |i, blinker| {
        log(i);
        blinker.update();
    });
    assert_eq!(logged(), "0 2 4 1 3 5");
}
