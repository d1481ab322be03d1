//! Each future is dropped at every one of its suspension points.
//!
//! All code of the machine waits once, and first says which state a drop there must leave: `None`
//! in a transition, which finishes the machine.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::support::*;

thread_local! {
    /// The place at which the machine is suspended, if that is in the user's code.
    static SUSPENDED: Cell<Option<(&'static str, Option<MState>)>> = const { Cell::new(None) };
    /// How often each value has been dropped.
    static DROPS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static FAULTS: RefCell<Vec<Fault>> = const { RefCell::new(Vec::new()) };
}

struct Value(usize);

impl Value {
    fn new() -> Self {
        DROPS.with_borrow_mut(|drops| {
            drops.push(0);
            Self(drops.len() - 1)
        })
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        DROPS.with_borrow_mut(|drops| drops[self.0] += 1);
    }
}

async fn suspend(place: &'static str, state: Option<MState>) -> Value {
    let _local = Value::new();
    SUSPENDED.set(Some((place, state)));
    later(()).await;
    // The first poll of the machine polls these twice.
    if ["async", "await"].contains(&place) {
        later(()).await;
    }
    SUSPENDED.set(None);
    Value::new()
}

async fn moving(place: &'static str) -> Value {
    suspend(place, None).await
}

async fn staying(place: &'static str, state: MState) -> bool {
    suspend(place, Some(state)).await;
    true
}

use MState::*;

state_machine! {
    #[allow(unused)]
    #[can_send]
    async machine M {
        update(dt: Duration);
        #[derive(Clone)]
        events { Go(Value), Keep(Value), Echo(Value) }
        error: Value;
        let root: Value = moving("root's let").await;
        enter { moving("root's enter").await; }
        exit { moving("root's exit").await; }
        on_fault(fault) { FAULTS.with_borrow_mut(|faults| faults.push(fault)); }
        on_transition(_, _) { moving("on_transition").await; }

        state Start {
            let own: Value = moving("let").await;
            exit { moving("exit").await; }
            execute { staying("execute", Start).await; }
            defer Keep(_);
            on Go(given) if staying("guard", Start).await => Loading(given, take!(own), moving("argument").await) {
                moving("action").await;
                raise!(Echo(Value::new()));
            }
        }
        state Loading(given: Value, taken: Value, made: Value) {
            enter { moving("enter").await; }
            async { staying("async", Loading).await; goto!(Waiting(suspend("goto", Some(Loading)).await)) }
            defer Keep(_) | Echo(_);
        }
        state Waiting(given: Value) {
            on Echo(echo) { staying("deferred", Waiting).await; drop(echo); }
            defer Keep(_);
            await result = suspend("await", Some(Waiting)) { staying("await's block", Waiting).await; return Err(result); }
            on_error error { staying("on_error", Waiting).await; drop(error); goto!(Both) }
        }
        parallel Both {
            pause { moving("pause").await; }
            resume { moving("resume").await; }
            state Left {
                state One { on Keep(kept) => Two(kept) { moving("first region").await; } }
                final Two(kept: Value);
            }
            state Right {
                state Three { on Keep(kept) if staying("second guard", One).await => Four { moving("second region").await; drop(kept); } }
                final Four;
            }
            done if staying("done", Two).await => push Menu;
            after 10ms if staying("after", Two).await => Last;
        }
        state Menu { when staying("when", Menu).await => pop; }
        state Last { always if staying("always", Last).await => End; }
        final End { enter { moving("final").await; } }
    }
}

fn events() -> [MEvent; 2] {
    [MEvent::Keep(Value::new()), MEvent::Go(Value::new())]
}

/// Drops the future of `call` after each number of polls, and gives the places that it was at.
fn drop_everywhere(make: impl Fn() -> M, call: impl AsyncFn(&mut M)) -> BTreeSet<&'static str> {
    places_of_drops(make, call, false)
}

