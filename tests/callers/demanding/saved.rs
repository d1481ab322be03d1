//! Everything that `#[snapshot]` saves. That it compiles here is the test.

#[allow(unused_imports, clippy::wildcard_imports)]
use crate::shadows::*;

::engine::state_machine! {
    /// Stores one of each thing.
    #[snapshot]
    pub machine Saved(total: &mut u32) {
        update(dt: ::core::time::Duration);
        events { Next, Later(u8), Menu }
        #[serde(default)]
        let r#type: u32 = 0;

        #[serde(alias = "Old")]
        parallel Both {
            deep history Last;
            state Left {
                run { let kept: u32 = *r#type; wait!(1s); *total += kept; }
                after 2s if previous!().is_some() => Away;
                every (*total) frames { *total += frame!(); }
                done => Away;
            }
            state Right { defer Later(_); on Menu => push Menu(1); }
        }
        state Away { on Next => Last; on Later(_) => back; }
        state Menu(line: u8) { on Menu => pop; }
    }
}
