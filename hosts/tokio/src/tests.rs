use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket};
use tokio::time::{Instant, timeout};

use crate::client::{Client, ClientEvent, ClientState, Policy};
use crate::drive;
use crate::link::Link;

const MS: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(60);
const POLICY: Policy = Policy {
    connect_timeout: Duration::from_secs(20),
    silence: Duration::from_secs(30),
    first_delay: Duration::from_millis(10),
    longest_delay: Duration::from_millis(40),
    attempts: 6,
};

/// A loopback port of the test's own. It refuses connections until it is told to listen.
fn port() -> (TcpSocket, Link) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let link = Link::new(socket.local_addr().unwrap());
    (socket, link)
}

fn client(link: &mut Link, policy: Policy) -> (Client, Receiver<String>) {
    let (sender, lines) = channel();
    let deliver = Box::new(move |line| sender.send(line).unwrap());
    (Client::new(link, policy, deliver), lines)
}

/// Sends each text on a connection of its own, and gives the pauses between connections.
async fn serve(listener: TcpListener, texts: &[&str]) -> Vec<Duration> {
    let (mut pauses, mut closed) = (Vec::new(), None::<Instant>);
    for text in texts {
        let (mut stream, _) = listener.accept().await.unwrap();
        pauses.extend(closed.map(|closed| closed.elapsed()));
        stream.write_all(text.as_bytes()).await.unwrap();
        closed = Some(Instant::now());
    }
    pauses
}

#[tokio::test]
async fn it_backs_off_and_reads_on_across_connections() {
    let (socket, mut link) = port();
    let texts = ["", "", "", "one\r\ntwo\n", "three\nbye\nunread\n"];
    let server = serve(socket.listen(8).unwrap(), &texts);
    let (mut client, lines) = client(&mut link, POLICY);
    let both = async { tokio::join!(server, drive(&mut client, &mut link)) };
    let (pauses, ()) = timeout(PATIENCE, both).await.unwrap();

    assert_eq!(client.state(), ClientState::Done);
    assert_eq!(Vec::from_iter(lines.try_iter()), ["one", "two", "three"]);
    for (pause, least) in pauses.iter().zip([10, 20, 40, 10]) {
        assert!(*pause >= least * MS, "{pauses:?}");
    }
}

#[tokio::test]
async fn it_gives_up_on_a_port_that_refuses() {
    let (_socket, mut link) = port();
    let (mut client, _) = client(&mut link, POLICY);
    // Spawned, to show that the machine and its loop can move between threads.
    let task = tokio::spawn(async move {
        drive(&mut client, &mut link).await;
        client.state()
    });
    assert_eq!(
        timeout(PATIENCE, task).await.unwrap().unwrap(),
        ClientState::GaveUp
    );
}

#[tokio::test]
async fn it_hangs_up_on_a_silent_server() {
    let (socket, mut link) = port();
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
    let (mut client, _) = client(&mut link, policy);
    let both = async { tokio::join!(server, drive(&mut client, &mut link)) };
    timeout(PATIENCE, both).await.unwrap();
    assert_eq!(client.state(), ClientState::GaveUp);
}

#[tokio::test]
async fn the_delay_doubles_up_to_its_limit_and_a_line_resets_it() {
    let (_socket, mut link) = port();
    let (mut client, _lines) = client(&mut link, POLICY);
    let mut fail = |events: Vec<ClientEvent>| {
        assert_eq!(client.next_deadline(), Some(POLICY.connect_timeout));
        for event in events.into_iter().chain([ClientEvent::Lost]) {
            assert!(client.send(&mut link, event).is_handled());
        }
        let delay = client.next_deadline()?;
        client.update(&mut link, delay);
        Some(delay.as_millis())
    };
    assert_eq!([(); 4].map(|()| fail(vec![])), [10, 20, 40, 40].map(Some));
    assert_eq!(
        fail(vec![ClientEvent::Connected, ClientEvent::Line("hi".into())]),
        Some(10)
    );
    assert_eq!(
        [(); 4].map(|()| fail(vec![ClientEvent::Connected])),
        [20, 40, 40, 40].map(Some)
    );
    assert_eq!(fail(vec![]), None);
}
