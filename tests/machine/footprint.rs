//! A machine is as small as what it uses, and allocates nothing.

use crate::support::*;

state_machine! {
    machine Flat(count: &mut u32) {
        events { Go(u64), Echo }
        state A { enter { *count += 1; } on Go(n) if n > 0 => B { raise!(Echo); } }
        state B { execute { goto!(C) } exit { *count += 1; } on Echo {} }
        state C { always if *count > 9 => End; when true => A; }
        final End;
    }
}

state_machine! {
    machine Nested { events { Go } state A { state A1 { on Go => A2; } state A2; } }
}

state_machine! {
    machine Either { state A { let a: [u8; 100] = [0; 100]; when a[0] == 0 => B; } state B { let b: [u8; 100] = [0; 100]; when b[0] == 0 => A; } }
}

#[test]
#[cfg_attr(feature = "trace", ignore = "`trace` enlarges a machine")]
fn a_machine_without_data_is_one_byte() {
    assert_eq!((size_of::<Flat>(), size_of::<FlatState>()), (1, 1));
    assert_eq!(size_of::<Nested>(), 1);
}

#[test]
#[cfg_attr(feature = "trace", ignore = "`trace` enlarges a machine")]
fn states_that_exclude_each_other_share_their_storage() {
    assert!(size_of::<Either>() <= 102);
}

state_machine! {
    machine Everything(count: &mut u32) {
        update(dt: Duration);
        events { Ping, Later }
        view draw(seen: &mut u32);
        parallel Game {
            deep history Resume;
            after 50ms => Break;
            state Left {
                done => push Menu(3);
                state Work { defer Later; run { wait!(20ms); raise!(Ping); } on Ping => Worked; }
                final Worked { on Later { *count += 1; } }
            }
            state Right { every 10ms { raise!(Later); } draw { *seen += 1; } }
        }
        state Break { after 1 frame => Resume; }
        #[overlay]
        state Menu(frames: u32) { after (*frames) frames => pop; }
    }
}

#[test]
fn nothing_is_allocated() {
    let (mut count, mut seen) = (0, 0);
    let made = allocations(|| {
        let mut flat = Flat::new(&mut count);
        while flat.update(&mut count).is_running() {
            flat.send(&mut count, FlatEvent::Go(1));
        }
        let mut crowd = [const { Everything::unstarted() }; 3];
        for _ in 0..40 {
            Everything::update_each(&mut crowd, |_, machine| {
                machine.update(&mut count, ms(10));
                machine.draw(&mut seen);
            });
        }
        crowd[0].stop(&mut count);
    });
    assert_eq!(made, 0);
    assert!(count > 10 && seen > 0);

    assert_eq!(
        allocations(|| drop(std::hint::black_box(Box::new(0u32)))),
        1
    );
}
