mod bench;

use statechart_embassy::by_hand;

use bench::Answer::{Garble, Good, Hang, Refuse};
use bench::{Answer, Script};

/// The machine's log, which the driver written by hand must give too.
#[track_caller]
fn run(answers: &[Answer], edges: &[u64], milliseconds: u64) -> String {
    let script = Script {
        answers: answers.into(),
        edges: edges.into(),
        milliseconds,
    };
    let ours = bench::run(&script, |mut bus, mut button, log| async move {
        statechart_embassy::run(&mut bus, &mut button, &mut |report| log.report(report)).await;
    });
    let theirs = bench::run(&script, |mut bus, mut button, log| async move {
        by_hand::run(&mut bus, &mut button, &mut |report| log.report(report)).await;
    });
    assert_eq!(ours, theirs, "{script:?}");
    ours
}

#[test]
fn it_resets_the_sensor_and_then_rests_a_second_between_readings() {
    assert_eq!(
        run(&[], &[], 1100),
        "0 reset, 2 measure, 12 read, 12 2500/8723, 1012 measure, 1022 read, 1022 2500/8723"
    );
}

#[test]
fn a_refusal_a_bad_checksum_and_a_timeout_are_retried_and_then_the_sensor_is_reset() {
    assert_eq!(
        run(&[Good, Refuse, Good, Garble, Good, Hang], &[], 400),
        "0 reset, 2 measure, 102 measure, 112 read, 212 measure, 222 read, \
         362 reset, 364 measure, 374 read, 374 2500/8723"
    );
}

#[test]
fn a_reading_clears_the_failures() {
    assert_eq!(
        run(&[Good, Refuse, Refuse, Good, Good, Refuse], &[], 1320),
        "0 reset, 2 measure, 102 measure, 202 measure, 212 read, 212 2500/8723, 1212 measure, 1312 measure"
    );
}

#[test]
fn a_broken_sensor_is_left_alone_until_the_button_is_pressed() {
    assert_eq!(
        run(&[Hang; 5], &[3000], 3005),
        "0 reset, 150 measure, 300 measure, 450 reset, 600 reset, 650 Broken, 3000 reset, 3002 measure"
    );
}

#[test]
fn a_press_cancels_a_measurement_and_counts_once_though_it_bounces() {
    assert_eq!(
        run(&[], &[5, 7, 9, 200, 203, 206, 2000], 2005),
        "0 reset, 2 measure, 5 Paused, 2000 reset, 2002 measure"
    );
}

#[test]
fn both_drivers_agree_on_random_scripts() {
    let mut logs = String::new();
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let kinds = [Good, Good, Good, Refuse, Hang, Garble];
        let answers = Vec::from_iter((0..60).map(|_| kinds[random.usize(..kinds.len())]));
        // Which of a press and a timer wins a tie is not fixed. After a press that starts a driver
        // its timers are an even time away, so the next press comes after an odd one.
        let mut now = 0;
        let mut edges = Vec::new();
        for _ in 0..6 {
            now += 101 + 2 * random.u64(..700);
            edges.extend([now, now + 40]);
        }
        logs += &run(&answers, &edges, 4000);
    }
    for entry in ["Paused", "Broken", "2500/8723"] {
        assert!(logs.contains(entry), "no script reached {entry}");
    }
}
