//! Inner machines, traits and scopes.

use statechart_runtime::state_machine;

state_machine! {
    machine Swing(power: u8) { state Raised; }
}

state_machine! {
    machine Places(power: u8) {
        machine top: Swing(power);
        state Nested { machine swing: Swing(power); state Child; }
        state Twice { machine left: Swing(power); machine right: Swing(power); }
        state Hiding { let swing: u8 = 0; machine swing: Swing(power); }
        state Unoffered { machine swing: Swing(power) { events; view draw(); } }
        final End { machine swing: Swing(power); }
    }
}

state_machine! {
    machine Arguments {
        update(power: u8);
        error: u8;
        state Early { machine swing: Swing(power); }
        state Failing { machine swing: Swing(Ok::<u8, u8>(1)?); }
    }
}

state_machine! {
    machine Forms {
        events { Hit }
        state Defined { machine Swing(power: u8) { state Raised; } }
        state Ruled { machine swing: Swing(1) { on Hit => Defined; } }
        state Repeated { machine swing: Swing(1) { new(); new(); update; } }
        state Typed { machine swing: Swing(1) { events: u8; } }
        state Arms { machine swing: Swing(1) { events { Hit, Hat => 1 } } }
    }
}

state_machine! {
    #[derive(Clone)]
    #[can_send]
    trait Style(power: u8): Clone {
        events { Hit }
        queue 4;
        view name();
        state Idle;
    }
}

state_machine! { machine Both: Clone + Copy { state Idle; } }

state_machine! {
    machine Boss(go: bool) {
        state Calm { state Idle; }
        state Angry { state Idle; }
        #[scope]
        state Phase { state Rest; state Roar; }
        state PhaseRest;
        #[derive(Debug)]
        state Bare;
        when go => Roar;
        when go => Phase::Raor;
        when go => Calm::Idle;
        when in_state!(Phaze::Rest) => Bare;
    }
}

fn main() {}
