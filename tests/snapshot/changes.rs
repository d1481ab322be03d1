//! Saves of one version of a machine, opened by a later one.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::formats::Format;

type Log = Vec<String>;

state_machine! {
    #[snapshot]
    machine Old(log: &mut Log) {
        update(dt: Duration);
        events { Go, Coin(u8), Say { text: String } }
        state Home { history Last; state Bed { on Go => Desk; } state Desk; on Go => Shop; }
        state Shop {
            let stock: u8 = 4;
            let price: u8 = 9;
            after 1000ms { log.push("welcome".into()); }
            every 9 frames { log.push("gone".into()); }
            defer Coin(_) | Say { .. };
            on Go => Last;
        }
    }
}

state_machine! {
    #[snapshot]
    #[serde(alias = "Old")]
    machine Later(log: &mut Log) {
        update(dt: Duration);
        events { Say { #[serde(default)] loud: bool, text: String }, #[serde(alias = "Coin")] Pay(u8), Go }
        #[serde(default)]
        let visits: u8 = 1;
        on Pay(amount) { log.push(format!("paid {amount} on visit {visits}")); }
        on Say { loud, text } { log.push(format!("{text} {loud}")); }
        state Town {
            #[serde(alias = "Shop")]
            state Store {
                #[serde(alias = "price")]
                let cost: u8 = 0;
                let sale: Option<u8> = Some(1);
                let stock: u8 = 0;
                run { log.push(format!("{stock} at {cost}, {sale:?}")); }
                after 3s { log.push("closing".into()); }
                after 1s { log.push("welcome".into()); }
                every 2 frames { log.push("new".into()); }
                defer Pay(_) | Say { .. };
                on Go => Latest;
            }
        }
        state Home {
            #[serde(alias = "Last")]
            deep history Latest;
            state Bed { on Go => Desk; }
            state Desk { state Writing; }
            on Go => Store;
        }
    }
}

fn in_shop() -> Old {
    let (mut old, log) = (Old::unstarted(), &mut Log::new());
    for event in [
        OldEvent::Go,
        OldEvent::Go,
        OldEvent::Coin(7),
        OldEvent::Say { text: "hi".into() },
    ] {
        let _ = old.send(log, event);
    }
    old.update(log, Duration::from_secs(2));
    assert_eq!(log, &["welcome"]);
    old
}

#[test]
fn things_are_added_reordered_and_renamed_in_every_format() {
    for format in Format::ALL {
        let (mut new, log) = (format.reload::<Later>(&in_shop()).unwrap(), &mut Log::new());
        assert_eq!(
            Vec::from_iter(new.active()),
            [LaterState::Town, LaterState::Store]
        );
        for _ in 0..2 {
            new.update(log, Duration::from_secs(1));
        }
        let _ = new.send(log, LaterEvent::Go);
        assert_eq!(
            log,
            &[
                "4 at 9, Some(1)",
                "closing",
                "new",
                "paid 7 on visit 0",
                "hi false"
            ]
        );
        assert_eq!(new.state(), LaterState::Writing);
    }
}

state_machine! {
    #[snapshot]
    #[serde(alias = "Old")]
    machine Bare() {
        new(_level: u8);
        state Shop;
    }
}

#[test]
fn what_is_no_longer_stored_is_dropped_unless_it_is_an_event() {
    let (mut old, log) = (Old::unstarted(), &mut Log::new());
    let error = Format::Json.reload::<Bare>(&old).unwrap_err();
    assert!(error.contains("needs the arguments of `new`"), "{error}");
    for _ in 0..2 {
        let _ = old.send(log, OldEvent::Go);
    }
    for format in [Format::Json, Format::Ron] {
        assert_eq!(
            format.reload::<Bare>(&old).unwrap().state(),
            BareState::Shop
        );
        let error = format.reload::<Bare>(&in_shop()).unwrap_err();
        assert!(error.contains("too many deferred events"), "{error}");
    }
    // It cannot pass over data whose type it does not know.
    assert!(Format::Postcard.reload::<Bare>(&old).is_err());
}
