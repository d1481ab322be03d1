//! A payload is taken only by a body that names it as a variable.

use crate::support::*;

fn count() {
    log("action");
}

fn packets() {
    log("action");
}

struct Port {
    packet: u32,
}

in_every_setting! {
    mod drop_time;
    machine M(keys: &str);
    root {
        update(dt: Duration);
        events { Unrelated(Noisy), Similar(Noisy), Field(Noisy), Taken(Noisy) }
    }
    starts [Listening]
    body {
        state Listening {
            let port: Port = Port { packet: 0 };
            on Unrelated(packet) if packet.0 == "p" => Next { count(); }
            on Similar(packet) if packet.0 == "p" => Next { packets(); }
            on Field(packet) if packet.0 == "p" => Next { port.packet += 1; count(); }
            on Taken(packet) if packet.0 == "p" => Next { drop(packet); count(); }
        }
        state Next { enter { log(">Next"); } }
    }
    tests {
        #[test]
        fn a_similar_name_or_a_field_of_that_name_does_not_change_it() {
            let log_of = |event| {
                M::new("Listening").send("", event);
                logged()
            };
            let unrelated = log_of(Unrelated(Noisy("p")));
            assert_eq!(unrelated, "action >Next -p");
            assert_eq!(log_of(Similar(Noisy("p"))), unrelated);
            assert_eq!(log_of(Field(Noisy("p"))), unrelated);
            assert_eq!(log_of(Taken(Noisy("p"))), "-p action >Next");
        }
    }
}

/// Not `Clone`.
struct Packet(u32);

#[derive(Default)]
struct Link {
    packets: u32,
    packet: u32,
    stored: Vec<Packet>,
}

state_machine! {
    machine Receiver(link: &mut Link) {
        events { Rx(Packet) }
        parallel Both {
            state Store { on Rx(received) { link.stored.push(received); } }
            state Similar { on Rx(packet) if packet.0 > 0 { link.packets += 1; } }
            state Field { on Rx(packet) if packet.0 > 1 { link.packet += 1; } }
        }
    }
}

#[test]
fn a_similar_name_or_a_field_of_that_name_needs_no_clone() {
    let mut link = Link::default();
    let mut receiver = Receiver::new(&mut link);
    for size in 0..3 {
        receiver.send(&mut link, ReceiverEvent::Rx(Packet(size)));
    }
    assert_eq!((link.stored.len(), link.packets, link.packet), (3, 2, 1));
}

state_machine! {
    machine Greeter {
        events { Meet(String) }
        state Waiting { on Meet(name) if !name.is_empty() { log(format!("hello {name}")); } }
    }
}

#[test]
fn a_format_string_names_a_variable() {
    logs(
        Greeter::new().send(GreeterEvent::Meet("you".into())),
        "hello you",
    );
}
