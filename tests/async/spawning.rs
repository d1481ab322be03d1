//! The futures are `Send` when what they hold is, and need not be otherwise.

use std::cell::Cell;
use std::rc::Rc;

use crate::support::*;

struct Session<'a> {
    log: &'a mut Vec<String>,
}

impl Session<'_> {
    async fn count(&self) -> Result<usize, String> {
        Ok(later(self.log.len()).await)
    }

    async fn say(&mut self, text: &str) -> Result<usize, String> {
        self.log.push(later(text).await.into());
        Ok(self.log.len())
    }
}

state_machine! {
    #[can_send]
    async machine Hidden(session: &mut Session, name: &str) {
        update(dt: Duration, prefix: &str);
        events { Say(String), Next }
        error: String;
        on_error _ => End;
        state Greeting { async { session.say(name).await?; } defer Say(_) | Next; done => Talking; after 1s => End; }
        parallel Talking {
            deep history Resume;
            pause { session.say("pause").await?; }
            state Left {
                state Open { on Say(text) if session.count().await? > 0 => Shut { session.say(&text).await?; } }
                state Shut { on Next => push Menu; }
            }
            state Right { let naps: u8 = 0; await nap(1) { *naps += 1; goto!(Away) } }
        }
        state Menu { when session.say(prefix).await? > 0 => pop; }
        state Away { run { wait!(1ms); } done if session.log.len() < 5 => Resume; done => End; enter { session.say("away").await?; } }
        final End;
    }
}

#[test]
fn a_context_with_a_hidden_lifetime() {
    let task = async {
        let mut log = Vec::new();
        let mut session = Session { log: &mut log };
        let name = String::from("hello");
        let mut m = Hidden::new(&mut session, &name).await?;
        let mut events = at_once([HiddenEvent::Say("said".into()), HiddenEvent::Next]);
        m.drive(
            &mut session,
            &name,
            "menu",
            &mut TokioClock::new(),
            &mut events,
        )
        .await?;

        let mut m = Hidden::start_in(&mut session, &name, HiddenState::Open)
            .await?
            .unwrap();
        assert!(
            m.can_send(&mut session, &name, &HiddenEvent::Say(String::new()))
                .await
        );
        m.send(&mut session, &name, HiddenEvent::Next).await?;
        m.update(&mut session, &name, ms(1), "").await?;
        m.step(
            &mut session,
            &name,
            "",
            &mut TokioClock::new(),
            &mut at_once([]),
        )
        .await?;
        m.stop(&mut session, &name).await?;
        Ok::<_, String>(log.join(" "))
    };
    let log = paused(async { tokio::spawn(task).await.unwrap() });
    assert_eq!(log.unwrap(), "hello said pause menu away");
}

trait Driver {
    type Handle;
    fn open(&mut self) -> impl Future<Output = Self::Handle> + Send;
    fn read(handle: &mut Self::Handle) -> impl Future<Output = u8> + Send;
}

struct Counting;

impl Driver for Counting {
    type Handle = u8;

    async fn open(&mut self) -> u8 {
        later(10).await
    }

    async fn read(handle: &mut u8) -> u8 {
        *handle += 1;
        *handle
    }
}

state_machine! {
    async machine Generic<D: Driver>(driver: &mut D, deliver: &mut impl FnMut(u8)) {
        update(dt: Duration);
        events { Quit }
        on Quit => End;
        state Opening { async { goto!(Reading(driver.open().await)) } after 1s => End; }
        state Reading(handle: D::Handle) { await byte = D::read(handle) { deliver(byte); if byte == 13 { goto!(End) } } }
        final End;
    }
}

/// Spawns in a function that is itself generic.
fn spawn<D>(mut driver: D) -> tokio::task::JoinHandle<Vec<u8>>
where
    D: Driver<Handle: Send> + Send + 'static,
{
    tokio::spawn(async move {
        let mut bytes = Vec::new();
        let mut deliver = |byte| bytes.push(byte);
        let mut m = Generic::new(&mut driver, &mut deliver).await;
        m.drive(
            &mut driver,
            &mut deliver,
            &mut TokioClock::new(),
            &mut at_once([]),
        )
        .await;
        m.send(&mut driver, &mut deliver, GenericEvent::Quit).await;
        bytes
    })
}

#[test]
fn a_machine_that_is_generic_over_a_driver() {
    assert_eq!(
        paused(async { spawn(Counting).await.unwrap() }),
        [11, 12, 13]
    );
}

#[test]
fn what_is_held_need_not_be_sync() {
    state_machine! {
        async machine M(count: &mut Cell<u8>) {
            error: ();
            let own: Cell<u8> = Cell::new(1);
            state A { async { later(()).await; count.set(own.get()); } done => B; }
            state B { await later(count.get() + own.get()) => C { later(()).await; count.set(count.get() + own.get()); } }
            state C { always if later(true).await && count.get() > own.get() => End; }
            final End;
        }
    }
    let task = async {
        let mut count = Cell::new(0);
        M::unstarted().drive(&mut count).await.unwrap();
        count.get()
    };
    assert_eq!(paused(async { tokio::spawn(task).await.unwrap() }), 2);
}

#[test]
fn nothing_needs_to_be_send_on_one_thread() {
    state_machine! {
        async machine M(shared: &Rc<u8>) {
            events { Give(Rc<u8>) }
            state A { on Give(given) => B(later(given).await); }
            state B(given: Rc<u8>) { await same = later(Rc::ptr_eq(given, shared)) { assert!(same); goto!(End) } }
            final End;
        }
    }
    let shared = Rc::new(1);
    finish(M::unstarted().drive(&shared, &mut at_once([MEvent::Give(shared.clone())])));
    assert_eq!(Rc::strong_count(&shared), 1);
}
