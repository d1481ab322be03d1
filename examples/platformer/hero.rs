//! The character's rules. Motion and weapon are regions, so each changes apart from the other.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::body::Body;

pub const RUN_SPEED: f32 = 8.0;
pub const CRAWL_SPEED: f32 = 2.0;
pub const DODGE_SPEED: f32 = 16.0;
const KNOCKBACK_SPEED: f32 = 3.0;
const MAGAZINE: u32 = 3;

state_machine! {
    /// A platformer's character. `stick` runs from -1 (left) to 1 (right).
    pub machine Hero(body: &mut Body) {
        update(stick: f32, dt: Duration);
        events { Jump, Crouch, Dodge, Fire, Hit }

        parallel Alive {
            state Motion {
                /// The player steers, and can be hurt.
                state InControl {
                    execute { body.steer(stick, RUN_SPEED); }
                    on Hit => Stunned { body.health -= 1; }

                    state Ground {
                        deep history Stance;
                        on Jump => Rising;
                        on Dodge => Dodging;
                        when !body.grounded => Coyote;

                        state Upright {
                            on Crouch => Crouching;
                            state Idle { when stick != 0.0 => Running; }
                            state Running { when stick == 0.0 => Idle; }
                        }
                        state Crouching {
                            // Runs after the `execute` of `InControl`, and so overrides it.
                            execute { body.steer(stick, CRAWL_SPEED); }
                            on Crouch => Upright;
                        }
                    }
                    state Air {
                        when body.grounded => Ground;

                        /// A jump pressed just before landing is kept for the landing.
                        state Falling { defer Jump for 120ms; }
                        /// Just past a ledge, a jump still counts.
                        state Coyote {
                            on Jump => Rising;
                            after 100ms => Falling;
                        }
                        state Rising {
                            enter { body.jump(); }
                            when body.vy <= 0.0 => Falling;
                        }
                    }
                }
                /// Outside `InControl`, so neither the stick nor a hit reaches it.
                state Dodging {
                    enter { body.vx = body.facing * DODGE_SPEED; }
                    defer Jump | Fire;
                    after 240ms {
                        if body.grounded {
                            goto!(Stance)
                        } else {
                            goto!(Falling)
                        }
                    }
                }
                /// Lasts until the hero is back on the ground, in the stance last held there.
                state Stunned {
                    enter { body.vx = -body.facing * KNOCKBACK_SPEED; }
                    after 400ms if body.grounded => Stance;
                }
            }
            state Weapon {
                let rounds: u32 = MAGAZINE;

                state Ready {
                    on Fire if in_state!(InControl) => Recoil {
                        *rounds -= 1;
                        body.shots += 1;
                    }
                }
                state Recoil {
                    always if *rounds == 0 => Reloading;
                    after 200ms => Ready;
                }
                state Reloading { after 1s => Ready { *rounds = MAGAZINE; } }
            }
            always if body.health == 0 || body.is_lost() => Dead;
        }
        final Dead;
    }
}
