//! The macros inside a user's own macro, and inside a function.

#[allow(unused_imports, clippy::wildcard_imports)]
use crate::shadows::*;

macro_rules! timed {
    (
        $(#[$attribute:meta])* $visibility:vis $name:ident($context:ident: $ty:ty),
        $factor:expr, $delay:literal, $count:expr, $event:pat, $guard:expr, $label:literal, $enter:block,
        $($state:ident => $next:ident),*
    ) => {
        ::engine::state_machine! {
            $(#[$attribute])*
            $visibility machine $name($context: $ty) {
                update(dt: ::core::time::Duration);
                events: u8;
                $visibility let scaled: u32 = $factor * 10;
                enter $enter
                exit { *$context += *scaled; }
                $(#[label = $label] state $state {
                    after $delay => $next;
                    after $count frames { *$context += 1; }
                    on $event if $guard => $next;
                })*
            }
        }
    };
}

timed! {
    /// Put together from fragments.
    pub Blinker(total: &mut u32), 1 + 2, 1s, 1 + 1, 1 | 2, *total > 0, "lamp", { *total += 1; }, On => Off, Off => On
}

macro_rules! paced {
    ($context:ident, $frames:expr, $body:block) => {
        ::engine::sequence!(|$context: &mut u32| {
            wait!($frames * 2 frames);
            $body
        })
    };
}

/// Counts the updates of a machine and a sequence that are declared right here.
#[must_use]
pub fn in_a_function() -> u32 {
    use ::engine::Sequence;
    struct Counter(u32);
    const LIMIT: u32 = 3;

    ::engine::state_machine! {
        machine Local(counter: &mut Counter) {
            state Counting { execute { counter.0 += 1; } when counter.0 == LIMIT => Done; }
            final Done;
        }
    }

    let mut counter = Counter(0);
    let mut local = Local::unstarted();
    while local.update(&mut counter).is_running() {}
    let mut sequence = paced!(count, 1 + 1, {
        *count *= 10;
    });
    while sequence
        .update(&mut counter.0, ::core::time::Duration::ZERO)
        .is_running()
    {
        counter.0 += 1;
    }
    counter.0
}

#[cfg(test)]
mod tests {
    use super::{in_a_function, Blinker, BlinkerState};
    use ::core::time::Duration;
    use ::core::{assert, assert_eq};

    #[test]
    fn fragments_keep_their_meaning() {
        let mut total = 0;
        let mut blinker = Blinker::new(&mut total);
        for _ in 0..3 {
            assert!(blinker
                .update(&mut total, Duration::from_millis(400))
                .is_running());
        }
        assert_eq!((blinker.state(), total), (BlinkerState::Off, 2));
        assert!(blinker.send(&mut total, 2).is_handled());
        blinker.stop(&mut total);
        assert_eq!((blinker.state(), total), (BlinkerState::On, 32));
    }

    #[test]
    fn both_macros_work_in_a_function_body() {
        assert_eq!(in_a_function(), 70);
    }
}
