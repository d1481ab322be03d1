//! `.await` in the code of a step, which runs to completion.

use crate::support::*;

async fn step<T>(name: &str, value: T) -> T {
    nap(1).await;
    at(name);
    value
}

in_settings! {
    mod every_place: flat nested regions stacked;
    machine M();
    root {
        update(dt: Duration);
        events { Go(String), Echo }
        on_transition(_, to) { if to == MState::B { step("hook", ()).await; } }
    }
    body {
        state A {
            exit { step("exit", ()).await; }
            on Go(text) if step("guard", text.len()).await > 0 => B(step("argument", text).await) { step("action", ()).await; }
        }
        state B(text: String) {
            let length: usize = step("let", text.len()).await;
            enter { step("enter", ()).await; raise!(Echo); }
            on Echo { at(step("raised", *length).await); }
            execute { step("execute", ()).await; }
            when step("when", false).await => A;
            after 5ms { goto!(C(step("goto", 7).await)) }
        }
        state C(number: u8) { always if step("always", *number == 7).await => A; }
    }
    tests {
        #[test]
        fn it_runs_in_the_order_of_a_plain_machine() {
            paused(async {
                let mut m = M::new().await;
                assert!(!m.send(MEvent::Go(String::new())).await.is_handled());
                assert!(m.send(MEvent::Go("abc".into())).await.is_handled());
                assert_eq!(logged(), "1:guard 2:guard 3:hook 4:exit 5:action 6:argument 7:let 8:enter 9:raised 9:3");
                assert!(m.update(ms(5)).await.is_running());
                assert_eq!(logged(), "10:execute 11:when 12:goto 13:always");
                m.stop().await;
                assert_eq!((logged().as_str(), m.is_finished()), ("14:exit", true));
            });
        }

        #[test]
        fn neither_an_event_nor_a_timer_interrupts_it() {
            paused(async {
                let mut m = M::new().await;
                let mut events = timed([(0, MEvent::Go("a".into())), (2, MEvent::Echo)]);
                cut_after(13, m.drive(&mut TokioClock::new(), &mut events)).await;
                assert!(logged().starts_with(
                    "1:guard 2:hook 3:exit 4:action 5:argument 6:let 7:enter 8:raised 8:1 9:execute 10:when 11:raised"
                ));
            });
        }
    }
}

state_machine! {
    #[can_send]
    async machine Fallible(is_broken: bool) {
        events { Go, Ask(u8) }
        error: &'static str;
        state A {
            enter { later(if is_broken { Err("enter") } else { Ok(()) }).await?; }
            exit { log(later("<A").await); }
            on Go => B { later(Err("action")).await?; log("skipped"); }
            on Ask(number) if later(number.checked_sub(1).ok_or("guard")).await? > 0 { log("asked"); }
        }
        state B { enter { log(">B"); } }
    }
}

#[test]
fn an_error_after_an_await_ends_only_its_block() {
    assert_eq!(
        logs(finish(Fallible::new(true)), "<A").unwrap_err(),
        "enter"
    );
    let mut m = finish(Fallible::new(false)).unwrap();
    assert!(matches!(
        finish(m.send(false, FallibleEvent::Ask(0))),
        Err("guard")
    ));
    assert!(matches!(
        logs(finish(m.send(false, FallibleEvent::Go)), "<A >B"),
        Err("action")
    ));
}

#[test]
fn can_send_and_start_in_are_async() {
    let mut m = finish(Fallible::new(false)).unwrap();
    let answers = [0, 1, 2].map(|number| finish(m.can_send(false, &FallibleEvent::Ask(number))));
    assert_eq!(logs(answers, ""), [false, false, true]);
    let m = logs(finish(Fallible::start_in(true, FallibleState::B)), ">B");
    assert_eq!(m.unwrap().unwrap().state(), FallibleState::B);
}

#[test]
fn a_call_that_is_not_polled_does_nothing() {
    let mut m = finish(Fallible::new(false)).unwrap();
    drop(m.send(false, FallibleEvent::Go));
    drop(m.stop(false));
    assert_eq!(logs(m.state(), ""), FallibleState::A);
}

#[test]
fn a_macro_may_hide_the_await() {
    state_machine! {
        async machine M {
            state A { enter { tokio::select! { () = work("slow", 9) => {} () = nap(2) => {} } } }
        }
    }
    paused(async { M::new().await });
    assert_eq!(logged(), "0:slow( 2:slow!");
}

#[test]
fn it_holds_a_plain_machine_and_drives_its_timers() {
    state_machine! {
        machine Lamp {
            update(dt: Duration);
            state On { after 30ms => Off { at("off"); } }
            final Off;
        }
    }
    state_machine! {
        async machine M {
            update(dt: Duration);
            state Lit { enter { nap(100).await; } machine lamp: Lamp() { update(dt); } done => End; }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "130:off");
}
