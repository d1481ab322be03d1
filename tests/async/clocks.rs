//! Clocks that are less than perfect.

use tokio::time::{Instant, Sleep, sleep_until};

use crate::support::*;

const TICK: Duration = ms(10);

/// Rounds its readings down to a tick, as a microcontroller's does.
struct Coarse(Instant);

impl Clock for Coarse {
    type Sleep = Sleep;

    fn lap(&mut self) -> Duration {
        let lap = TICK * self.0.elapsed().div_duration_f64(TICK) as u32;
        self.0 += lap;
        lap
    }

    fn sleep(&self, since_lap: Duration) -> Sleep {
        sleep_until(self.0 + TICK * since_lap.as_nanos().div_ceil(TICK.as_nanos()) as u32)
    }

    fn resolution(&self) -> Duration {
        TICK
    }
}

#[derive(Clone, Copy, Debug)]
enum Start {
    After,
    Every,
    Wait,
    Inner,
    Block,
}

state_machine! {
    machine Fuse {
        update(dt: Duration);
        state Lit { after 10ms => Out; }
        final Out;
    }
}

state_machine! {
    async machine Timers {
        update(dt: Duration);
        events: Start;
        state Idle {
            on Start::After => After;
            on Start::Every => Every;
            on Start::Wait => Wait;
            on Start::Inner => Inner;
            on Start::Block => Block;
        }
        state After { after 10ms => End; }
        state Every { every 10ms => End; }
        state Wait { run { wait!(10ms); } done => End; }
        state Inner { machine fuse: Fuse() { update(dt); } done => End; }
        state Block { async { pending::<()>().await; } after 10ms => End; }
        final End;
    }
}

#[test]
fn on_a_coarse_clock_nothing_is_early_or_more_than_a_tick_late() {
    for start in [
        Start::After,
        Start::Every,
        Start::Wait,
        Start::Inner,
        Start::Block,
    ] {
        for began in [20, 21, 29] {
            let lasted = paused(async {
                let events = &mut timed([(began, start)]);
                Timers::unstarted()
                    .drive(&mut Coarse(Instant::now()), events)
                    .await;
                now() - u128::from(began)
            });
            assert!(
                (10..=20).contains(&lasted),
                "{start:?} from {began}: {lasted}"
            );
        }
    }
}

#[test]
fn on_a_coarse_clock_every_does_not_drift() {
    state_machine! { async machine M { update(dt: Duration); state A { every 20ms { at("tick"); } } } }
    paused(async { cut_after(75, M::unstarted().drive(&mut Coarse(Instant::now()))).await });
    assert_eq!(logged(), "30:tick 50:tick 70:tick");
}

/// Sleeps for at most so long, as a clock with a short counter does.
struct Early(TokioClock, Duration);

impl Clock for Early {
    type Sleep = Sleep;

    fn lap(&mut self) -> Duration {
        self.0.lap()
    }

    fn sleep(&self, since_lap: Duration) -> Sleep {
        self.0.sleep(since_lap.min(self.1))
    }
}

state_machine! {
    async machine Patient {
        update(dt: Duration);
        state A { await work("rule", 100) => End; execute { at("update"); } after 20ms => B; }
        state B { async { work("block", 100).await; } after 20ms => End; }
        final End;
    }
}

#[test]
fn a_clock_that_wakes_early_drops_no_future_and_runs_no_code() {
    paused(async {
        Patient::unstarted()
            .drive(&mut Early(TokioClock::new(), ms(3)))
            .await
    });
    assert_eq!(
        logged(),
        "0:update 0:rule( 20:rule! 20:update 20:block( 40:block!"
    );
}

#[test]
fn a_clock_that_never_sleeps_lets_other_tasks_run() {
    paused(async {
        let mut clock = Early(TokioClock::new(), NO_TIME);
        assert_eq!(
            poll_times(100, Patient::unstarted().drive(&mut clock)),
            None
        );
    });
    assert_eq!(logged(), "0:update 0:rule( 0:rule!");
}
