//! Saving an async machine between two calls.

use crate::support::*;

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    async machine M {
        update(dt: Duration);
        #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        events { Say(u8) }
        state Loading {
            async { work("load", 40).await; }
            defer Say(_);
            done { at("done"); }
            after 100ms => Ready { at("ready"); }
        }
        state Ready { on Say(number) => End { at(number); } }
        final End;
    }
}

/// The log of a machine that is saved after some time, in a format with names and in one without.
fn saved_after(milliseconds: u64) -> [String; 2] {
    let copies: [fn(&M) -> M; 2] = [
        |m| serde_json::from_str(&serde_json::to_string(m).unwrap()).unwrap(),
        |m| postcard::from_bytes(&postcard::to_allocvec(m).unwrap()).unwrap(),
    ];
    copies.map(|copy| {
        paused(async {
            let mut m = M::unstarted();
            cut_after(
                milliseconds,
                m.drive(&mut TokioClock::new(), &mut timed([(5, MEvent::Say(7))])),
            )
            .await;
            let mut loaded = copy(&m);
            assert_eq!(loaded, m);
            loaded.drive(&mut TokioClock::new(), &mut timed([])).await;
        });
        logged()
    })
}

#[test]
fn a_block_that_was_under_way_starts_again() {
    assert_eq!(
        saved_after(30),
        ["0:load( 30:load! 30:load( 70:) 70:done 100:ready 100:7"; 2]
    );
}

#[test]
fn a_block_that_has_ended_does_not() {
    assert_eq!(saved_after(50), ["0:load( 40:) 40:done 100:ready 100:7"; 2]);
}

#[test]
fn the_save_of_a_plain_machine_opens_once_it_is_async() {
    mod before {
        statechart_runtime::state_machine! {
            #[snapshot]
            pub machine M {
                update(dt: std::time::Duration);
                state Loading { after 100ms => End; }
                final End;
            }
        }
    }
    let mut old = before::M::new();
    old.update(ms(30));
    let mut m: M = serde_json::from_str(&serde_json::to_string(&old).unwrap()).unwrap();
    paused(async {
        m.drive(&mut TokioClock::new(), &mut timed([(0, MEvent::Say(7))]))
            .await
    });
    assert_eq!(logged(), "0:load( 40:) 40:done 70:ready 70:7");
}

#[test]
fn the_event_that_a_full_queue_holds_back_is_saved() {
    state_machine! {
        #[snapshot]
        async machine Full {
            update(dt: Duration);
            #[derive(serde::Serialize, serde::Deserialize)]
            events { Say(u8) }
            queue 1;
            state Down { defer Say(_); after 10ms => Up; }
            state Up { on Say(number) { at(number); } }
        }
    }
    paused(async {
        let mut m = Full::unstarted();
        let mut events = at_once([1, 2, 3].map(FullEvent::Say));
        cut_after(4, m.drive(&mut TokioClock::new(), &mut events)).await;
        let mut loaded: Full = serde_json::from_str(&serde_json::to_string(&m).unwrap()).unwrap();
        loaded.drive(&mut TokioClock::new(), &mut events).await
    });
    assert_eq!(logged(), "10:1 10:2 10:3");
}
