use statechart_runtime::state_machine;

state_machine! {
    machine Unsaved() {
        #[serde(default)]
        let count: u32 = 0;
        #[serde(alias = "Old")]
        state New;
    }
}

state_machine! {
    #[snapshot]
    #[serde(rename_all = "lowercase")]
    machine Clashing() {
        #[serde(alias = "Second", alias = "Old")]
        state First { when true => Second; }
        #[serde(alias = "Old")]
        state Second;
    }
}

fn main() {}
