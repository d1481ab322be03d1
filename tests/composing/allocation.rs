//! An inner machine allocates nothing.

use crate::support::*;

struct Tick;

state_machine! {
    #[derive(Clone)]
    machine Blink(count: &mut u32) {
        update(dt: Duration);
        events: Tick;
        state On { on _ => Off { *count += 1; } }
        state Off { after 10ms => End; }
        final End;
    }
}

state_machine! {
    #[derive(Clone)]
    machine Lamp(count: &mut u32) {
        update(dt: Duration);
        events: Tick;
        state Blinking { machine blink: Blink(count) { update(dt); events; } done => Blinking; }
    }
}

#[test]
fn starting_running_cloning_and_stopping_allocate_nothing() {
    let mut count = 0;
    let made = allocations(|| {
        let mut lamp = Lamp::new(&mut count);
        for _ in 0..5 {
            lamp.send(&mut count, Tick);
            lamp.update(&mut count, ms(5));
            lamp.update(&mut count, ms(5));
            lamp.clone().stop(&mut count);
        }
    });
    assert_eq!((made, count), (0, 5));
}
