//! Every state that is entered gets its arguments, and `take!` moves only what is exited.

use statechart_runtime::state_machine;

state_machine! {
    machine Levels(go: bool) {
        let name: String = String::new();
        state Title {
            when go => Over;
            when go => Over(1, 2);
            when go => Title(1);
            when go => Intro;
            when go => Shop;
            when go => Intro in Title;
            when go => Intro in Level(1) in Level(2);
            when go => Last(1);
            when go => Named(take!(name));
            execute { goto!(Over()) }
        }
        state Over(score: u32) { when go => Pause; }
        state Pause { when go => back; }
        state Level(number: u8) {
            let map: String = String::new();
            state Intro {
                when go => Boss in Level(2);
                when go => Boss { drop(take!(map)); }
            }
            state Boss;
        }
        state Shop { history Last; state Buy(item: u8); }
        state Named(text: String) { when go => push Title { drop(take!(text)); } }
        stack 2;
    }
}

state_machine! {
    machine First {
        state Start(level: u8);
    }
}

fn main() {
    let _ = (Levels::new(true).state(), First::new().state());
}
