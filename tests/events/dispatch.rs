//! The paths that only some machines take: columns for an existing type, and many regions.

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Up,
    Down,
    Digit(u8),
    Unnamed,
}

impl Key {
    const FORWARD: Self = Self::Up;
    const ZERO: Self = Self::Digit(0);
}

type Alias = Key;

#[allow(non_upper_case_globals)]
const seven: u8 = 7;

everywhere! {
    mod overlapping_paths;
    machine M(passed: &str);
    root { events: Key; }
    body {
        state A {
            on Key::Up if noted("up?", passed.contains('u')) { log("up"); }
            on Key::FORWARD if noted("forward?", passed.contains('f')) { log("forward"); }
            on Alias::Up => B { log("alias"); }
            on Key::Digit(1 | 2) | Key::Down { log("low"); }
            on Key::ZERO if passed.contains('z') { log("zero"); }
            on Key::Digit(n) { log(n); }
        }
        state B;
    }
    tests {
        #[test]
        fn each_rule_that_matches_is_tried_in_order() {
            let mut m = M::new("");
            logs(m.send("u", Key::Up), "up? up");
            logs(m.send("f", Key::Up), "up? forward? forward");
            logs(m.send("z", Key::ZERO), "zero");
            logs(m.send("", Key::ZERO), "0");
            logs(m.send("z", Key::Digit(3)), "3");
            logs(m.send("", Key::Digit(2)), "low");
            logs(m.send("", Key::Down), "low");
            assert_eq!(logs(m.send("", Key::Unnamed), ""), Outcome::Ignored(Key::Unnamed));
            logs(m.send("", Key::Up), "up? forward? alias");
        }
    }
}

state_machine! {
    #[allow(non_upper_case_globals)]
    machine Lowercase {
        events: Key;
        state A { on Key::Digit(seven) { log("seven"); } on Key::Up {} on other { log(format!("{other:?}")); } }
    }
}

#[test]
fn a_constant_inside_a_variant_is_compared_whatever_its_case() {
    let mut m = Lowercase::new();
    logs(m.send(Key::Digit(7)), "seven");
    logs(m.send(Key::Digit(8)), "Digit(8)");
    logs(m.send(Key::Unnamed), "Unnamed");
}

macro_rules! wide {
    ($name:ident, $($region:ident $from:ident $to:ident $bit:literal)*; $($padding:literal)*) => {
        state_machine! {
            machine $name(moving: u16) {
                events { Go, Pad(u8, u8) }
                parallel P {$(
                    state $region {
                        state $from {
                            exit { log(concat!("<", $bit)); }
                            on Go if moving & 1 << $bit != 0 => $to($bit) { log(concat!("!", $bit)); }
                        }
                        state $to(bit: u8) { enter { log(format!(">{bit}")); } }
                    }
                )*}
                state Padding {$(
                    on Pad($padding, 0) {} on Pad($padding, 1) {} on Pad($padding, 2) {} on Pad($padding, 3) {}
                    on Pad($padding, 4) {} on Pad($padding, 5) {} on Pad($padding, 6) {} on Pad($padding, 7) {}
                )*}
                on Pad(..) => Padding;
            }
        }
    };
    ($name:ident; $($padding:literal)*) => {
        wide!($name, R0 A0 B0 0 R1 A1 B1 1 R2 A2 B2 2 R3 A3 B3 3 R4 A4 B4 4 R5 A5 B5 5 R6 A6 B6 6 R7 A7 B7 7
            R8 A8 B8 8 R9 A9 B9 9; $($padding)*);
    };
}

wide!(FewRules;);
// More rules than a byte can number.
wide!(ManyRules; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);

#[test]
fn any_of_ten_regions_exit_last_first_and_then_act_and_enter_in_order() {
    for moving in 0..1 << 10 {
        let bits = || (0..10).filter(move |bit| moving & 1 << bit != 0);
        let exits = bits().rev().map(|bit| format!("<{bit}"));
        let actions = bits().map(|bit| format!("!{bit}"));
        let expected = names(
            exits
                .chain(actions)
                .chain(bits().map(|bit| format!(">{bit}"))),
        );
        let few = logs(FewRules::new(0).send(moving, FewRulesEvent::Go), &expected);
        let many = logs(
            ManyRules::new(0).send(moving, ManyRulesEvent::Go),
            &expected,
        );
        assert_eq!([few.is_handled(), many.is_handled()], [moving != 0; 2]);
    }
}
