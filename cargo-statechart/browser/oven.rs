//! Regions, an inner machine and ways to crash, for the inspector's browser tests.

use std::{io, thread};

use machines::state_machine;
use machines::trace::Traced;

#[derive(Clone, Copy, Debug)]
enum Order {
    Start,
    Stir(u32),
    Burn,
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
                state On;
            }
            state Bowl { machine whisk: Whisk { events; } }
        }
    }
}

state_machine! { machine Button { state Released; } }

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
