//! The client against servers of the tests' own, on the loopback address.

use std::future::{Pending, pending};
use std::net::SocketAddr;
use std::time::Duration;

use statechart_runtime::clock::{Clock, TokioClock};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, empty, iter};

use crate::client::{Client, ClientEvent, ClientState, Policy};
use crate::link::LONGEST_LINE;

const MS: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(60);
const POLICY: Policy = Policy {
    connect_timeout: Duration::from_secs(100),
    silence: Duration::from_secs(100),
    first_delay: Duration::from_millis(10),
    longest_delay: Duration::from_millis(40),
    attempts: 6,
};

/// A loopback port of the test's own. It refuses connections until it is told to listen.
fn port() -> (TcpSocket, SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

/// Runs a client in a task of its own, and gives its last state and the lines that it delivered.
async fn run(
    server: SocketAddr,
    policy: Policy,
    mut events: impl Stream<Item = ClientEvent> + Unpin + Send + 'static,
) -> (ClientState, Vec<String>) {
    let task = tokio::spawn(async move {
        let mut lines = Vec::new();
        let mut deliver = |line| lines.push(line);
        let mut client = Client::new(&mut deliver, server, policy).await.unwrap();
        let mut clock = TokioClock::new();
        let driving = client.drive(&mut deliver, &mut clock, &mut events);
        driving.await.unwrap();
        (client.state(), lines)
    });
    timeout(PATIENCE, task).await.unwrap().unwrap()
}

/// Sends each text on a connection of its own, and gives the pauses between connections.
async fn serve(listener: TcpListener, texts: &[&str]) -> Vec<Duration> {
    let mut pauses = Vec::new();
    let mut closed = None::<Instant>;
    for text in texts {
        let (mut stream, _) = listener.accept().await.unwrap();
        pauses.extend(closed.map(|closed| closed.elapsed()));
        stream.write_all(text.as_bytes()).await.unwrap();
        closed = Some(Instant::now());
    }
    pauses
}

fn assert_at_least(pauses: &[Duration], milliseconds: &[u32]) {
    assert_eq!(pauses.len(), milliseconds.len());
    for (pause, &least) in pauses.iter().zip(milliseconds) {
        assert!(*pause >= least * MS, "{pauses:?}");
    }
}

#[tokio::test]
async fn it_backs_off_and_reads_on_across_connections() {
    let (socket, address) = port();
    let texts = ["", "", "", "one\r\ntwo\n", "three\nbye\nunread\n"];
    let server = serve(socket.listen(8).unwrap(), &texts);
    let (pauses, (state, lines)) = tokio::join!(server, run(address, POLICY, empty()));

    assert_eq!(state, ClientState::Done);
    assert_eq!(lines, ["one", "two", "three"]);
    assert_at_least(&pauses, &[10, 20, 40, 10]);
}

#[tokio::test]
async fn a_line_that_is_cut_off_is_not_delivered_and_does_not_end_the_back_off() {
    let (socket, address) = port();
    let texts = ["whole\ncut", "bye", "cut\r", "cut", "cut", "cut"];
    let server = serve(socket.listen(8).unwrap(), &texts);
    let (pauses, (state, lines)) = tokio::join!(server, run(address, POLICY, empty()));

    assert_eq!(state, ClientState::GaveUp);
    assert_eq!(lines, ["whole"]);
    assert_at_least(&pauses, &[10, 20, 40, 40, 40]);
}

#[tokio::test]
async fn it_hangs_up_on_a_line_without_end() {
    let (socket, address) = port();
    let listener = socket.listen(8).unwrap();
    let server = async {
        let (mut stream, _) = listener.accept().await.unwrap();
        stream.write_all(&[b'x'; LONGEST_LINE]).await.unwrap();
        assert_eq!(stream.read(&mut [0]).await.unwrap(), 0);
        serve(listener, &["bye\n"]).await
    };
    let (_, ending) = tokio::join!(server, run(address, POLICY, empty()));
    assert_eq!(ending, (ClientState::Done, Vec::new()));
}

#[tokio::test]
async fn it_hangs_up_on_a_silent_server() {
    let (socket, address) = port();
    let listener = socket.listen(8).unwrap();
    let server = async {
        for _ in 0..2 {
            let (mut stream, _) = listener.accept().await.unwrap();
            assert_eq!(stream.read(&mut [0]).await.unwrap(), 0);
        }
    };
    let policy = Policy {
        silence: 20 * MS,
        attempts: 2,
        ..POLICY
    };
    let ((), (state, _)) = tokio::join!(server, run(address, policy, empty()));
    assert_eq!(state, ClientState::GaveUp);
}

#[tokio::test]
async fn all_that_is_said_before_the_server_is_up_arrives_in_order() {
    let (socket, address) = port();
    // More than the machine's queue holds.
    let said = Vec::from_iter((0..20).map(|number| number.to_string()));
    let server = async {
        sleep(30 * MS).await;
        let (stream, _) = socket.listen(8).unwrap().accept().await.unwrap();
        let mut lines = BufReader::new(stream).lines();
        for text in &said {
            assert_eq!(lines.next_line().await.unwrap().as_ref(), Some(text));
        }
        lines.get_mut().write_all(b"bye\n").await.unwrap();
    };
    let policy = Policy {
        attempts: u32::MAX,
        ..POLICY
    };
    let events = iter(said.clone().into_iter().map(ClientEvent::Say));
    let ((), (state, _)) = tokio::join!(server, run(address, policy, events));
    assert_eq!(state, ClientState::Done);
}

#[tokio::test]
async fn a_line_survives_an_event_that_interrupts_it() {
    let (socket, address) = port();
    let listener = socket.listen(8).unwrap();
    let (sender, events) = mpsc::channel(1);
    let server = async {
        let (mut stream, _) = listener.accept().await.unwrap();
        stream.write_all(b"first half, ").await.unwrap();
        sleep(20 * MS).await;
        sender.send(ClientEvent::Say("?".into())).await.unwrap();
        stream.read_exact(&mut [0; 2]).await.unwrap();
        stream.write_all(b"second half\nbye\n").await.unwrap();
    };
    let client = run(address, POLICY, ReceiverStream::new(events));
    let ((), (_, lines)) = tokio::join!(server, client);
    assert_eq!(lines, ["first half, second half"]);
}

/// Leaves the time to the test's calls of `update`.
struct Stopped;

impl Clock for Stopped {
    type Sleep = Pending<()>;

    fn lap(&mut self) -> Duration {
        Duration::ZERO
    }

    fn sleep(&self, _: Duration) -> Pending<()> {
        pending()
    }
}

#[tokio::test]
async fn on_a_port_that_refuses_the_delay_doubles_up_to_its_limit_and_it_gives_up() {
    let (_socket, address) = port();
    let mut deliver = |line| panic!("nobody has sent {line:?}");
    let mut client = Client::new(&mut deliver, address, POLICY).await.unwrap();
    let mut clock = Stopped;
    let mut events = empty();
    let mut delays = Vec::new();
    while !client.is_finished() {
        let step = client.step(&mut deliver, &mut clock, &mut events);
        timeout(PATIENCE, step).await.unwrap().unwrap();
        if client.state() == ClientState::Failed {
            let delay = client.next_deadline().unwrap();
            client.update(&mut deliver, delay).await.unwrap();
            delays.push(delay);
        }
    }
    assert_eq!(client.state(), ClientState::GaveUp);
    assert_eq!(delays, [10, 20, 40, 40, 40].map(|count| count * MS));
}
