//! One villager, and the machine that runs its day.

use fastrand::Rng;
use statechart_runtime::state_machine;

#[derive(PartialEq)]
pub struct Villager {
    /// Its own, so that no villager depends on the order of updates.
    rng: Rng,
    /// Steps from home.
    distance: i16,
    /// Steps from home to the trees that it is making for.
    trees: i16,
    energy: i16,
    wood: i16,
    /// Frames left of a pastime.
    patience: i16,
}

impl Villager {
    pub fn new(mut rng: Rng) -> Self {
        Self {
            distance: rng.i16(0..40),
            trees: 0,
            energy: rng.i16(0..100),
            wood: rng.i16(0..30),
            patience: 0,
            rng,
        }
    }

    fn linger(&mut self) {
        self.patience = self.rng.i16(10..60);
    }
}

state_machine! {
    /// Fetches wood, and rests when tired.
    pub machine Routine(villager: &mut Villager) {
        state Idle {
            enter { villager.linger(); }
            execute { villager.patience -= 1; }
            when villager.patience == 0 => WalkOut;
        }
        state WalkOut {
            enter { villager.trees = villager.rng.i16(20..60); }
            execute { villager.distance += 1; }
            when villager.distance >= villager.trees => Chop;
        }
        state Chop {
            execute {
                villager.wood += 1;
                villager.energy -= 2;
            }
            when villager.wood >= 40 => WalkHome;
        }
        state WalkHome {
            execute { villager.distance -= 1; }
            when villager.distance <= 0 => Stack;
        }
        state Stack {
            execute { villager.wood -= 1; }
            when villager.wood <= 0 => Eat;
        }
        state Eat {
            enter { villager.linger(); }
            execute {
                villager.patience -= 1;
                villager.energy += 1;
            }
            when villager.patience == 0 => Chat;
        }
        state Chat {
            enter { villager.linger(); }
            execute { villager.patience -= 1; }
            when villager.patience == 0 && villager.energy < 80 => Sleep;
            when villager.patience == 0 => Idle;
        }
        state Sleep {
            execute { villager.energy += 1; }
            when villager.energy >= 100 => Idle;
        }
    }
}
