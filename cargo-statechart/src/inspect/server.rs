//! Serves the page and its batches, on the loopback address. No request makes it read a file.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Context;

use super::batch::Feed;
use super::page;

/// How long a request may take to arrive, and how long its answer waits for a batch.
const PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_REQUEST: u64 = 1 << 16;
/// An answer ends with the batch that passes this, so that the page gets on with its work.
const ANSWER_BYTES: usize = 4 << 20;

/// Gives the page's address.
pub fn start(feed: Arc<Feed>, port: u16) -> anyhow::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port} of 127.0.0.1"))?;
    let address = format!("http://{}/", listener.local_addr()?);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let feed = Arc::clone(&feed);
            // An error means that the browser has gone.
            thread::spawn(move || answer(&stream, &feed).ok());
        }
    });
    Ok(address)
}

fn answer(stream: &TcpStream, feed: &Feed) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let mut input = BufReader::new(stream.take(LONGEST_REQUEST));
    let mut head = Vec::new();
    // Up to a line that holds nothing but its end.
    while input.read_until(b'\n', &mut head)? > "\r\n".len() {}
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    if !request
        .parse(&head)
        .is_ok_and(|status| status.is_complete())
    {
        return refuse(stream, "400 Bad Request");
    }
    if !is_for_this_host(request.headers) {
        return refuse(stream, "421 Misdirected Request");
    }
    if request.method != Some("GET") {
        return refuse(stream, "501 Not Implemented");
    }
    let path = request.path.unwrap_or_default();
    if path == "/" {
        return send(
            stream,
            "200 OK",
            "text/html; charset=utf-8",
            &[page::served()],
        );
    }
    let Some(Ok(first)) = path.strip_prefix("/batches/").map(str::parse) else {
        return refuse(stream, "404 Not Found");
    };
    let mut batches = feed.since(first, PATIENCE);
    let mut bytes = 0;
    batches.retain(|batch| {
        bytes += batch.len();
        bytes - batch.len() < ANSWER_BYTES
    });
    send(stream, "200 OK", "application/octet-stream", &batches)
}

/// A site can point a name of its own at 127.0.0.1, and the browser would then let it read the run.
/// The port is left free, since a tunnel changes it.
fn is_for_this_host(headers: &[httparse::Header]) -> bool {
    let mut hosts = headers
        .iter()
        .filter(|header| header.name.eq_ignore_ascii_case("host"));
    let (Some(host), None) = (hosts.next(), hosts.next()) else {
        return false;
    };
    let host = String::from_utf8_lossy(host.value).to_ascii_lowercase();
    let (name, port) = host.split_once(':').unwrap_or((&host, "80"));
    matches!(name, "127.0.0.1" | "localhost") && port.parse::<u16>().is_ok()
}

fn refuse(stream: &TcpStream, status: &str) -> io::Result<()> {
    send(stream, status, "text/plain", &[status])
}

fn send(
    stream: &TcpStream,
    status: &str,
    media_type: &str,
    body: &[impl AsRef<[u8]>],
) -> io::Result<()> {
    let length: usize = body.iter().map(|part| part.as_ref().len()).sum();
    let mut output = BufWriter::new(stream);
    write!(
        output,
        "HTTP/1.1 {status}\r\n\
         Content-Type: {media_type}\r\n\
         Content-Length: {length}\r\n\
         Cache-Control: no-store\r\n\
         Connection: close\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\n\
         X-Content-Type-Options: nosniff\r\n\
         X-Frame-Options: DENY\r\n\r\n"
    )?;
    for part in body {
        output.write_all(part.as_ref())?;
    }
    output.flush()
}
