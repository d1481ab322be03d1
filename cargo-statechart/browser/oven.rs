//! Regions, an inner machine and ways to crash, for the inspector's browser tests.

use std::{io, thread};

use machines::state_machine;
use machines::trace::Traced;

#[derive(Clone, Copy, Debug)]
enum Order {
    Start,
    Stir(u32),
    Burn,
    Back,
}

state_machine! {
    machine Whisk {
        events: Order;
        state Slow {
            on Order::Stir(speed)
                if speed > 5 // Slower would only splash.
                    && speed < 9 => Fast;
        }
        state Fast;
    }
}

state_machine! {
    machine Oven {
        events: Order;
        parallel Working {
            state Heater {
                state Idle { on Order::Start => Cooking; }
                state Cooking { on Order::Burn => Burning; }
                state Burning { enter { measure(&[]); } }
            }
            state Lamp {
                state Dark { on Order::Start => On; }
                state On { on Order::Burn => Dark; }
            }
            state Bowl { machine whisk: Whisk { events; } }
        }
    }
}

state_machine! { machine Button { state Released; } }

state_machine! {
    machine Mixer { events: Order; state Ready { on Order::Stir(_) {} } }
}

state_machine! {
    machine Pair {
        events: Order;
        parallel Both {
            state Left { machine whisk: Whisk { events; } }
            state Right { machine mixer: Mixer { events; } }
        }
    }
}

state_machine! {
    machine Pantry {
        events: Order;
        error: &'static str;
        stack 2;
        on_fault(_) {}
        state Shelf {
            machine whisk: Whisk { events; }
            on Order::Start => push Shelf;
            on Order::Back => pop;
            on Order::Burn if Err("no match")? => pop;
            resume { Err::<(), _>("no light")?; }
            run {
                wait!(1 frame);
                wait!(until false);
            }
        }
    }
}

state_machine! {
    machine Toaster {
        events: Order;
        parallel Toasting {
            state Lever {
                state Down { on Order::Start if false => Up; on Order::Back => Up; }
                final Up;
            }
            state Coil {
                state Cold { on Order::Start => Hot; }
                state Hot { on Order::Back => Cooled; }
                final Cooled;
            }
            done => Off;
        }
        final Off;
    }
}

fn visit_pantry() -> Result<(), &'static str> {
    let mut pantry = Pantry::new()?;
    pantry.update()?;
    pantry.update()?;
    pantry.send(Order::Start)?;
    pantry.update()?;
    pantry.send(Order::Stir(6))?;
    pantry.send(Order::Start)?;
    pantry.send(Order::Burn).ok();
    pantry.send(Order::Back).map(drop)
}

fn measure(probes: &[u32]) -> u32 {
    *probes.first().expect("no probe")
}

fn main() -> io::Result<()> {
    Button::new();
    let mut oven = Oven::new();
    oven.set_name("the oven beside the window of the kitchen, left");
    for line in io::stdin().lines() {
        let order = match line?.as_str() {
            "start" => Order::Start,
            "burn" => Order::Burn,
            "pantry" => {
                visit_pantry().ok();
                continue;
            }
            "pair" => {
                Pair::new().send(Order::Stir(1));
                continue;
            }
            "toaster" => {
                let mut toaster = Toaster::new();
                toaster.send(Order::Start);
                toaster.send(Order::Back);
                continue;
            }
            "thread" => {
                let worker = thread::Builder::new().name("worker".into());
                drop(worker.spawn(|| measure(&[]))?.join());
                continue;
            }
            speed => Order::Stir(speed.parse().map_err(io::Error::other)?),
        };
        oven.send(order);
    }
    Ok(())
}
