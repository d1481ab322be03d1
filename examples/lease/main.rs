//! A protocol without I/O, on a simulated network and clock: `cargo run --example lease`.

mod client;
#[cfg(test)]
mod tests;

use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use client::{Client, ClientEvent, Output};

const ADDRESS: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 7);
const LEASE: Duration = Duration::from_secs(120);

/// A real host would read `Instant::now()`, and wait on its socket with the deadline as a timeout.
struct Host {
    client: Client,
    outputs: Vec<Output>,
    start: Instant,
    now: Instant,
    is_server_up: bool,
    /// Each output, with the second in which it came.
    journal: Vec<(u64, Output)>,
}

impl Host {
    fn new() -> Self {
        let (start, mut outputs) = (Instant::now(), Vec::new());
        let mut host = Self {
            client: Client::new(&mut outputs, start),
            outputs,
            start,
            now: start,
            is_server_up: false,
            journal: Vec::new(),
        };
        host.act();
        host
    }

    /// Says whether the client has taken the event.
    fn send(&mut self, event: ClientEvent) -> bool {
        let outcome = self.client.send(&mut self.outputs, self.now, event);
        self.act();
        outcome.is_handled()
    }

    /// Carries out the client's outputs.
    fn act(&mut self) {
        let mut is_asked = false;
        for output in self.outputs.drain(..) {
            is_asked |= matches!(output, Output::Request | Output::Renew(_));
            self.journal
                .push(((self.now - self.start).as_secs(), output));
        }
        if is_asked && self.is_server_up {
            self.send(ClientEvent::Granted(ADDRESS, LEASE));
        }
    }

    /// Sleeps from deadline to deadline.
    fn run_for(&mut self, seconds: u64) {
        let end = self.now + Duration::from_secs(seconds);
        while self.now < end {
            let deadline = self.client.next_deadline();
            self.now = deadline.map_or(end, |sleep| end.min(self.now + sleep));
            self.client.update(&mut self.outputs, self.now);
            self.act();
        }
    }

    /// Lets time pass without a call, as when a laptop's lid is shut.
    fn suspend_for(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
    }
}

fn main() {
    let mut host = Host::new();
    host.run_for(20);
    host.is_server_up = true;
    host.run_for(100);
    host.send(ClientEvent::Say("hello".into()));

    // The lease runs out during the sleep, so this is not sent from an address that may now be another's.
    host.suspend_for(3600);
    host.send(ClientEvent::Say("too late".into()));
    // The server takes the new address back, and the client asks again.
    host.send(ClientEvent::Refused);

    for (second, output) in host.journal {
        println!("{second:5} s  {output:?}");
    }
}
