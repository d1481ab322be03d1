//! Ids at the edges of a byte. `.ci/limits` has the larger limits.

/// Walks a ring of `count` states by events and by updates, and then stops it.
fn ring(count: usize) -> String {
    let state = |n| {
        let next = (n + 1) % count;
        format!("state S{n} {{ on Next => S{next}; }}")
    };
    let states: String = (0..count).map(state).collect();
    let last = count - 1;
    format!(
        "{{
            state_machine! {{ machine Ring(end: bool) {{ events {{ Next }} when end => S{last}; {states} }} }}
            assert_eq!(RingState::ALL.len(), {count});
            let mut ring = Ring::unstarted();
            assert_eq!(ring.active().count(), 0);
            assert!(ring.update(false).is_running());
            for n in (0..{count}).chain([0]) {{
                let state: RingState = format!(\"S{{n}}\").parse().unwrap();
                assert_eq!((ring.state(), ring.active().collect()), (state, vec![state]));
                assert!(ring.is_in(state) && !ring.is_finished());
                assert!(ring.send(false, RingEvent::Next).is_handled());
            }}
            assert!(ring.update(true).is_running());
            ring.stop(false);
            assert!(ring.is_finished() && !ring.is_in(RingState::S{last}));
            assert_eq!(ring.state(), RingState::S{last});
            assert!(!ring.send(false, RingEvent::Next).is_handled());
        }}"
    )
}

#[test]
fn machines_of_about_128_and_256_states_run() {
    let rings = [126, 127, 128, 255, 256].map(ring).concat();
    let program = format!("use statechart_runtime::state_machine; fn main() {{ {rings} }}");
    test_support::build_and_run("machine_edges", &program);
}
