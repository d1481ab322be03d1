//! A robot that cleans a simulated room: `cargo run --example cleaner_robot [SEED]`.

mod machine;
mod room;

use std::num::ParseIntError;

use machine::Cleaner;
use room::Robot;

fn main() -> Result<(), ParseIntError> {
    let seed = std::env::args().nth(1).map_or(Ok(1), |seed| seed.parse())?;
    let mut robot = Robot::new(seed);
    println!("{robot}\n");

    let mut cleaner = Cleaner::new(&mut robot);
    let mut frame = 0;
    while robot.trash_left() > 0 {
        frame += 1;
        robot.tick();
        let before = cleaner.state();
        cleaner.update(&mut robot);
        if cleaner.state() != before {
            println!("frame {frame:4}: {before} -> {}", cleaner.state());
        }
    }
    cleaner.stop(&mut robot);

    println!("\n{robot}");
    Ok(())
}

#[test]
fn it_cleans_the_room() {
    for seed in 0..50 {
        let mut robot = Robot::new(seed);
        assert!(robot.trash_left() > 0);
        let mut cleaner = Cleaner::new(&mut robot);
        for _ in 0..20_000 {
            robot.tick();
            cleaner.update(&mut robot);
        }
        assert_eq!(robot.trash_left(), 0, "seed {seed}");
    }
}
