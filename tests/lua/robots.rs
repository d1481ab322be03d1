//! The two example robots.

use crate::host::File;
use crate::machine::Cleaner;
use crate::room::Robot;
use statechart_runtime::ScriptedMachine;

const SCRIPT: &str = include_str!("../../examples/scripted_robot/robot.lua");

#[test]
fn the_scripted_robot_and_the_compiled_one_give_the_same_trace() {
    let file = File::new(SCRIPT);
    for seed in 0..20 {
        let (mut ours, mut theirs) = (Robot::new(seed), Robot::new(seed));
        let mut scripted = ScriptedMachine::load(&file.path, "Start", &mut ours).unwrap();
        let mut compiled = Cleaner::new(&mut theirs);
        for frame in 0..20_000 {
            ours.tick();
            theirs.tick();
            scripted.update(&mut ours).unwrap();
            compiled.update(&mut theirs);
            assert_eq!(
                (scripted.state(), &ours),
                (compiled.state().name(), &theirs),
                "seed {seed}, frame {frame}"
            );
            if ours.trash_left() == 0 {
                break;
            }
        }
        assert_eq!(ours.trash_left(), 0, "seed {seed}");
    }
}

#[test]
fn a_bad_edit_in_mid_run_changes_nothing_and_a_good_one_takes_effect() {
    let file = File::new(SCRIPT);
    let (mut ours, mut theirs) = (Robot::new(1), Robot::new(1));
    let mut scripted = ScriptedMachine::load(&file.path, "Start", &mut ours).unwrap();
    let mut compiled = Cleaner::new(&mut theirs);
    // Runs both robots for a while, and returns how they then stand.
    let mut run = |frames: u32, scripted: &mut ScriptedMachine<Robot>| {
        for _ in 0..frames {
            ours.tick();
            theirs.tick();
            scripted.update(&mut ours).unwrap();
            compiled.update(&mut theirs);
        }
        (ours.clone(), theirs.clone())
    };

    let half = &SCRIPT[..SCRIPT.find("Clean = {}").unwrap()];
    for bad in [
        half,
        &SCRIPT[..SCRIPT.len() - 3],
        &SCRIPT.replace("\"Straight\"", "\"Stright\""),
    ] {
        file.write(bad);
        assert!(scripted.reload_if_changed().is_err());
        let (ours, theirs) = run(20, &mut scripted);
        assert_eq!(ours, theirs);
    }

    file.write(SCRIPT.replace("robot:sees_trash()", "false"));
    assert!(scripted.reload_if_changed().unwrap());
    let (ours, theirs) = run(2000, &mut scripted);
    assert!(ours.trash_left() > 0, "it no longer stops for trash");
    assert_eq!(theirs.trash_left(), 0);

    file.write(SCRIPT);
    assert!(scripted.reload_if_changed().unwrap());
    assert_eq!(run(5000, &mut scripted).0.trash_left(), 0);
}
