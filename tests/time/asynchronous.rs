//! The law of time in async machines, on tokio's paused time.

use statechart_runtime::clock::TokioClock;
use statechart_runtime::{Sequence, sequence};
use tokio::time::{Instant, sleep, timeout};

use crate::support::*;

#[derive(Clone)]
enum Event {
    Slow,
    Go,
}
use Event::*;

sequence! {
    fn nap() |_count: &mut u32| { wait!(1s); }
}

state_machine! {
    machine Link {
        update(dt: Duration);
        events: Event;
        state Idle { on Go => Settling; }
        state Settling { after 1s => Ready; }
        final Ready;
    }
}

state_machine! {
    #[allow(unused)]
    async machine M {
        update(dt: Duration);
        events: Event;
        after 1min => End { log("timeout"); }

        state Keeping {
            on Slow { sleep(ms(600)).await; raise!(Go); }
            defer Go for 500ms;
            after 700ms => Taking;
        }
        state Taking { on Go => End; }
        state Holding {
            machine link: Link { update(dt); events; }
            on Slow { sleep(ms(900)).await; raise!(Go); }
            done => End;
        }
        state Boxed {
            let count: u32 = 0;
            let script: Box<dyn Sequence<u32>> = Box::new(nap());
            run { run!(script, count); }
            done => End;
        }
        parallel Busy {
            state Polling {
                run { loop { wait!(1 frame); wait!(0s); } }
                execute { sleep(ms(50)).await; }
                every 10ms {}
            }
            state Watching { run { wait!(1s); goto!(End); } }
        }
        state Before { after 10ms => Pulse { raise!(Slow); } }
        state Pulse { on Slow { sleep(ms(80)).await; } after 100ms => End; }
        final End;
    }
}

/// The milliseconds that the machine takes from `state` to its end.
async fn length(state: MState, events: &[Event]) -> u128 {
    let start = Instant::now();
    let mut m = M::start_in(state).await.unwrap();
    let events = &mut tokio_stream::iter(events.to_vec());
    logs(m.drive(&mut TokioClock::new(), events).await, "");
    start.elapsed().as_millis()
}

#[tokio::test(start_paused = true)]
async fn a_kept_event_is_not_aged_by_the_slow_block_that_raised_it() {
    assert_eq!(length(MState::Keeping, &[Slow]).await, 700);
}

#[tokio::test(start_paused = true)]
async fn an_inner_machine_is_not_charged_for_the_slow_block_before_its_transition() {
    assert_eq!(length(MState::Holding, &[Slow]).await, 1900);
}

#[tokio::test(start_paused = true)]
async fn a_boxed_sequence_gets_time_and_wakes_the_machine() {
    assert_eq!(length(MState::Boxed, &[]).await, 1000);
}

#[tokio::test(start_paused = true)]
async fn a_wait_counts_the_slow_blocks_of_another_region() {
    // It begins after the first `execute`.
    assert_eq!(length(MState::Busy, &[]).await, 1050);
}

#[tokio::test(start_paused = true)]
async fn a_state_counts_what_it_awaits_in_the_turn_of_its_entry() {
    assert_eq!(length(MState::Before, &[]).await, 110);
}

state_machine! {
    async machine Scenes {
        update(dt: Duration);
        events { Keep(u32), Cover, Pop, Clear }
        defer Keep(_) for 100ms;
        state Playing { on Cover => push Paused; on Keep(n) if *is_back { log(n); } }
        state Paused {
            exit { sleep(ms(150)).await; *is_back = true; }
            on Pop => pop;
            on Clear => clear_to Playing;
        }
        let is_back: bool = false;
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_exit_ages_the_events_of_its_own_layer_alone() {
    use ScenesEvent::*;

    for leave in [Pop, Clear] {
        let events = &mut tokio_stream::iter([Keep(1), Cover, Keep(2), leave]);
        let mut scenes = Scenes::new().await;
        logs(scenes.drive(&mut TokioClock::new(), events).await, "1");
    }
}

#[cfg(feature = "serde")]
#[tokio::test(start_paused = true)]
async fn a_save_holds_the_time_waited_before_a_future_was_dropped() {
    state_machine! {
        #[snapshot]
        async machine Timer { update(dt: Duration); state Set { after 60s => Rung; } final Rung; }
    }

    let mut timer = Timer::new().await;
    assert!(
        timeout(ms(59_000), timer.drive(&mut TokioClock::new()))
            .await
            .is_err()
    );
    let save = serde_json::to_string(&timer).unwrap();
    let (mut loaded, start): (Timer, _) = (serde_json::from_str(&save).unwrap(), Instant::now());
    loaded.drive(&mut TokioClock::new()).await;
    assert_eq!(start.elapsed(), ms(1000));
}

state_machine! {
    async machine Patient(limit: Duration) {
        update(dt: Duration);
        state Working {
            async { log("start"); std::future::pending::<()>().await; }
            after (limit) => End;
        }
        final End;
    }
}

#[tokio::test(start_paused = true)]
async fn a_timer_beyond_tokios_longest_sleep_neither_fires_nor_restarts_a_block() {
    let century = Duration::from_secs(100 * 365 * 86_400);
    for limit in [2 * century, Duration::MAX] {
        let (mut patient, clock) = (Patient::unstarted(), &mut TokioClock::new());
        assert!(logs(timeout(century, patient.drive(limit, clock)).await, "start").is_err());
    }
}
