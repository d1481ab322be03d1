//! Every construct, in a machine without regions, in one with them and in a sequence.

#[allow(unused_imports, clippy::wildcard_imports)]
use crate::shadows::*;
use ::core::{option, result, time};

/// What the machines act on.
#[derive(Debug)]
pub struct World<'a> {
    /// Each block adds to it.
    pub total: &'a mut u32,
}

/// Something that can fail.
pub trait Sensor {
    /// # Errors
    /// When it is broken.
    fn read(&mut self) -> result::Result<u32, u8>;
}

impl Sensor for u32 {
    fn read(&mut self) -> result::Result<u32, u8> {
        if *self == 0 {
            result::Result::Err(1)
        } else {
            result::Result::Ok(*self)
        }
    }
}

/// Not `Clone`.
#[derive(Debug)]
pub struct Token(pub u32);

::engine::state_machine! {
    /// Without regions.
    #[states(repr(u8))]
    pub machine Flat<S, const N: usize>(world: &mut World<'_>, sensor: &mut S, spare: &mut impl Sensor, any: &mut dyn Sensor, step: u32)
    where
        S: Sensor + 'static,
    {
        new(level: u32);
        update(pressed: &bool, dt: time::Duration);
        events { Give(Token), Point { x: u32, y: u32 }, Help, Menu, Quit }
        error: u8;
        view draw(screen: &mut u32);
        stack 3;
        queue 4;
        on_transition(from, to) { *world.total += u32_of(from == to); }
        on_fault(fault) { *world.total += u32_of(fault == ::engine::Fault::StackEmpty); }

        /// How hard it is.
        pub let level: u32 = level;
        initial Idle;
        exit { *world.total += *level; }
        draw { *screen += 1; }
        when *pressed => Done;

        #[label = "at rest"]
        state Idle {
            enter {
                if N == 0 { return; }
                *world.total += sensor.read()? + spare.read()? + any.read()? + step;
            }
            execute { if frame!() > 100 && elapsed!().is_zero() { goto!(Holding(Token(0))) } }
            pause { *world.total += 1; }
            resume { *world.total += 1; }
            on Give(token) if token.0 > 0 => Holding(token);
            on Point { x, y } { *world.total += x + y; raise!(Help); }
            on Help => Helping;
            on Menu => push Menu;
            on Quit => Done;
            after 1s { *world.total += 1; }
            after (*level) frames { *world.total += 1; }
            after 2s if sensor.read()? > 9 => Idle;
            every 500ms { *world.total += 1; }
            every 10 frames if *pressed { *world.total += 1; }
        }
        state Holding(token: Token) {
            let seen: u32 = token.0;
            run {
                let bonus: u32 = sensor.read()?;
                finally!({ *world.total += u32_of(cancelled!()); });
                for _ in 0..2 { wait!(1 frame); }
                race!({ wait!(1s); }, { wait!(until *pressed); goto!(Idle); });
                *seen += bonus;
            }
            defer Help;
            done => Passing(take!(token)) { *world.total += *seen; }
        }
        state Passing(token: Token) { always if token.0 > 0 => Idle; }
        state Helping { on Help if previous!().is_some() => back; }
        #[overlay]
        state Menu { draw { *screen += 10; } on Menu => pop; on Quit => clear_to Idle; }
        final Done { pub let score: u32 = 7; }
    }
}

::engine::state_machine! {
    /// With regions.
    #[derive(::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq)]
    pub machine Nested(total: &mut u32) {
        #[derive(::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::fmt::Debug)]
        events { Jump, Fire(u32), Hit, Reset }

        state Alive {
            history Shallow;
            deep history Deep => Ground;
            state Ground { on Jump => (Rising(2), Ready); on Fire(_) => Shallow; }
            state Crouching { on Jump => back; }
            on Hit => Stunned;
            on Reset => Crouching;
        }
        parallel Air {
            state Motion {
                initial Rising(1);
                state Rising(speed: u32) {
                    execute { *speed -= 1; }
                    when *speed == 0 => Falling;
                    on Fire(n) { *total += n; }
                }
                final Falling;
            }
            state Weapon {
                state Ready { on Fire(n) => Spent { *total += n; } }
                final Spent { enter { *total += u32_of(in_state!(Rising)); } }
                always if *total > 1000 => Spent;
            }
            on Reset => reenter Ready;
            done => Alive;
        }
        state Stunned { defer Jump; after 2 frames => Deep; }
    }
}

/// A byte of input.
#[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy)]
pub enum Key {
    /// Goes on.
    Enter,
    /// Is counted.
    Digit(u8),
}
use Key::Enter;

::engine::state_machine! {
    /// With an existing type of event.
    pub machine Keys(count: &mut u8) {
        events: Key;
        state Typing { on Enter => Sent; on Key::Digit(digit @ 1..=9) { *count += digit; } }
        state Sent;
    }
}

::engine::state_machine! {
    /// With borrowed events.
    pub machine Reader<'w>(world: &mut World<'w>) {
        events<'a> { Data(&'a [u32]), End }
        state Reading { on Data([first, ..]) { *world.total += *first; } on End => Closed; }
        final Closed;
    }
}

