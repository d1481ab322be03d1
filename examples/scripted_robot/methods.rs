//! What the script may ask of the robot.

use statechart_runtime::mlua::{UserData, UserDataMethods};

use crate::room::Robot;

impl UserData for Robot {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        let mut command = |name: &str, run: fn(&mut Self)| {
            methods.add_method_mut(name, move |_, robot, ()| {
                run(robot);
                Ok(())
            });
        };
        command("turn_somewhere", Self::turn_somewhere);
        command("go_straight", Self::go_straight);
        command("clean", Self::clean);
        command("stop", Self::stop);

        methods.add_method("is_stable", |_, robot, ()| Ok(robot.is_stable()));
        methods.add_method("is_blocked", |_, robot, ()| Ok(robot.is_blocked()));
        methods.add_method("has_gone_far", |_, robot, ()| Ok(robot.has_gone_far()));
        methods.add_method("sees_trash", |_, robot, ()| Ok(robot.sees_trash()));
        methods.add_method("is_clean", |_, robot, ()| Ok(robot.is_clean()));
    }
}
