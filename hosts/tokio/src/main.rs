//! A client that prints a server's lines, sends it those typed, and reconnects with exponential
//! back-off: `cargo run -p statechart-tokio -- ADDRESS:PORT`.

mod client;
mod link;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::time::Duration;

use statechart_runtime::clock::TokioClock;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use client::{Client, ClientEvent, ClientState, Policy};

const POLICY: Policy = Policy {
    connect_timeout: Duration::from_secs(5),
    silence: Duration::from_secs(30),
    first_delay: Duration::from_millis(100),
    longest_delay: Duration::from_secs(5),
    attempts: 8,
};

/// Reads on a thread of its own, since a read by tokio's `stdin` would keep the program from ending.
fn typed_lines() -> ReceiverStream<ClientEvent> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lines().map_while(Result::ok);
        lines.try_for_each(|line| sender.blocking_send(ClientEvent::Say(line)))
    });
    ReceiverStream::new(receiver)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let server = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let server = server.ok_or("give the server as IP-ADDRESS:PORT")?;
    let mut print = |line: String| println!("{line}");

    let mut client = Client::new(&mut print, server, POLICY).await?;
    client
        .drive(&mut print, &mut TokioClock::new(), &mut typed_lines())
        .await?;
    if client.state() == ClientState::GaveUp {
        return Err(format!("gave up after {} attempts", POLICY.attempts).into());
    }
    Ok(())
}
