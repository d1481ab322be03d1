//! The client as a loop around `select!`.

use std::pin::{Pin, pin};
use std::time::Duration;

use tokio::select;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::{Command, Commands, Link, Net};

const PING: Duration = Duration::from_secs(10);

/// The texts that wait for a connection, oldest first.
type Kept = [Option<String>; 8];

/// Runs the client until it is told to quit.
pub async fn run(net: &mut Net, commands: &mut Commands) {
    let mut kept = Kept::default();
    loop {
        let attempt = {
            let connecting = pin!(timeout(Duration::from_secs(5), net.connect()));
            keeping(connecting, &mut kept, commands).await
        };
        let Some(attempt) = attempt.map(|attempt| attempt.ok()?.ok()) else {
            return;
        };
        if let Some(mut link) = attempt {
            let has_quit = talk(&mut link, net, &mut kept, commands).await.is_ok();
            link.close().await;
            if has_quit {
                return;
            }
        }
        if keeping(pin!(sleep(Duration::from_secs(1))), &mut kept, commands)
            .await
            .is_none()
        {
            return;
        }
    }
}

/// Keeps what is said while `future` waits. `None` if the client is to quit.
async fn keeping<F: Future>(
    mut future: Pin<&mut F>,
    kept: &mut Kept,
    commands: &mut Commands,
) -> Option<F::Output> {
    loop {
        select! {
            output = &mut future => return Some(output),
            Some(command) = commands.0.recv(), if kept.contains(&None) => match command {
                Command::Say(text) => *kept.iter_mut().find(|place| place.is_none())? = Some(text),
                Command::Quit => return None,
            }
        }
    }
}

/// Ends when the client is to quit, or the connection fails.
async fn talk(
    link: &mut Link,
    net: &mut Net,
    kept: &mut Kept,
    commands: &mut Commands,
) -> std::io::Result<()> {
    let mut next_ping = Instant::now() + PING;
    while let Some(text) = kept[0].take() {
        kept.rotate_left(1);
        link.write(&text).await?;
    }
    loop {
        select! {
            line = link.next_line() => net.deliver(line?),
            Some(command) = commands.0.recv() => match command {
                Command::Say(text) => link.write(&text).await?,
                Command::Quit => return Ok(()),
            },
            () = sleep_until(next_ping) => {
                next_ping += PING;
                link.ping().await?;
            }
        }
    }
}
