//! A client that prints a server's lines and reconnects with exponential back-off:
//! `cargo run -p statechart-tokio -- ADDRESS:PORT`.

mod client;
mod link;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use client::{Client, ClientState, Policy};
use link::Link;

const POLICY: Policy = Policy {
    connect_timeout: Duration::from_secs(5),
    silence: Duration::from_secs(30),
    first_delay: Duration::from_millis(100),
    longest_delay: Duration::from_secs(5),
    attempts: 8,
};

/// Sleeps until the link has an event or the machine a deadline, until the machine finishes.
async fn drive(client: &mut Client, link: &mut Link) {
    let mut last = Instant::now();
    while !client.is_finished() {
        let deadline = client.next_deadline().unwrap_or(Duration::MAX);
        let event = timeout(deadline, link.event()).await.ok();

        // Time goes first, so that a state which the event enters is not charged for the sleep.
        let now = Instant::now();
        client.update(link, now - last);
        last = now;
        if let Some(event) = event {
            client.send(link, event);
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let server = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let mut link = Link::new(server.ok_or("give the server as IP-ADDRESS:PORT")?);
    let mut client = Client::new(&mut link, POLICY, Box::new(|line| println!("{line}")));
    drive(&mut client, &mut link).await;
    if client.state() == ClientState::GaveUp {
        return Err(format!("gave up after {} attempts", POLICY.attempts).into());
    }
    Ok(())
}