fn u32_of(flag: bool) -> u32 {
    ::core::convert::From::from(flag)
}

/// Every kind of wait.
#[must_use]
pub fn dance(gift: Token) -> impl ::engine::Sequence<u32> {
    ::engine::sequence!(#[carry_time] move(gift) |total: &mut u32, dt: time::Duration| {
        finally!({ *total += u32_of(cancelled!()); });
        step!(|f| f == 2);
        let start = *total + u32_of(dt.is_zero());
        over!(0.5s, |t| *total = start + u32_of(t > 0.5));
        for turn in 0..2 {
            all!({ wait!(1 frame); }, { wait!(10ms); });
            race!({ wait!(until *total > turn); }, { wait!(2s); return; });
        }
        if let option::Option::Some(frames) = gift.0.checked_sub(1) {
            wait!(frames frames);
        }
        run!(::engine::sequence!(|total: &mut u32| { *total += 100; }));
    })
}

#[cfg(test)]
mod tests {
    use super::{
        dance, Flat, FlatEvent, FlatState, Key, Keys, KeysState, Nested, NestedEvent, NestedState,
        Reader, ReaderEvent, Token, World,
    };
    use ::core::time::Duration;
    use ::core::{assert, assert_eq};
    use ::engine::Sequence;

    #[test]
    fn a_machine_without_regions_runs() {
        let (mut total, mut sensor, mut spare, mut any) = (0, 1, 2, 3);
        let world = &mut World { total: &mut total };
        let mut flat = Flat::<u32, 1>::new(world, &mut sensor, &mut spare, &mut any, 4, 5).unwrap();
        assert_eq!(*world.total, 10);
        let sent = flat.send(
            world,
            &mut sensor,
            &mut spare,
            &mut any,
            4,
            FlatEvent::Give(Token(8)),
        );
        assert!(sent.unwrap().is_handled());
        for _ in 0..4 {
            let status = flat.update(
                world,
                &mut sensor,
                &mut spare,
                &mut any,
                4,
                &false,
                Duration::from_secs(1),
            );
            assert!(status.unwrap().is_running());
        }
        assert_eq!((flat.state(), total), (FlatState::Idle, 29));
    }

    #[test]
    fn a_machine_with_regions_runs() {
        let mut total = 0;
        let mut nested = Nested::new(&mut total);
        assert!(nested.send(&mut total, NestedEvent::Jump).is_handled());
        assert!(nested.send(&mut total, NestedEvent::Fire(3)).is_handled());
        assert!(nested.update(&mut total).is_running() && nested.update(&mut total).is_running());
        assert_eq!((nested.state(), total), (NestedState::Ground, 7));
    }

    #[test]
    fn existing_and_borrowed_events_are_taken() {
        let (mut count, mut total) = (0, 0);
        let mut keys = Keys::new(&mut count);
        assert!(
            keys.send(&mut count, Key::Digit(4)).is_handled()
                && keys.send(&mut count, Key::Enter).is_handled()
        );
        let world = &mut World { total: &mut total };
        assert!(Reader::new(world)
            .send(world, ReaderEvent::Data(&[6, 7]))
            .is_handled());
        assert_eq!((keys.state(), count, total), (KeysState::Sent, 4, 6));
    }

    #[test]
    fn a_sequence_runs() {
        let (mut total, mut sequence) = (5, dance(Token(3)));
        while sequence
            .update(&mut total, Duration::from_millis(100))
            .is_running()
        {}
        assert_eq!(total, 106);
    }

    #[test]
    fn the_renamed_dependency_declares_machines_too() {
        let mut switch = ::engine::Switch::new();
        assert!(switch.send(::engine::SwitchEvent::Flip).is_handled());
        assert_eq!(switch.state(), ::engine::SwitchState::On);
    }
}
