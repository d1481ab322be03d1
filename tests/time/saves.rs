//! Time across a save.

use serde::Serialize;
use serde::de::DeserializeOwned;
use statechart_runtime::sequence;

use crate::support::*;

fn reloaded<M: Serialize + DeserializeOwned>(machine: &M) -> M {
    serde_json::from_str(&serde_json::to_string(machine).unwrap()).unwrap()
}

sequence! {
    #[snapshot]
    fn nap() |_count: &mut u32| { wait!(400ms); log("named"); }
}

state_machine! {
    #[snapshot]
    machine Fuse {
        update(dt: Duration);
        state Burning { after 500ms { log("inner"); } }
    }
}

state_machine! {
    #[snapshot]
    machine Device(now: Duration) {
        clock now;
        #[derive(serde::Serialize, serde::Deserialize)]
        events { Keep, Pause }
        parallel Working {
            on Pause => push Paused;
            defer Keep for 600ms;
            state Retrying {
                let period: Duration = ms(100);
                every (*period) { log("retry"); *period *= 10; }
            }
            state Scripted { let count: u32 = 0; run { run!(nap(), count); } }
            state Holding { machine fuse: Fuse() { update(dt); } }
        }
        state Paused { after 1s => pop { log("pop"); } }
    }
}

/// Sleeps through `count` deadlines from `now`, and logs each sleep in milliseconds.
fn sleep_through(count: usize, device: &mut Device, mut now: Duration) -> String {
    each(count, || {
        let sleep = device.next_deadline().unwrap();
        log(sleep.as_millis());
        now += sleep;
        device.update(now)
    })
}

#[test]
fn a_loaded_machine_goes_on_from_its_first_reading() {
    for is_covered in [false, true] {
        let mut device = Device::new(ms(7000));
        device.send(ms(7000), DeviceEvent::Keep);
        logs(device.update(ms(7150)), "retry");
        if is_covered {
            device.send(ms(7150), DeviceEvent::Pause);
        }
        for mut start in [ms(0), ms(1_000_000)] {
            let mut loaded = reloaded(&device);
            assert_eq!(loaded.next_deadline(), Some(NO_TIME));
            logs(loaded.update(start), "");
            if is_covered {
                assert_eq!(sleep_through(1, &mut loaded, start), "1000 pop");
                start += ms(1000);
            }
            let expected = "250 named|100 inner|100|499 retry|10000 retry";
            assert_eq!(sleep_through(5, &mut loaded, start), expected);
        }
    }
}

#[test]
fn the_reading_is_no_part_of_a_save() {
    let saves = [0, 5000].map(|start| serde_json::to_string(&Device::new(ms(start))).unwrap());
    assert_eq!(saves[0], saves[1]);
}

state_machine! {
    #[snapshot]
    #[carry_time]
    machine Drummer {
        update(dt: Duration);
        state Left { run { wait!(30ms); log("left"); } done => Right; }
        state Right { after 40ms => Left { log("right"); } after (Duration::MAX) { log("never"); } }
    }
}

#[test]
fn carried_time_is_the_same_with_a_save_after_each_update() {
    let mut drummer = Drummer::new();
    for _ in 0..14 {
        drummer.update(ms(50));
        drummer = reloaded(&drummer);
    }
    assert_eq!(logged(), ["left right"; 10].join(" "));
    assert_eq!(drummer.next_deadline(), Some(ms(30)));
}
