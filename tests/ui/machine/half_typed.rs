//! While a block or a rule is being typed, only that spot is marked and the machine's items exist.

use statechart_runtime::state_machine;

struct Robot {
    speed: u8,
}

state_machine! {
    #[allow(unused)]
    machine Blocks(robot: &mut Robot) {
        state Dot { enter { robot. } }
        state Let { execute { let x = ; goto!(Dot) } }
        state If { execute { if robot.speed > { goto!(Dot) } } }
        state Guard { when robot.speed > => Dot; }
        state Field { when robot. => Dot; }
        state Value { let speed: u8 = robot.; }
        state Argument { when true => With(robot.); }
        state With(speed: u8);
        state Run { run { robot.speed = ; wait!(1 frame); goto!(Dot) } }
    }
}

state_machine! {
    machine Rules(robot: &mut Robot) {
        events { Go }
        state On {
            on
            enter { robot.speed = 1; }
        }
        state Pattern {
            on Go
            enter { robot.speed = 1; }
        }
        state Arrow {
            on Go =>
            when robot.speed > 1 => On;
        }
        state When {
            when
            on Go => On;
        }
        state Condition {
            when robot.speed > 1
            on Go => On;
        }
        state Field {
            when robot.
            on Go => On;
        }
        state After {
            after
            on Go => On;
        }
        state Let {
            let speed:
            on Go => On;
        }
        state
        state Last;
    }
}

fn main() {
    let robot = &mut Robot { speed: 0 };
    let mut blocks = Blocks::new(robot);
    let _ = blocks.update(robot);
    let _ = blocks.data::<BlocksValueData>().map(|data| data.speed);
    let mut rules = Rules::new(robot);
    let _ = rules.send(robot, RulesEvent::Go);
    assert!(rules.is_in(RulesState::Last));
}
