//! The two clients whose sizes are compared do the same work.

use std::time::Duration;

use statechart_benches::client::{Command, Commands, Net, hand_written, statechart};
use tokio::time::{Instant, sleep};

async fn log_of(client: impl AsyncFn(&mut Net, &mut Commands)) -> String {
    let seconds = Duration::from_secs;
    let mut net = Net::default();
    // One is refused, one is too slow, one is lost and the last is closed.
    net.attempts.extend(
        [(1, None), (9, Some(9)), (1, Some(25)), (1, Some(99))]
            .map(|(delay, life)| (seconds(delay), life.map(seconds))),
    );
    let (sender, receiver) = tokio::sync::mpsc::channel(1);
    let commands = async {
        for (pause, text) in [(500, "a"), (1000, "b"), (11_000, "c"), (22_000, "d")] {
            sleep(Duration::from_millis(pause)).await;
            assert!(sender.send(Command::Say(text.into())).await.is_ok());
        }
        sleep(seconds(5)).await;
        assert!(sender.send(Command::Quit).await.is_ok());
    };
    let mut receiver = Commands(receiver);
    let start = Instant::now();
    tokio::join!(client(&mut net, &mut receiver), commands);
    let log = net.log.lock().unwrap();
    let entries = log
        .iter()
        .map(|(time, entry)| format!("{} {entry}", (*time - start).as_millis()));
    Vec::from_iter(entries).join(", ")
}

#[tokio::test(start_paused = true)]
async fn both_clients_do_the_same_at_the_same_times() {
    let expected = "0 connect, 2000 connect, 8000 connect, 9007 a, 9014 b, 9014 hello, 12507 c, 19007 ping, \
        29007 ping, 34007 close, 35007 connect, 36014 d, 36014 hello, 39507 close";
    assert_eq!(log_of(statechart::run).await, expected);
    assert_eq!(log_of(hand_written::run).await, expected);
}
