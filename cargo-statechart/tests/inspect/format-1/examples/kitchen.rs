//! The program that wrote `kitchen.jsonl`, which has every kind of step. Neither file is ever edited.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use statechart_runtime::state_machine;
use statechart_runtime::trace::Traced;

#[derive(Clone, Debug, PartialEq)]
enum Order { Start, Close, Open, Menu, Back, Reset, Stir(u32), Beep, Later, Fail, Crash, Off, Note(String) }

state_machine! {
    machine Whisk {
        events: Order;
        state Slow { on Order::Stir(speed) if speed > 5 => Fast; }
        state Fast { after 2 frames => Whipped; }
        final Whipped;
    }
}

state_machine! {
    machine Oven(heat: &mut u32) {
        update(dt: Duration);
        events: Order;
        error: String;
        stack 2;
        on_fault(_fault) {}
        on Order::Reset => clear_to Working;
        on Order::Off => Unplugged;
        on Order::Crash { panic!("the fuse blew"); }
        on Order::Fail { Err("no \"gas\"".to_owned())?; }
        on_error _ {}

        parallel Working {
            on Order::Menu => push Settings;
            state Heater {
                history Before;
                #[label = "Au repos é"]
                state Idle {
                    on Order::Start => Cooking;
                    defer Order::Later for 2 frames;
                }
                state Cooking {
                    run {
                        wait!(20ms);
                        wait!(until *heat > 2);
                    }
                    every 10ms { *heat += 1; }
                    when *heat > 100
                        && *heat < 900
                        => Idle;
                    on Order::Open { raise!(Order::Beep); goto!(Idle) }
                }
            }
            state Lamp {
                when *heat > 1 => Lit;
                state Dark { on Order::Start => Lit; defer Order::Close; }
                state Lit { on Order::Close {} }
            }
            state Bowl {
                state Mixing { machine whisk: Whisk { events; } done => Mixed; }
                state Mixed;
            }
        }
        state Settings { on Order::Back => pop; on Order::Menu => push Settings; }
        final Unplugged;
    }
}

state_machine! {
    #[derive(Clone)]
    machine Timer { state Ticking { after 1 frame => Rung; } final Rung; }
}

fn main() {
    let heat = &mut 0;
    let mut oven = Oven::new(heat).unwrap();
    oven.set_name("left \"oven\" é");
    use Order::*;
    let note = Note("two\nlines <b>".into());
    let script = [
        vec![Later, Close, Stir(1), note], vec![], vec![], vec![], vec![Start, Stir(9)], vec![], vec![], vec![],
        vec![], vec![Menu, Menu, Back, Fail, Open], vec![Menu, Reset],
    ];
    for orders in script {
        for order in orders {
            let _ = oven.send(heat, order);
        }
        oven.update(heat, Duration::from_millis(10)).unwrap();
    }
    let timer = Timer::new();
    timer.clone().update();
    catch_unwind(AssertUnwindSafe(|| oven.send(heat, Crash))).unwrap_err();
    let _ = oven.send(heat, Off);
    let _ = oven.send(heat, Start);
}
