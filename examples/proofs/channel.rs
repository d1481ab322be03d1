//! A sender and a receiver that tell packets apart by one alternating bit, on wires that lose them.

use std::collections::VecDeque;
use std::time::Duration;

use statechart_explore::Explorer;
use statechart_runtime::state_machine;

const MESSAGE: [char; 3] = ['a', 'b', 'c'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    /// The sender does not look at the bit of an acknowledgement.
    TakesAnyAck,
    /// The receiver does not answer a packet that it has had before.
    AcksOnce,
}

/// It has room for two packets, and loses any more.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Wire<T>(VecDeque<T>);

impl<T> Wire<T> {
    fn put(&mut self, packet: T) {
        if self.0.len() < 2 {
            self.0.push_back(packet);
        }
    }
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Sender(data: &mut Wire<(bool, char)>, mistake: Option<Mistake>) {
        update(dt: Duration);
        events { Ack(bool) }
        initial Sending(0);

        state Sending(index: usize) {
            enter { data.put((*index % 2 == 1, MESSAGE[*index])); }
            every 200ms { data.put((*index % 2 == 1, MESSAGE[*index])); }
            on Ack(bit) if bit == (*index % 2 == 1) || mistake == Some(Mistake::TakesAnyAck) {
                if *index + 1 == MESSAGE.len() {
                    goto!(Sent)
                }
                goto!(Sending(*index + 1))
            }
        }
        final Sent;
    }
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Receiver(acks: &mut Wire<bool>, received: &mut Vec<char>, mistake: Option<Mistake>) {
        events { Packet(bool, char) }

        state Expecting {
            let expected: bool = false;
            on Packet(bit, letter) if bit == *expected {
                received.push(letter);
                acks.put(bit);
                *expected = !bit;
            }
            on Packet(bit, _) if mistake != Some(Mistake::AcksOnce) { acks.put(bit); }
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Network {
    sender: Sender,
    receiver: Receiver,
    data: Wire<(bool, char)>,
    acks: Wire<bool>,
    received: Vec<char>,
}

pub fn explorer(mistake: Option<Mistake>) -> Explorer<'static, Network> {
    let start = || Network {
        sender: Sender::unstarted(),
        receiver: Receiver::unstarted(),
        data: Wire::default(),
        acks: Wire::default(),
        received: Vec::new(),
    };
    Explorer::new(start)
        .action("deliver a packet", move |w| {
            if let Some((bit, letter)) = w.data.0.pop_front() {
                let packet = ReceiverEvent::Packet(bit, letter);
                w.receiver
                    .send(&mut w.acks, &mut w.received, mistake, packet);
            }
        })
        .action("deliver an ack", move |w| {
            if let Some(bit) = w.acks.0.pop_front() {
                w.sender.send(&mut w.data, mistake, SenderEvent::Ack(bit));
            }
        })
        .action("lose a packet", |w| _ = w.data.0.pop_front())
        .action("lose an ack", |w| _ = w.acks.0.pop_front())
        .machine(
            |w| &mut w.sender,
            move |w, dt| w.sender.update(&mut w.data, mistake, dt),
        )
        .always("letters come in order", |w| {
            MESSAGE.starts_with(&w.received)
        })
        .always("all that is sent is received", |w| {
            !w.sender.is_finished() || w.received == MESSAGE
        })
        .can_always_reach("Sent", |w| w.sender.is_finished())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(mistake: Mistake) -> String {
        explorer(Some(mistake)).run().unwrap_err().to_string()
    }

    #[test]
    fn a_late_ack_passes_for_that_of_a_lost_packet() {
        let text = failure(Mistake::TakesAnyAck);
        assert!(
            text.starts_with("broken: all that is sent is received"),
            "{text}"
        );
    }

    #[test]
    fn a_lost_ack_is_a_dead_end_unless_it_is_repeated() {
        let text = failure(Mistake::AcksOnce);
        assert!(
            text.starts_with("broken: Sent can never be reached again"),
            "{text}"
        );
        assert!(text.contains("lose an ack"), "{text}");
    }

    #[test]
    fn the_mended_one_is_safe_and_needs_every_rule() {
        assert!(explorer(None).prove().never_taken.is_empty());
    }
}
