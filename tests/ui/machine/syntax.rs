//! Each slip of syntax is one error, and reading goes on after it.

use statechart_runtime::state_machine;

state_machine! {
    machine States(go: bool) {
        state Idle
        state;
        state match;
        state pop;
        stat Typo { state Inside; }
        deep Last;
        state Data {
            let mut first: u8 = 1;
            let second = 2;
            let third: u8;
            let empty: u8 = ;
            let fourth: u8 = 4
            let fifth: u8 = 5;
            enter { *first += *second + *third + *fourth + *fifth; }
            go.clone();
            exit;
            42
        }
        when go => Typo;
        when go => Inside;
    }
}

state_machine! {
    machine Rules(go: bool) {
        update(dt: core::time::Duration);
        events { Go, Coin(u8) }
        state Idle {
            on Go if go => Idle
            on Go -> Idle;
            on => Idle;
            on Coin(1 +) => Idle;
            when => Idle;
            when go;
            when let Some(count) = Some(1) || go => Busy(count);
            whn go => Idle;
            when go => RulesState::Idle;
            when go => (Idle Idle);
            when go => Idle,
            when go => Busy(1 +);
            when go => Busy(, 1);
            after 3 => Idle;
            after 3 s => Idle;
            after 3sec => Idle;
            after 1.5 frames => Idle;
            after 4294967296 frames => Idle;
            after 1e3s => Idle;
            after 0.0001us => Idle;
            after 99999999999999999999h => Idle;
            after "soon" => Idle;
            after DELAY => Idle;
        }
        state Busy(count: u8);
    }
}

fn main() {
    let _ = (States::new(true).is_in(StatesState::Data), Rules::new(true));
}
