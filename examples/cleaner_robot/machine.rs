use statechart_runtime::state_machine;

use crate::room::Robot;

state_machine! {
    /// Wanders about and picks up trash.
    pub machine Cleaner(robot: &mut Robot) {
        state Start { execute { goto!(Turn) } }
        #[label = "Pick a direction"]
        state Turn {
            enter { robot.turn_somewhere(); }
            when robot.is_stable() => Straight;
        }
        state Straight {
            enter { robot.go_straight(); }
            when robot.sees_trash() => Clean;
            when robot.is_blocked() || robot.has_gone_far() => Turn;
            exit { robot.stop(); }
        }
        state Clean {
            enter { robot.clean(); }
            when robot.is_clean() => Turn;
        }
    }
}
