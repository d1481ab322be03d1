//! Inner machines and a trait from another crate, scopes, and the rules that bind, catch and buffer.

#[allow(unused_imports, clippy::wildcard_imports)]
use crate::shadows::*;

::engine::state_machine! {
    /// Counts its updates.
    #[derive(Clone)]
    pub machine Counter(total: &mut u32): ::engine::Part {
        state Counting { execute { *total += 1; } }
    }
}

::engine::state_machine! {
    /// A trait of this crate.
    #[can_send]
    pub trait Device(total: &mut u32) {
        events: u8;
        error: u8;
        /// Adds what it has.
        view tally(sum: &mut u32);
    }
}

::engine::state_machine! {
    /// Holds a machine of the engine's, and one of any type with the engine's trait.
    #[derive(Clone)]
    pub machine Panel<P: ::engine::Part>(total: &mut u32) {
        events: u8;
        error: u8;
        on_error code => Failed(code);

        #[scope]
        parallel Working {
            state Light {
                machine switch: ::engine::Switch { events { 1 => ::engine::SwitchEvent::Flip } }
                when switch.state() == ::engine::SwitchState::On { *total += 10; }
            }
            state Part {
                machine part: P(total);
                defer 3 for 2 frames;
                on code if let ::core::option::Option::Some(less) = code.checked_sub(5) && less > 0 {
                    ::core::result::Result::Err::<(), u8>(less)?;
                }
            }
        }
        #[derive(Debug)]
        final Failed(/** What went wrong. */ pub code: u8);
    }
}

#[cfg(test)]
mod tests {
    use super::{Counter, Panel, PanelFailedData};
    use ::core::{assert, assert_eq};

    #[test]
    fn machines_compose_across_crates() {
        let mut total = 0;
        let mut panel = Panel::<Counter>::new(&mut total).unwrap();
        assert!(panel.update(&mut total).is_ok());
        assert!(panel.send(&mut total, 1).is_ok());
        assert!(panel.update(&mut total).is_ok());
        assert!(panel.send(&mut total, 7).is_ok());
        assert_eq!(
            (total, panel.data::<PanelFailedData>().unwrap().code),
            (12, 2)
        );
    }
}
