//! Limits met at run time. Those of the stack with a hook are in `stack.rs`.

use crate::support::*;

const STEPS: &str =
    "too many raised events, `always` or `done` rules or due timers in one call (limit 1000)";

everywhere! {
    mod with_a_hook;
    machine M(count: &mut u32);
    root {
        events { Burst(u32), Item(Noisy), Echo(u32), Spin(u32), Churn }
        queue 2;
        let faults: Vec<Fault> = Vec::new();
        on_fault(fault) { faults.push(fault); log(fault); }
    }
    body {
        state Idle {
            on Burst(n) { for name in &["a", "b", "c", "d"][..n as usize] { raise!(Item(Noisy(name))); } }
            on Item(item) { item.touch(); }
            on Echo(n) { *count += 1; if n > 0 { raise!(Echo(n - 1)); } }
            on Spin(n) => Spinning(n);
            on Churn => Churning;
        }
        state Spinning(left: u32) { always if *left > 0 => Spinning(*left - 1) { *count += 1; } }
        state Churning { final Churned; done => Churning { *count += 1; } }
    }
    tests {
        use MEvent::*;

        /// How many rules fired, and what was logged.
        fn sent(event: MEvent) -> (u32, String) {
            let mut count = 0;
            let mut m = M::new(&mut count);
            assert!(m.send(&mut count, event).is_handled());
            assert!(!m.is_finished());
            (count, logged())
        }

        #[test]
        fn a_raise_into_a_full_queue_is_refused_alone() {
            assert_eq!(sent(Burst(2)).1, "a -a b -b");
            let mut m = M::new(&mut 0);
            m.send(&mut 0, Burst(4));
            let full = "a queue of events is full (limit 2)";
            assert_eq!(logged(), format!("-c -d {full} {full} a -a b -b"));
            let faults = &m.data::<MData>().unwrap().faults;
            assert!(matches!(faults[..], [Fault::QueueFull { limit: 2, .. }, _]));
        }

        #[test]
        fn a_thousand_steps_are_allowed_and_the_next_is_a_fault() {
            assert_eq!(sent(Echo(1000)), (1001, String::new()));
            assert_eq!(sent(Echo(1001)), (1001, STEPS.into()));
            assert_eq!(sent(Spin(1000)), (1000, String::new()));
            assert_eq!(sent(Spin(1001)), (1000, STEPS.into()));
            assert_eq!(sent(Churn), (1000, STEPS.into()));
        }

        #[test]
        fn the_next_call_has_its_own_thousand_and_none_of_the_discarded_events() {
            let count = &mut 0;
            let mut m = M::new(count);
            logs(m.send(count, Echo(5000)), STEPS);
            m.update(count);
            logs(m.send(count, Spin(1500)), STEPS);
            logs(m.update(count), "");
            assert_eq!(*count, 1001 + 1500);
        }
    }
}

everywhere! {
    mod without_a_hook;
    machine M();
    root { events { Burst(u32), Item, Echo } }
    body {
        state Idle {
            on Burst(n) { for _ in 0..n { raise!(Item); } }
            on Item { log("item"); }
            on Echo { raise!(Echo); }
        }
    }
    tests {
        #[test]
        fn a_fault_panics_with_the_machine_the_state_and_the_limit() {
            let mut m = M::new();
            assert_eq!(panic_of(|| m.send(MEvent::Burst(8))), None);
            assert_eq!(
                panic_of(|| m.send(MEvent::Burst(9))).unwrap(),
                "machine `M` in state `Idle`: a queue of events is full (limit 8)"
            );
            let message = panic_of(|| m.send(MEvent::Echo)).unwrap();
            assert_eq!(message, format!("machine `M` in state `{}`: {STEPS}", m.state()));
            logged();
            logs(m.send(MEvent::Burst(1)), "item");
        }
    }
}

state_machine! {
    machine Tower {
        events { Up, Down }
        stack 2;
        state Floor { on Up => push Floor; on Down => pop; }
    }
}

#[test]
fn a_full_or_emptied_stack_panics_and_stays_as_it_was() {
    let mut tower = Tower::new();
    assert_eq!(
        panic_of(|| tower.send(TowerEvent::Down)).unwrap(),
        "machine `Tower` in state `Floor`: `pop` would empty the stack (it keeps 1 layer)"
    );
    tower.send(TowerEvent::Up);
    assert_eq!(
        panic_of(|| tower.send(TowerEvent::Up)).unwrap(),
        "machine `Tower` in state `Floor`: the stack is full (limit 2)"
    );
    assert!(tower.send(TowerEvent::Down).is_handled());
}

state_machine! {
    machine Eager {
        update(keys: &str);
        stack 1;
        on_fault(fault) { log(matches!(fault, Fault::StackFull { limit: 1, .. })); }
        state Base {
            when keys.contains('w') => push Base;
            after 2 frames if keys.contains('a') => push Base;
            execute { log("on"); }
        }
    }
}

#[test]
fn an_update_goes_on_after_a_refused_push() {
    let mut eager = Eager::new();
    assert_eq!(each(2, || eager.update("w")), "true on|true on");
    logs(eager.update("a"), "true on");
}
