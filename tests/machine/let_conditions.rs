//! `let` in a `when` or a guard.

use crate::support::keys::{Broken, has, work};
use crate::support::*;

/// The first number among the `keys`. Logs `?`.
fn number(keys: &str) -> Option<u32> {
    log("?");
    keys.split(' ').find_map(|key| key.parse().ok())
}

in_every_setting! {
    mod conditions;
    machine M(keys: &str);
    root { update(dt: Duration); events { Noise(u32), Parcel(Noisy), Go } }
    starts [Watching, Listening, Choosing, Timing, Passing, Working, Counting, Keeping, Dropping]
    body {
        state Watching {
            exit { log("<Watching"); }
            when let Some(n) = number(keys) && n > 5 && let Some(half) = n.checked_div(2)
                => Chasing(noted("argument", n + half)) { log("action"); }
            when has(keys, "small") && let Some(n) = number(keys) { log(n); }
        }
        state Chasing(n: u32) { enter { log(format!(">Chasing({n})")); } }
        state Listening {
            on Noise(at) if let Some(n) = number(keys) && n == at { log(at + n); goto!(Chasing(n)) }
            on Noise(at) if at > 0 { log("next"); }
            on Parcel(parcel) if parcel.0 == "mine" && let Some(n) = number(keys) => Holding(parcel, n);
        }
        state Holding(parcel: Noisy, n: u32) { enter { log(format!(">Holding({}, {n})", parcel.0)); } }
        state Choosing {
            when let Some(n) = number(keys) => Chosen(noted("argument", n));
            when has(keys, "other") => Undecided;
            state Undecided { enter { log(">Undecided"); } }
            state Chosen(n: u32) { enter { log(format!(">Chosen({n})")); } }
        }
        state Timing {
            after 1s if let Some(n) = number(keys) { log(format!("after{n}")); }
            every 2 frames if let Some(n) = number(keys) { log(format!("every{n}")); }
        }
        state Passing { always if let Ok(n) = keys.parse::<u32>() => Chasing(n); }
        state Working { run {} done if let Some(n) = number(keys) => Chasing(n); }
        state Counting {
            let counts: Vec<u32> = vec![1, 2];
            when let Some(last) = counts.last_mut() && *last < 4 { *last += 1; }
            on Go { log(format!("{counts:?}")); }
        }
        state Keeping {
            defer Noise(at) if let Some(n) = number(keys) && n == at;
            on Go => Listening;
        }
        state Dropping {
            exit { log("<Dropping"); }
            on Go if let Some(bound) = Some(Noisy("bound")) && has(keys, "go") => Chasing(bound.0.len() as u32);
            on Go { log("next"); }
        }
    }
    tests {
        #[test]
        fn a_chain_is_evaluated_once_and_the_arguments_follow_at_once() {
            logs(M::new("Watching").update("8", NO_TIME), "? argument <Watching action >Chasing(12)");
        }

        #[test]
        fn a_false_link_passes_to_the_next_rule() {
            let mut m = M::new("Watching");
            logs(m.update("", NO_TIME), "?");
            logs(m.update("small 3", NO_TIME), "? ? 3");
        }

        #[test]
        fn a_block_sees_the_payload_and_what_its_guard_bound() {
            let mut m = M::new("Listening");
            assert!(logs(m.send("3", Noise(4)), "? next").is_handled());
            assert!(logs(m.send("4", Noise(4)), "? 8 >Chasing(4)").is_handled());
        }

        #[test]
        fn the_payload_moves_only_once_the_whole_chain_is_true() {
            let mut m = M::new("Listening");
            let Outcome::Ignored(parcel) = logs(m.send("", Parcel(Noisy("mine"))), "?") else {
                panic!("the event was not handed back");
            };
            logs(m.send("2", parcel), "? >Holding(mine, 2)");
            logs(m.stop(""), "-mine");
        }

        #[test]
        fn a_rule_that_holds_evaluates_no_arguments_and_hides_later_rules() {
            let mut m = quietly(M::new("Choosing"));
            logs(m.update("1", NO_TIME), "? argument >Chosen(1)");
            logs(m.update("2 other", NO_TIME), "?");
            logs(m.update("other", NO_TIME), "? >Undecided");
        }

        #[test]
        fn a_timers_guard_binds() {
            let mut m = M::new("Timing");
            logs(m.update("", ms(1000)), "?");
            assert_eq!(m.next_deadline(), None);
            assert_eq!(each(3, || m.update("7", NO_TIME)), "? after7 ? every7||? every7");
        }

        #[test]
        fn the_guards_of_always_and_done_bind() {
            let mut m = M::new("Passing");
            assert_eq!(each(1, || m.update("", NO_TIME)), "");
            logs(m.update("4", NO_TIME), ">Chasing(4)");
            logs(M::new("Working").update("5", NO_TIME), "? >Chasing(5)");
        }

        #[test]
        fn a_name_may_borrow_the_states_data() {
            let mut m = M::new("Counting");
            each(5, || m.update("", NO_TIME));
            logs(m.send("", Go), "[1, 4]");
        }

        #[test]
        fn the_guard_of_a_defer_binds() {
            let mut m = M::new("Keeping");
            assert!(matches!(logs(m.send("1", Noise(2)), "?"), Outcome::Ignored(_)));
            assert!(matches!(logs(m.send("2", Noise(2)), "?"), Outcome::Deferred));
            logs(m.send("2", Go), "? 4 >Chasing(2)");
        }

        #[test]
        fn what_was_bound_is_dropped_before_the_next_rule_or_the_exits() {
            let mut m = M::new("Dropping");
            logs(m.send("", Go), "-bound next");
            logs(m.send("go", Go), "-bound <Dropping >Chasing(5)");
        }
    }
}

