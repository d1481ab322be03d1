//! The connection: the machine opens and closes it, and the loop awaits its events.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;

use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::net::TcpStream;

use crate::client::ClientEvent;

pub struct Link {
    server: SocketAddr,
    socket: Socket,
}

enum Socket {
    Closed,
    Connecting(Pin<Box<dyn Future<Output = io::Result<TcpStream>> + Send>>),
    Open(Lines<BufReader<TcpStream>>),
}

impl Link {
    pub fn new(server: SocketAddr) -> Self {
        Self {
            server,
            socket: Socket::Closed,
        }
    }

    pub fn connect(&mut self) {
        self.socket = Socket::Connecting(Box::pin(TcpStream::connect(self.server)));
    }

    pub fn close(&mut self) {
        self.socket = Socket::Closed;
    }

    /// Waits for the next event. Nothing is lost if a timer cancels the wait.
    pub async fn event(&mut self) -> ClientEvent {
        match &mut self.socket {
            Socket::Closed => pending().await,
            Socket::Connecting(connecting) => {
                let Ok(stream) = connecting.await else {
                    self.close();
                    return ClientEvent::Lost;
                };
                self.socket = Socket::Open(BufReader::new(stream).lines());
                ClientEvent::Connected
            }
            Socket::Open(lines) => match lines.next_line().await {
                Ok(Some(line)) => ClientEvent::Line(line),
                Ok(None) | Err(_) => ClientEvent::Lost,
            },
        }
    }
}
