//! Machines past the sizes at which the macro shares code between rules, and gives up a column
//! for each event.

use crate::support::*;

const CHECK: &str = "
    pub fn check() {
        let (mut log, mut at, mut random) = (Vec::new(), 0, fastrand::Rng::with_seed(1));
        let mut machine = M::new(&mut log);
        for _ in 0..200_000 {
            log.clear();
            let event = random.usize(..EVENTS.len());
            let outcome = machine.send(&mut log, EVENTS[event]);
            match RULES[at].iter().find(|rule| rule.0 == event) {
                Some(&(_, to)) => {
                    assert!(outcome.is_handled());
                    assert_eq!(log, [('<', at), ('>', to)]);
                    at = to;
                }
                None => assert!(!outcome.is_handled() && log.is_empty()),
            }
            assert_eq!(machine.state(), MState::ALL[at]);
        }
    }";

fn module(name: &str, states: usize, events: usize, rules_each: usize) -> String {
    let rules_of = |state: usize| {
        let rule = |n| ((state * 7 + n) % events, (state + 1 + n * 31) % states);
        (0..rules_each).map(rule).collect::<Vec<_>>()
    };
    let rules: Vec<_> = (0..states).map(rules_of).collect();
    let mut body = String::new();
    for (state, rules) in rules.iter().enumerate() {
        body += &format!("state S{state} {{ enter {{ log.push(('>', {state})); }}");
        body += &format!("exit {{ log.push(('<', {state})); }}");
        for (event, to) in rules {
            body += &format!("on E{event} => S{to};");
        }
        body += "}\n";
    }
    let list = names((0..events).map(|event| format!("E{event},")));
    format!(
        "mod {name} {{
            statechart_runtime::state_machine! {{
                machine M(log: &mut Vec<(char, usize)>) {{ #[derive(Clone, Copy)] events {{ {list} }} {body} }}
            }}
            use MEvent::*;
            const EVENTS: [MEvent; {events}] = [{list}];
            static RULES: [[(usize, usize); {rules_each}]; {states}] = {rules:?};
            {CHECK}
        }}"
    )
}

#[test]
fn over_1024_rules_and_over_60000_cells_agree_with_a_table() {
    let (rules, cells) = (module("rules", 104, 16, 10), module("cells", 260, 240, 2));
    let main = "fn main() { rules::check(); cells::check(); }";
    build_and_run("large_machines", &format!("{rules} {cells} {main}"));
}
