//! Memory stays bounded however many instances come and go, and those that stay lose nothing by it.

use std::process::Command;
use std::{env, fs};

use test_support::bytes_kept;

use crate::support::*;

state_machine! {
    #[derive(Clone)]
    machine Swing { state Up { when false => Over; after 1 frame => Over; } final Over; }
}

state_machine! { machine Grunt { state Attack { machine swing: Swing; done => Attack; } } }

state_machine! {
    #[derive(Clone, Copy)]
    machine Lamp { events { Flip } state Off { on Flip => On; when false => On; } state On { on Flip => Off; } }
}

/// Several times as many instances as the recorder remembers.
const MANY: usize = 12_000;

/// Runs the calling test again in a process of its own, since all threads share the recorder, and
/// there does `work`. Gives that process's trace, if it is to write one.
fn alone(with_file: bool, work: impl FnOnce()) -> Option<String> {
    if env::var_os("ALONE").is_some() {
        work();
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env("ALONE", "1")
        .env(
            "STATECHART_TRACE",
            if with_file {
                folder.path()
            } else {
                "".as_ref()
            },
        )
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("1 passed"), "{report}");
    let file = fs::read_dir(folder.path()).unwrap().next()?;
    Some(fs::read_to_string(file.unwrap().path()).unwrap())
}

/// Without a bound, each instance would keep about 300 bytes.
fn assert_bounded(listen: fn(&mut dyn FnMut())) {
    let mut grunt = Grunt::new();
    let (swing, mut lamp) = (Swing::new(), Lamp::new());
    let ways: [(&str, &mut dyn FnMut(usize)); 6] = [
        ("inner", &mut |_| _ = grunt.update()),
        ("dropped", &mut |_| _ = Lamp::new().update()),
        ("cloned", &mut |_| _ = swing.clone().update()),
        ("copied", &mut |_| {
            let mut copy = lamp;
            lamp.update();
            copy.update();
        }),
        ("named", &mut |number| {
            Lamp::unstarted().set_name(&format!("lamp {number}"))
        }),
        ("named at length", &mut |number| {
            Lamp::unstarted().set_name(&format!("{number:100}"))
        }),
    ];
    let mut kept = 0;
    for (way, make) in ways {
        kept += bytes_kept(|| (0..MANY).for_each(|number| listen(&mut || make(number))));
        assert!(kept < 2_500_000, "{kept} bytes after the {way} ones");
    }
}

fn churn() {
    for _ in 0..MANY {
        Lamp::unstarted().set_name("passing");
    }
}

#[test]
fn memory_is_bounded_without_a_listener() {
    alone(false, || assert_bounded(|work| work()));
}

#[test]
fn memory_is_bounded_in_captures() {
    alone(false, || assert_bounded(|work| drop(capture(work))));
}

#[test]
fn memory_is_bounded_with_a_file() {
    alone(true, || assert_bounded(|work| work()));
}

#[test]
fn an_instance_that_rests_keeps_its_number_name_and_frames() {
    alone(false, || {
        for name in ["", "hall", &"é".repeat(100)] {
            let mut lamp = Lamp::new();
            lamp.set_name(name);
            let before = capture(|| _ = lamp.update()).remove(0);
            churn();
            assert_eq!(lamp.report().name.as_deref(), Some(name));
            let after = capture(|| _ = lamp.update()).remove(0);
            assert_eq!(after.instance.to_string(), before.instance.to_string());
            assert_eq!((before.frame, after.frame), (1, 2));
        }
    });
}

#[test]
fn a_long_name_that_finds_no_room_keeps_its_start_and_its_end() {
    alone(false, || {
        let mut lamps = vec![Lamp::new(); MANY];
        for (number, lamp) in lamps.iter_mut().enumerate() {
            lamp.set_name(&format!("the éééééééééééééééééééé lamp {number}"));
        }
        let name = lamps[5000].report().name.unwrap();
        assert_eq!(&*name, "the ééééé…éé lamp 5000");
    });
}

#[test]
fn a_clone_of_an_instance_that_rests_is_another_instance() {
    alone(false, || {
        let mut swing = Swing::new();
        swing.set_name("original");
        churn();
        let first = capture(|| _ = swing.clone().update()).remove(0);
        assert_eq!(first.kind.to_string(), "appears in Up as a copy of #1");
        assert_eq!(first.instance.name, None);
    });
}

#[test]
fn an_old_copy_that_goes_on_as_the_original_appears_in_its_own_states() {
    let trace = alone(true, || {
        let mut lamp = Lamp::new();
        let mut checkpoint = lamp;
        lamp.send(LampEvent::Flip);
        churn();
        checkpoint.send(LampEvent::Flip);
    });
    if let Some(trace) = trace {
        let appearance = trace.lines().rfind(|line| line.contains("appear")).unwrap();
        assert!(appearance.contains(r#""instance":1,"#) && appearance.contains("[[1]]"));
    }
}

#[test]
fn a_large_crowd_reports_each_thing_once() {
    state_machine! { machine Guard { state Waiting { when false => Gone; } state Gone; } }
    let trace = alone(true, || {
        let mut crowd = Vec::from_iter((0..MANY).map(|_| Guard::new()));
        for guard in (0..3).flat_map(|_| 0..MANY) {
            crowd[guard].update();
            Lamp::unstarted().set_name("passing");
        }
    });
    if let Some(trace) = trace {
        assert_eq!(trace.matches(r#""step":"guard""#).count(), MANY);
        assert_eq!(trace.matches(r#""chart":0,"layers""#).count(), MANY);
    }
}

#[test]
fn a_call_outlasts_the_instances_that_its_block_makes() {
    state_machine! { machine Spawner { state A { enter { churn(); } always => B; } state B; } }
    alone(false, || {
        assert!(steps(Spawner::new).ends_with("exit A; enter B"));
    });
}
