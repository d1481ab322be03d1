//! Names that a macro might have wanted for itself, and unusual ones.

#[allow(unused_imports, clippy::wildcard_imports)]
use crate::shadows::*;

::engine::state_machine! {
    /// Named like the library's own things.
    pub machine Plain(state: &mut u32, event: u32, machine: u32) {
        update(call: u32, visit: u32);
        events { State(u32), Error, None, Data { core: u32 }, Event, Some }
        let frame: u32 = 0;
        let data: u32 = 1;

        state State {
            let elapsed: u32 = 2;
            execute { *frame += frame!() + call + visit; }
            on State(table) => Error(table + event + machine + *data + *elapsed + *frame);
        }
        state Error(go: u32) { enter { *state = *go; } on Error => None; }
        state None { on None => Data; }
        state Data { let run: u32 = 3; on Data { core } => Err { *state += core + *run; } }
        state Err { on Event => Id; }
        state Id { on Some => Vacant; }
        state Vacant { let cell: u32 = 4; always if *cell > 0 => Plain; }
        final Plain;
    }
}

::engine::state_machine! {
    /// With raw and non-ASCII identifiers.
    #[allow(non_camel_case_types)]
    pub machine 掃除機(r#type: &mut u32) {
        events { r#match(u32), 開始 }
        view r#loop(画面: &mut u32);

        state r#fn { on 開始 => Größe(1); }
        state Größe(r#in: u32) {
            let 合計: u32 = *r#in;
            r#loop { *画面 = *合計; }
            on r#match(r#ref) => 終了 { *r#type = r#ref + take!(r#in) + *合計; }
        }
        state 終了 { when in_state!(終了) => r#fn; }
    }
}

#[cfg(test)]
mod tests {
    use super::{掃除機, 掃除機Event, 掃除機State, Plain, PlainEvent, PlainState};
    use ::core::{assert, assert_eq};

    #[test]
    fn the_names_of_the_librarys_own_things_are_free() {
        let mut state = 0;
        let mut plain = Plain::new(&mut state, 0, 0);
        assert!(plain.update(&mut state, 0, 0, 10, 20).is_running());
        let events = [
            PlainEvent::State(100),
            PlainEvent::Error,
            PlainEvent::None,
            PlainEvent::Data { core: 1000 },
            PlainEvent::Event,
            PlainEvent::Some,
        ];
        for event in events {
            assert!(plain.send(&mut state, 200, 300, event).is_handled());
        }
        assert_eq!((plain.state(), state), (PlainState::Plain, 1637));
    }

    #[test]
    fn raw_and_non_ascii_identifiers_work() {
        let (mut value, mut screen) = (0, 0);
        let mut cleaner = 掃除機::new(&mut value);
        assert_eq!(cleaner.state().name(), "fn");
        assert!(cleaner.send(&mut value, 掃除機Event::開始).is_handled());
        cleaner.r#loop(&mut screen);
        assert!(cleaner
            .send(&mut value, 掃除機Event::r#match(5))
            .is_handled());
        assert_eq!(
            ("終了".parse::<掃除機State>().unwrap(), value, screen),
            (cleaner.state(), 7, 1)
        );
    }
}
