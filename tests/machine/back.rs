//! Several `back`s in a row.

use crate::support::keys::Broken;
use crate::support::*;

plain_and_async! {
    mod in_a_row;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { To(char), Back } }
    starts [Guarding]
    body {
        state Foe {
            on To('f') => Fighting;
            on To('s') => Staggered;
            on To('b') => Burning;
            on To('c') => Cursed;
            state Guarding { enter { log('g'); } }
            state Fighting { enter { log('f'); } }
            state Staggered { enter { log('s'); } on Back => back; }
            state Burning { enter { log('b'); } on Back { goto!(back) } }
            state Cursed { enter { log('c'); } on Back => back; state Early; }
        }
    }
    tests {
        /// The states that `back` leads through after those of `way`, until one has no such rule.
        fn retraced(way: &str) -> String {
            let mut m = M::new("Guarding").unwrap();
            for state in way.chars() {
                m.send("", To(state)).unwrap();
            }
            logged();
            for _ in 0..8 {
                m.send("", Back).unwrap();
            }
            logged()
        }

        #[test]
        fn they_retrace_the_way() {
            assert_eq!(retraced("fsb"), "s f");
            assert_eq!(retraced("cbs"), "b c g");
        }

        #[test]
        fn they_leave_out_its_loops() {
            assert_eq!(retraced("fsbs"), "f");
            assert_eq!(retraced("fsbcb"), "s f");
            assert_eq!(retraced("sbcsc"), "s g");
            assert_eq!(retraced("fssbb"), "s f");
        }

        #[test]
        fn a_state_without_back_begins_a_new_way() {
            assert_eq!(retraced("sbfbs"), "b f");
        }
    }
}
