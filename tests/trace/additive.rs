//! The feature changes nothing that a program can see, except a machine's size.

use std::hash::{BuildHasher, RandomState};
use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::support::*;

state_machine! {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[cfg_attr(feature = "serde", snapshot)]
    machine Lamp {
        update(dt: Duration);
        events { Flip }
        state Off { on Flip => On; }
        state On { on Flip => Off; }
    }
}

const UNSTARTED: Lamp = Lamp::unstarted();

/// Two lamps in one state, of which one has been traced, named and updated.
fn pair() -> (Lamp, Lamp) {
    let mut traced = UNSTARTED;
    traced.set_name("traced");
    capture(|| {
        traced.send(LampEvent::Flip);
        traced.update(ms(5));
        traced.send(LampEvent::Flip);
    });
    (traced, Lamp::new())
}

#[test]
fn equality_order_hash_and_debug_do_not_see_it() {
    let (traced, plain) = pair();
    assert_eq!(traced, plain);
    assert!(traced.cmp(&plain).is_eq());
    let hasher = RandomState::new();
    assert_eq!(hasher.hash_one(traced), hasher.hash_one(plain));
    assert_eq!(format!("{traced:?}"), format!("{plain:?}"));
    assert_ne!(traced, UNSTARTED);
}

#[cfg(feature = "serde")]
#[test]
fn a_save_does_not_see_it_and_loads_as_a_new_instance() {
    let (traced, plain) = pair();
    let save = serde_json::to_string(&traced).unwrap();
    assert_eq!(save, serde_json::to_string(&plain).unwrap());

    let mut loaded: Lamp = serde_json::from_str(&save).unwrap();
    let all = capture(|| _ = loaded.update(ms(1)));
    assert_eq!(all[0].kind.to_string(), "appears in Off");
    assert_eq!(all[0].instance.name, None);
}

#[test]
fn a_machine_keeps_its_auto_traits() {
    fn check<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    check::<Lamp>();
    assert!(!std::mem::needs_drop::<Lamp>());
}

#[test]
fn a_users_own_items_keep_their_meaning() {
    state_machine! {
        machine M(trace: &mut u32) {
            view report(out: &mut u32);
            state A { let clocks: u32 = 7; enter { *trace += 1; } report { *out = *clocks; } }
        }
    }
    impl M {
        fn chart(&self) -> u32 {
            3
        }
    }
    let mut count = 0;
    let m = M::new(&mut count);
    m.report(&mut count);
    assert_eq!((count, m.chart()), (7, 3));
    assert_eq!(Traced::chart(&m).name, "M");
}

#[test]
fn generic_and_borrowed_values_are_shown_as_far_as_their_bounds_allow() {
    state_machine! {
        machine M<T: std::fmt::Debug, U> {
            new(shown: T, hidden: U);
            #[derive(Debug)] events<'a> { Line(&'a str) }
            let shown: T = shown;
            let hidden: U = hidden;
            state A { on Line(text) if text.is_empty() {} }
        }
    }
    let mut m = M::new(1, 2);
    let text = String::from("hi");
    assert!(steps(|| m.send(MEvent::Line(&text))).starts_with(r#"event Line("hi")"#));
    assert_eq!(
        m.report().to_string(),
        "M (0 frames)\n  shown = 1\n  hidden = ..\n  A (0 frames)"
    );
}
