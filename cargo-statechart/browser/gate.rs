//! A machine that takes its events from the terminal, for the inspector's browser tests.

use std::io;

use machines::state_machine;
use machines::trace::Traced;

state_machine! {
    machine Gate(coins: &mut u32) {
        #[derive(Debug)]
        events { Coin, Push, Pause, Say(String), Break }
        on Break { panic!("the gate is broken"); }

        state Working {
            on Pause => push Paused;
            on Push if *coins > 9 => Open;

            #[label = "<img src=x onerror=alert(1)>"]
            state Locked {
                on Coin { *coins += 1; }
                #[label = "</text><script>alert(2)</script>"]
                on Push if *coins > 0 => Open;
                on Say(words) { println!("{words}"); }
            }
            state Open {
                when *coins == 0 => Locked;
                run {
                    wait!(until *coins > 5);
                }
            }
        }
        state Paused { on Pause => pop; }
    }
}

fn main() -> io::Result<()> {
    let mut coins = 0;
    let mut gate = Gate::new(&mut coins);
    let mut spare = Gate::new(&mut coins);
    spare.set_name("<b>spare</b>");
    for line in io::stdin().lines() {
        let event = match line?.as_str() {
            "coin" => GateEvent::Coin,
            "push" => GateEvent::Push,
            "pause" => GateEvent::Pause,
            "break" => GateEvent::Break,
            words => GateEvent::Say(words.to_owned()),
        };
        gate.send(&mut coins, event);
        gate.update(&mut coins);
    }
    Ok(())
}
