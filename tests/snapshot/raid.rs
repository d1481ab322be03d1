//! A machine with everything that version 2 adds. The fixtures are of it, so it may only change in
//! ways that keep saves open.

use std::time::Duration;

use statechart_runtime::{sequence, state_machine};

use self::Order::*;

pub type Log = Vec<String>;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Order {
    Charge,
    Parry(u8),
    Shout { word: String },
}

sequence! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    fn march(steps: u8) |log: &mut Log| -> u8 {
        for step in 0u8..steps {
            log.push(format!("step {step}"));
            wait!(200ms);
        }
        steps
    }
}

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    machine Swing(log: &mut Log) {
        new(power: u8);
        update(dt: Duration);
        events: Order;
        initial Raised(power);
        state Raised(power: u8) {
            defer Parry(_) for 4 frames;
            after 500ms => Falling { log.push(format!("swing {power}")); }
        }
        state Falling { on Parry(side) { log.push(format!("parry {side}")); } after 2 frames => Sunk; }
        final Sunk;
    }
}

state_machine! {
    #[snapshot]
    #[carry_time]
    #[derive(Clone, PartialEq)]
    pub machine Raid(log: &mut Log) {
        update(dt: Duration);
        events: Order;
        every 300ms { log.push("drum".into()); }

        #[scope]
        state Approach {
            defer Shout { .. } for 2s;
            defer Parry(_);
            on Charge => Battle;
            state Busy {
                run { let taken: u8 = run!(march(4)); log.push(format!("took {taken}")); }
                done => Battle;
            }
        }
        #[scope]
        state Battle {
            on Shout { word } { log.push(word); }
            state Busy {
                machine swing: Swing(log) { new(9); update(dt); events; }
                done => Approach;
            }
        }
    }
}

/// In a named sequence, with two deferred events.
pub fn marching() -> Raid {
    let log = &mut Log::new();
    let mut raid = Raid::new(log);
    let _ = raid.send(log, Shout { word: "ho".into() });
    let _ = raid.send(log, Parry(1));
    raid.update(log, Duration::from_millis(350));
    raid
}

/// In an inner machine, which keeps an event of its own.
pub fn swinging() -> Raid {
    let log = &mut Log::new();
    let mut raid = Raid::new(log);
    let _ = raid.send(log, Charge);
    let _ = raid.send(log, Parry(2));
    raid.update(log, Duration::from_millis(200));
    raid
}

/// What the next two seconds bring.
pub fn future(mut raid: Raid) -> String {
    let mut log = Log::new();
    for _ in 0..10 {
        raid.update(&mut log, Duration::from_millis(200));
    }
    log.join(", ")
}
