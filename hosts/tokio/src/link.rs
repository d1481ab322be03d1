//! A connection that carries lines of text.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

/// In bytes, with the line's ending.
pub const LONGEST_LINE: usize = 64 * 1024;

pub struct Link {
    stream: BufReader<TcpStream>,
    /// What has come of the next line.
    partial: Vec<u8>,
}

impl Link {
    pub async fn connect(server: SocketAddr) -> io::Result<Self> {
        Ok(Self {
            stream: BufReader::new(TcpStream::connect(server).await?),
            partial: Vec::new(),
        })
    }

    /// The next whole line, without its ending. It is safe to cancel, as an `await` rule needs: what
    /// has been read stays in `partial`.
    pub async fn next_line(&mut self) -> io::Result<String> {
        let room = LONGEST_LINE - self.partial.len();
        let mut limited = (&mut self.stream).take(room as u64);
        limited.read_until(b'\n', &mut self.partial).await?;

        let mut line = std::mem::take(&mut self.partial);
        if line.pop_if(|last| *last == b'\n').is_none() {
            return Err(match line.len() {
                LONGEST_LINE => io::Error::new(ErrorKind::InvalidData, "the line is too long"),
                _ => ErrorKind::UnexpectedEof.into(),
            });
        }
        line.pop_if(|last| *last == b'\r');
        String::from_utf8(line).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
    }

    pub async fn write_line(&mut self, text: &str) -> io::Result<()> {
        self.stream.write_all(format!("{text}\n").as_bytes()).await
    }
}
