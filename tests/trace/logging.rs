//! The feature `log`.

use std::cell::RefCell;

use crate::support::*;

thread_local! {
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let line = format!("{} {} {}", record.level(), record.target(), record.args());
        LINES.with_borrow_mut(|lines| lines.push(line));
    }

    fn flush(&self) {}
}

state_machine! {
    machine Door(has_key: bool) {
        #[derive(Debug)] events { Push(u8), Knock }
        queue 1;
        state Closed { on Push(_) if has_key => Open; defer Knock; } // the rule
        state Open { on Knock => Ajar; }
        state Ajar { execute { goto!(Closed) } }
    }
}

#[test]
fn transitions_and_ignored_events_are_logged() {
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    let mut door = Door::new(false);
    door.send(false, DoorEvent::Push(1));
    door.send(false, DoorEvent::Knock);
    door.send(false, DoorEvent::Knock);
    door.send(true, DoorEvent::Push(2));
    door.update(true);
    log::set_max_level(log::LevelFilter::Info);
    door.send(true, DoorEvent::Push(3));

    let line = line_marked(include_str!("logging.rs"), "the rule");
    let at = |offset: u32| format!("({}:{})", file!(), line + offset);
    let expected = [
        "Closed: ignored Push(1)".to_owned(),
        "Closed: ignored Knock".to_owned(),
        format!("Closed: on Push(_) if has_key => Open {}", at(0)),
        format!("Open: on Knock => Ajar {}", at(1)),
        format!("Ajar: execute, goto!(Closed) {}", at(2)),
    ];
    assert_eq!(
        LINES.take(),
        expected.map(|text| format!("DEBUG statechart::Door Door in {text}"))
    );
}
