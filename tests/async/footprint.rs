//! An async machine allocates nothing, and needs no executor.

use crate::support::*;

state_machine! {
    async machine Everything(count: &mut u32) {
        update(dt: Duration);
        events { Ping, Later }
        state Loading { async { *count += later(1).await; } defer Later; done => Game; after 1s => End; }
        parallel Game {
            deep history Resume;
            enter { *count += later(10).await; }
            after 50ms => Break;
            state Left {
                done => push Menu;
                state Work { defer Later; run { wait!(20ms); raise!(Ping); } on Ping => Worked; }
                final Worked { on Later { *count += later(100).await; } }
            }
            state Right { every 10ms { later(()).await; } await pending::<()>() {} }
        }
        state Break { await later(()) { if *count > 1000 && *count % 100 > 20 { goto!(End) } goto!(Resume) } }
        state Menu { async { *count += later(1000).await; goto!(pop) } }
        final End;
    }
}

#[test]
fn nothing_is_allocated() {
    let mut count = 0;
    let mut clock = Leaping::default();
    let made = allocations(|| {
        let mut m = finish(Everything::new(&mut count));
        finish(m.send(&mut count, EverythingEvent::Later));
        finish(m.update(&mut count, ms(1)));
        finish(m.drive(
            &mut count,
            &mut clock,
            &mut at_once([EverythingEvent::Ping]),
        ));
    });
    assert_eq!(made, 0);
    assert_eq!(count, 2121);

    assert_eq!(
        allocations(|| drop(std::hint::black_box(Box::new(0u32)))),
        1
    );
}

#[test]
fn futures_that_never_wait_together_share_their_storage() {
    async fn large() {
        let buffer = [0u8; 10_000];
        later(()).await;
        std::hint::black_box(&buffer);
    }
    state_machine! {
        async machine M {
            state A { async { large().await; } done => B; }
            state B { await large() => C; }
            state C { enter { large().await; } execute { large().await; } }
        }
    }
    let size = size_of_val(&M::unstarted().drive());
    assert!((10_000..11_000).contains(&size), "{size}");
}