in_every_setting! {
    mod failing;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Go } }
    starts []
    body {
        when let true = work(keys, "sensor")? { work(keys, "block")?; log("rest"); }
        on Go if let true = work(keys, "guard")? { work(keys, "block")?; }
        on Go { log("next"); }
    }
    tests {
        #[test]
        fn an_error_in_the_chain_ends_the_choice() {
            let mut m = M::new("").unwrap();
            assert_eq!(logs(m.update("sensor", NO_TIME), ""), Err(Broken("sensor")));
            assert_eq!(logs(m.send("guard", Go), "").err(), Some(Broken("guard")));
        }

        #[test]
        fn an_error_in_the_block_does_not_pass_the_event_on() {
            let mut m = M::new("").unwrap();
            assert_eq!(logs(m.update("block", NO_TIME), "sensor"), Err(Broken("block")));
            assert_eq!(logs(m.send("block", Go), "guard").err(), Some(Broken("block")));
        }
    }
}

state_machine! {
    machine Browser(keys: &str) {
        events { Open(String) }
        stack 2;
        on_fault(_fault) { log("fault"); }
        initial Page(String::new());
        state Page(address: String) {
            enter { log(format!(">{address}")); }
            on Open(link) if let Some(n) = number(keys) => push Page(noted("argument", link + &n.to_string()));
        }
    }
}

#[test]
fn a_rule_that_the_stack_refuses_evaluates_no_arguments() {
    let mut browser = quietly(Browser::new(""));
    let mut open = |keys, link: &str| browser.send(keys, BrowserEvent::Open(link.into()));
    logs(open("1", "a"), "? argument >a1");
    logs(open("", "b"), "?");
    let outcome = logs(open("2", "c"), "? fault");
    assert!(matches!(outcome, Outcome::Ignored(BrowserEvent::Open(link)) if link == "c"));
}

state_machine! {
    machine Shop(stock: &mut Vec<u32>) {
        #[derive(Clone)]
        events { Order(String) }
        parallel Counters {
            state First { on Order(name) if let Some(item) = stock.last().copied() { stock.pop(); log(name + &item.to_string()); } }
            state Second {
                on Order(name) if stock.is_empty() { log(name + "-none"); }
                on Order(name) { log(name + "-some"); }
            }
        }
    }
}

#[test]
fn a_later_regions_guard_sees_the_effects_and_its_own_copy_of_the_payload() {
    let mut stock = vec![1, 2];
    let mut shop = Shop::new(&mut stock);
    let orders = each(3, || shop.send(&mut stock, ShopEvent::Order("a".into())));
    assert_eq!(orders, "a2 a-some|a1 a-none|a-none");
}

state_machine! {
    machine Rivals(keys: &str) {
        events { Go }
        parallel Both {
            state Left { on Go if has(keys, "left") => Won(Noisy("left")); }
            state Right { on Go if let Some(prize) = Some(Noisy("right")) => Won(prize); }
        }
        state Won(prize: Noisy) { enter { prize.touch(); } }
    }
}

#[test]
fn the_arguments_of_a_transition_that_loses_a_conflict_are_dropped() {
    let mut rivals = Rivals::new("");
    rivals.send("left", RivalsEvent::Go);
    let log = logged();
    assert!(log == "-right left" || log == "left -right", "{log}");

    let mut rivals = Rivals::new("");
    logs(rivals.send("", RivalsEvent::Go), "right");
}
