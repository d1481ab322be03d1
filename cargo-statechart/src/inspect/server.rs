//! Serves the page and its batches, on the loopback address. No request makes it read a file.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Context;

use super::batch::Feed;
use super::page;
use super::secret::{self, Secrets};

/// How long a request may take to arrive, and how long its answer waits for a batch.
const PATIENCE: Duration = Duration::from_secs(20);
const LONGEST_REQUEST: u64 = 1 << 16;
/// An answer ends with the batch that passes this, so that the page gets on with its work.
const ANSWER_BYTES: usize = 4 << 20;

pub struct Addresses {
    pub page: String,
    /// Leads to the page, once. It is for a browser's command line, which other users can read.
    pub for_one_visit: String,
}

struct Site {
    feed: Arc<Feed>,
    secrets: Secrets,
    ticket: String,
    is_ticket_used: AtomicBool,
}

struct Response {
    status: &'static str,
    /// The one header that responses differ in.
    header: String,
    body: Vec<Arc<[u8]>>,
}

pub fn start(feed: Arc<Feed>, port: u16) -> anyhow::Result<Addresses> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port} of 127.0.0.1"))?;
    let site = Arc::new(Site {
        feed,
        secrets: Secrets::new()?,
        ticket: secret::random()?,
        is_ticket_used: AtomicBool::new(false),
    });
    let host = listener.local_addr()?;
    let addresses = Addresses {
        page: format!("http://{host}/{}/", site.secrets.of_address),
        for_one_visit: format!("http://{host}/{}", site.ticket),
    };
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let site = Arc::clone(&site);
            // An error means that the browser has gone.
            thread::spawn(move || answer(&stream, &site).ok());
        }
    });
    Ok(addresses)
}

fn answer(stream: &TcpStream, site: &Site) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let mut input = BufReader::new(stream.take(LONGEST_REQUEST));
    let mut head = Vec::new();
    // Up to a line that holds nothing but its end.
    while input.read_until(b'\n', &mut head)? > "\r\n".len() {}
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut request = httparse::Request::new(&mut headers);
    let is_whole = request
        .parse(&head)
        .is_ok_and(|status| status.is_complete());
    let response = match request.method {
        _ if !is_whole => Response::refusal("400 Bad Request"),
        _ if !is_for_this_host(request.headers) => Response::refusal("421 Misdirected Request"),
        Some("GET" | "HEAD") => site.get(request.path.unwrap_or_default()),
        _ => Response::refusal("501 Not Implemented"),
    };
    response.send(stream, request.method != Some("HEAD"))
}

impl Site {
    fn get(&self, target: &str) -> Response {
        let path = target.split_once('?').map_or(target, |(path, _query)| path);
        let secret = &self.secrets.of_address;
        match Vec::from_iter(path.split('/'))[1..] {
            ["run"] => Response::text("200 OK", "plain", &self.secrets.run),
            [first] if first == secret || self.takes_ticket(first) => Response {
                status: "303 See Other",
                header: format!("Location: /{secret}/"),
                body: Vec::new(),
            },
            [first, ..] if first != secret => {
                let hint = "Open the whole address that the inspector printed in its terminal.";
                Response::text("403 Forbidden", "plain", hint)
            }
            [_, ""] => Response::text("200 OK", "html", &page::served(&self.secrets.key)),
            [_, "batches", first] => match first.parse() {
                Ok(first) => self.batches(first),
                Err(_) => Response::refusal("404 Not Found"),
            },
            _ => Response::refusal("404 Not Found"),
        }
    }

    fn takes_ticket(&self, ticket: &str) -> bool {
        ticket == self.ticket && !self.is_ticket_used.swap(true, Ordering::SeqCst)
    }

    fn batches(&self, first: usize) -> Response {
        let mut body = self.feed.since(first, PATIENCE);
        let mut bytes = 0;
        body.retain(|batch| {
            bytes += batch.len();
            bytes - batch.len() < ANSWER_BYTES
        });
        Response {
            status: "200 OK",
            header: "Content-Type: application/octet-stream".into(),
            body,
        }
    }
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

impl Response {
    fn refusal(status: &'static str) -> Self {
        Self::text(status, "plain", status)
    }

    fn text(status: &'static str, subtype: &str, text: &str) -> Self {
        Self {
            status,
            header: format!("Content-Type: text/{subtype}; charset=utf-8"),
            body: vec![text.as_bytes().into()],
        }
    }

    fn send(self, stream: &TcpStream, with_body: bool) -> io::Result<()> {
        let Self {
            status,
            header,
            body,
        } = self;
        let length: usize = body.iter().map(|part| part.len()).sum();
        let mut output = BufWriter::new(stream);
        write!(
            output,
            "HTTP/1.1 {status}\r\n\
             {header}\r\n\
             Content-Length: {length}\r\n\
             Cache-Control: no-store\r\n\
             Connection: close\r\n\
             Cross-Origin-Resource-Policy: same-origin\r\n\
             X-Content-Type-Options: nosniff\r\n\
             X-Frame-Options: DENY\r\n\r\n"
        )?;
        for part in body.iter().filter(|_| with_body) {
            output.write_all(part)?;
        }
        output.flush()
    }
}
