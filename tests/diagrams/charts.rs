//! Machines that are only drawn.

#![allow(dead_code)]

use std::time::Duration;

use statechart_runtime::state_machine;

pub struct Body {
    hp: i32,
    vx: f32,
    vy: f32,
    on_ground: bool,
}

state_machine! {
    /// Nesting, regions, history, finals and an edge with two targets.
    pub machine Hero(body: &mut Body) {
        update(dt: Duration);
        events { Jump, Fire, Hit, Bounce }

        state Alive {
            initial Idle;
            deep history Resume => Ground;
            state Ground {
                state Idle { when body.vx != 0.0 => Walk; }
                state Walk {
                    when body.vx == 0.0 => Idle;
                    when !body.on_ground => Falling;
                }
                on Jump => Air;
                on Bounce => (Rising, Spent);
            }
            parallel Air {
                state Motion { state Rising { when body.vy < 0.0 => Falling; } final Falling; }
                state Weapon { state Ready { on Fire => Spent; } final Spent; }
                done => Ground;
            }
            every 1s { body.hp += 1; }
            on Hit => Stunned;
            when body.hp <= 0 => Dead;
        }
        state Stunned { defer Fire; after 1.5s => Resume; }
        final Dead;
    }
}

#[derive(Clone, Copy)]
pub enum Key {
    Enter,
    Escape,
    Home,
    Close,
    Function(u8),
    Letter(char),
}

state_machine! {
    /// The stack, `back`, loops and rules of the root.
    pub machine Game(lives: &mut u32) {
        events: Key;

        on Key::Close => Quit;
        on Key::Home => clear_to Title;
        on Key::Function(12) { *lives = 99; }

        state Title {
            on Key::Enter => Playing;
            on Key::Function(1) => Help;
        }
        state Help { on _ => back; }
        state Playing {
            state Explore { on Key::Enter => Fight(3); }
            state Fight(foes: u8) {
                on Key::Letter('a' | 'b') if *foes > 1 => Fight(*foes - 1);
                on Key::Letter('f') => Playing;
                when *lives == 0 => Title;
            }
            on Key::Letter('e') => Explore;
            on Key::Letter('r') => reenter Playing;
            on Key::Escape => push Paused;
        }
        #[overlay]
        state Paused {
            on Key::Escape => pop;
            on Key::Letter('q') => clear_to Title;
        }
        final Quit;
    }
}

state_machine! {
    /// A `goto!` in every kind of place.
    pub machine Jumps(n: &mut u32, door: Option<u8>) {
        update(dt: Duration);
        events { Knock(u8) }

        state Start { execute { goto!(Branches) } }
        state Branches {
            execute {
                if *n == 1 {
                    goto!(Arms)
                } else if let Some(3) = door {
                    for _ in 0..2 {
                        if *n > 9 { goto!(Script) }
                    }
                } else {
                    let Some(_) = door else { goto!(Branches) };
                    while *n > 5 {
                        *n -= 2;
                        if *n == 4 { continue }
                        goto!(Arms)
                    }
                    goto!(Start)
                }
            }
        }
        state Arms {
            on Knock(times) if times > 0 {
                match door {
                    Some(code) if code == times => goto!(Script),
                    None => goto!(Start),
                    Some(_) => {}
                }
            }
            #[label = "gives up"]
            after 3 frames { goto!(Start) }
        }
        state Script {
            run {
                wait!(2s);
                if *n % 2 == 1 { goto!(Start) }
                race!({ wait!(1s); }, { if door.is_none() { goto!(Branches) } wait!(3 frames); });
                goto!(Arms);
            }
        }
    }
}

state_machine! {
    /// Parents inside a region, which Mermaid 11 cannot draw with `--`.
    pub machine Deep {
        parallel Alive {
            state Motion { state Ground { state Idle; } }
            state Weapon { state Ready; }
        }
    }
}
