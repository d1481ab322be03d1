//! One error for each slip, with the nearest name, and the machine is still usable.

use statechart_runtime::state_machine;

state_machine! {
    machine Door(count: &mut u32) {
        events { Open, Close, Knock(u32) }
        view draw(screen: &mut String);
        initial Shutt;
        state Shut {
            let tries: u32 = 0;
            on Opn => Ajar;
            on Knok(times) { *count += times; }
            on close => Ajar;
            when *count > 1 => Cellar;
            when *count > 2 => Wide(take!(trie));
            drew { screen.push('|'); }
            paint {}
            entre { *count += 1; }
        }
        state Ajar {
            execute {
                for _ in 0..3 {
                    if in_state!(ajar) {
                        raise!(Clos);
                        assert!(match *count { 0 => goto!(Wid(1)), _ => true });
                    }
                }
            }
            on Slam => bak;
            on DoorEvent::Clse => Shut;
            on Open => Wide(take!(nothing));
        }
        state Wide(angle: u32);
    }
}

fn main() {
    let mut door = Door::new(&mut 0);
    let _ = door.send(&mut 0, DoorEvent::Knock(1));
    door.draw(&mut String::new());
    assert!(door.is_in(DoorState::Shut));
}
