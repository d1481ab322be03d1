//! An argument of `update` in code that can run outside an update.

use core::time::Duration;

use statechart_runtime::state_machine;

state_machine! {
    machine Hero(speed: &mut f32) {
        update(dt: Duration, axis: f32);
        events { Jump }
        state Idle {
            let lean: f32 = axis;
            enter { *speed = axis * axis; }
            exit { println!("{dt:?}"); }
            on Jump if axis > 0.0 => Running(0.0);
            on Jump { goto!(Running(axis)) }
            always if let Some(sign) = axis.partial_cmp(&0.0) && sign.is_lt() => Running(1.0);
            after (dt) => Running(axis);
        }
        state Running(pace: f32);
    }
}

fn main() {}