/// `stop` takes no transition, so to drop it is no fault.
fn places_of_drops(
    make: impl Fn() -> M,
    call: impl AsyncFn(&mut M),
    is_stop: bool,
) -> BTreeSet<&'static str> {
    let mut places = BTreeSet::new();
    for polls in 0.. {
        let mut m = make();
        let has_ended = poll_times(polls, call(&mut m)).is_some();
        let suspended = SUSPENDED.take();
        match suspended {
            Some((place, state)) => {
                assert_eq!((!m.is_finished()).then(|| m.state()), state, "at {place}");
                assert_eq!(m.active().next().is_some(), state.is_some(), "at {place}");
                places.insert(place);
            }
            None => assert!(
                has_ended || !m.is_finished(),
                "a drop in a wait finishes nothing"
            ),
        }
        // Whatever was lost with the future, the machine is still safe to call.
        let was_finished = m.is_finished();
        let made = DROPS.with_borrow(Vec::len);
        poll_times(500, m.drive(&mut Leaping::default(), &mut at_once([])));
        SUSPENDED.take();
        let is_interrupted = suspended.is_some_and(|(place, state)| {
            state.is_none() && !is_stop || ["async", "goto"].contains(&place)
        });
        let faults = Vec::from_iter(is_interrupted.then_some(Fault::Interrupted));
        assert_eq!(FAULTS.take(), faults, "at {suspended:?}");
        assert!(finish(m.stop()).is_ok());
        assert!(
            !was_finished || made == DROPS.with_borrow(Vec::len),
            "a finished machine runs nothing"
        );
        drop(m);
        assert!(
            DROPS.take().iter().all(|&drops| drops == 1),
            "after {polls} polls"
        );
        if has_ended {
            break;
        }
    }
    places
}

fn started() -> M {
    finish(M::new()).ok().unwrap()
}

#[track_caller]
fn assert_places(places: BTreeSet<&str>, expected: &str) {
    assert_eq!(places, BTreeSet::from_iter(expected.split(", ")));
}

const EVERY_PLACE: &str = "root's let, root's enter, root's exit, on_transition, let, exit, execute, guard, action, \
    argument, enter, async, goto, deferred, await, await's block, on_error, pause, resume, first region, \
    second guard, second region, done, after, when, always, final";

#[test]
fn drive() {
    let places = drop_everywhere(M::unstarted, async |m| {
        assert!(
            m.drive(&mut Leaping::default(), &mut at_once(events()))
                .await
                .is_ok()
        );
    });
    assert_places(places, EVERY_PLACE);
}

#[test]
fn step() {
    let places = drop_everywhere(M::unstarted, async |m| {
        let mut clock = Leaping::default();
        let mut events = events().into_iter();
        while !m.is_finished() {
            assert!(m.step(&mut clock, &mut at_once(&mut events)).await.is_ok());
        }
    });
    assert_places(places, EVERY_PLACE);
}

#[test]
fn send() {
    let places = drop_everywhere(started, async |m| {
        drop(m.send(MEvent::Go(Value::new())).await)
    });
    assert_places(
        places,
        "guard, on_transition, exit, action, argument, enter",
    );
}

#[test]
fn can_send() {
    let places = drop_everywhere(started, async |m| {
        assert!(m.can_send(&MEvent::Go(Value::new())).await)
    });
    assert_places(places, "guard");
}

#[test]
fn update() {
    let places = drop_everywhere(M::unstarted, async |m| drop(m.update(ms(1)).await));
    assert_places(places, "root's let, root's enter, let, execute");
}

#[test]
fn stop() {
    let places = places_of_drops(started, async |m| drop(m.stop().await), true);
    assert_places(places, "exit, root's exit");
}

#[test]
fn new_and_start_in() {
    for (polls, made) in [(0, 0), (1, 1), (2, 3), (3, 5)] {
        assert!(poll_times(polls, M::new()).is_none());
        assert_eq!(DROPS.take(), vec![1; made]);
        assert!(poll_times(polls, M::start_in(Start)).is_none());
        assert_eq!(DROPS.take(), vec![1; made]);
    }
    SUSPENDED.take();
    assert!(poll_times(4, M::new()).is_some());
    assert_eq!(DROPS.take(), [1; 6]);
}

#[test]
fn the_update_of_a_turn_that_was_dropped_is_not_lost() {
    state_machine! {
        async machine Counting {
            events { Add }
            state A { let count: u8 = 0; on Add { *count += 1; pending::<()>().await; } when *count == 1 => End; }
            final End;
        }
    }
    let mut m = Counting::unstarted();
    assert!(poll_times(10, m.drive(&mut at_once([CountingEvent::Add]))).is_none());
    finish(m.drive(&mut at_once([])));
}
