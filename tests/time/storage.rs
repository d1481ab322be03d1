//! How a machine stores its time.

use crate::support::*;

macro_rules! timed {
    ($(#[$derive:meta])* $name:ident) => {
        state_machine! {
            $(#[$derive])*
            machine $name(leaves: bool) {
                update(dt: Duration);
                every 7ms { log("7ms"); }
                every 1000003us { log("odd"); }
                every 1000000000s { log("decades"); }
                state A { after 30ms { log("soon"); } after 1100000000s if leaves => B; }
                state B { every 1s { log("second"); } after 3s => A; }
            }
        }
    };
}

timed!(Short);
// A comparison would tell when a clock saturates, so this one stores whole `Duration`s.
timed!(
    #[derive(PartialEq)]
    Long
);

#[test]
#[cfg_attr(
    feature = "trace",
    ignore = "a report shows the clocks, so `trace` keeps them whole"
)]
fn literal_timers_take_less_space() {
    assert!(size_of::<Short>() < size_of::<Long>());
}

#[test]
fn literal_timers_keep_the_same_time() {
    use statechart_runtime::traits::Machine;

    let mut random = fastrand::Rng::with_seed(1);
    let (mut short, mut long) = (Short::new(false), Long::new(false));
    for _ in 0..3000 {
        let dt = match random.u8(..8) {
            0 => Duration::MAX,
            1 => Duration::new(
                random.u64(..) >> random.u32(..64),
                random.u32(..1_000_000_000),
            ),
            2 => short.next_deadline().unwrap(),
            3 => ms(random.u64(..2000)),
            _ => ms(random.u64(..9)),
        };
        let leaves = random.bool();
        if random.u8(..4) == 0 {
            short.advance(dt);
            long.advance(dt);
        } else {
            long.update(leaves, dt);
            let expected = logged();
            logs(short.update(leaves, dt), &expected);
        }
        assert_eq!(short.next_deadline(), long.next_deadline());
    }
}
