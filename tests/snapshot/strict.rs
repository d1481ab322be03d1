//! A generic machine, for a caller with no prelude, shadowed names and every lint on.

#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, unused, rust_2018_idioms, unused_qualifications)]
#![deny(clippy::pedantic, clippy::nursery)]

use crate::formats::Format;

#[expect(dead_code)]
struct Option;
#[expect(dead_code)]
struct Some;
#[expect(dead_code)]
struct Result;
#[expect(dead_code)]
struct Ok;

/// Has none of serde's traits.
#[derive(Default)]
struct Handle(u8);

::statechart_runtime::state_machine! {
    #[snapshot]
    machine Relay<T: ::core::marker::Copy, H: ::core::default::Default>(out: &mut T) {
        new(first: T);
        events: u8;
        #[serde(rename = "first")]
        let value: T = first;
        #[serde(skip)]
        let handle: H = <H as ::core::default::Default>::default();
        state Sending {
            run { let held: T = *value; wait!(1 frame); *out = held; }
            defer 1;
            done => Sent;
        }
        state Sent { on 1 => Over; }
        final Over;
    }
}

#[test]
fn only_what_is_saved_needs_serde() {
    let mut out = 0;
    let mut relay = Relay::<u32, Handle>::new(&mut out, 7);
    relay.update(&mut out);
    let _ = relay.send(&mut out, 1);
    for format in Format::ALL {
        let (mut loaded, mut out) = (format.reload::<Relay<u32, Handle>>(&relay).unwrap(), 0);
        ::core::assert!(loaded.update(&mut out).is_finished());
        ::core::assert_eq!(out, 7);
        ::core::assert_eq!(loaded.data::<RelayData<u32, Handle>>().unwrap().handle.0, 0);
    }
}
