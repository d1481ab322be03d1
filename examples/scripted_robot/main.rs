//! The cleaning robot with its logic in `robot.lua`, which you can edit while it runs:
//! `cargo run --example scripted_robot --features lua [SEED] [SCRIPT]`.

mod methods;
#[path = "../cleaner_robot/room.rs"]
mod room;

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use room::Robot;
use statechart_runtime::ScriptedMachine;

const SCRIPT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/scripted_robot/robot.lua"
);
/// Slow enough to leave time for an edit.
const FRAME: Duration = Duration::from_millis(50);

fn main() -> ExitCode {
    if let Err(error) = clean_the_room() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn clean_the_room() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let seed = args.next().map_or(Ok(1), |seed| seed.parse());
    let seed = seed.map_err(|_| "the seed must be a whole number")?;
    let script = args.next().unwrap_or_else(|| SCRIPT.into());

    let mut robot = Robot::new(seed);
    let mut cleaner = ScriptedMachine::load(&script, "Start", &mut robot)?;
    eprintln!("edit {script} to change the logic\n\n{}", cleaner.mermaid());
    println!("{robot}\n");

    let mut frame = 0;
    while robot.trash_left() > 0 {
        match cleaner.reload_if_changed() {
            Ok(true) => eprintln!("reloaded"),
            Ok(false) => {}
            Err(error) => eprintln!("{error}\nthe old logic goes on"),
        }

        frame += 1;
        robot.tick();
        let before = cleaner.state().to_owned();
        // The machine is still in a valid state after an error, so the next edit can mend it.
        if let Err(error) = cleaner.update(&mut robot) {
            eprintln!("{error}");
        }
        if cleaner.state() != before {
            println!("frame {frame:4}: {before} -> {}", cleaner.state());
        }
        std::thread::sleep(FRAME);
    }
    cleaner.stop(&mut robot)?;

    println!("\n{robot}");
    Ok(())
}
