//! What the server answers, and to whom.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::{DOOR, folder_with, inspect};

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(folder: &std::path::Path) -> Self {
        let mut process = (inspect(folder)
            .arg("run.jsonl")
            .stderr(Stdio::piped())
            .spawn())
        .unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line.split('/').nth(2).expect(&line).to_owned();
        Self { process, address }
    }

    fn ask(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream
            .write_all(format!("{request}\r\n\r\n").as_bytes())
            .unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        String::from_utf8_lossy(&answer).into_owned()
    }

    fn get(&self, path: &str, host: &str) -> String {
        self.ask(&format!("GET {path} HTTP/1.1\r\nHost: {host}"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn code(answer: &str) -> &str {
    answer.split(' ').nth(1).unwrap()
}

#[test]
fn only_requests_for_its_own_host_are_answered() {
    let folder = folder_with(&[("run.jsonl", DOOR)]);
    let server = Server::start(folder.path());
    assert!(server.address.starts_with("127.0.0.1:"));
    for host in [&server.address, "localhost:8000", "LOCALHOST"] {
        assert!(server.get("/", host).contains("<!doctype html>"));
        assert!(server.get("/batches/0", host).contains("entrée"));
    }
    for host in [
        "other.invalid",
        "localhost.invalid",
        "localhost:1@other.invalid",
        "",
    ] {
        for path in ["/", "/batches/0"] {
            let answer = server.get(path, host);
            assert!(
                answer.ends_with("\r\n\r\n421 Misdirected Request"),
                "{answer}"
            );
        }
    }
    assert_eq!(code(&server.ask("GET / HTTP/1.0")), "421");
}

#[test]
fn nothing_but_the_page_and_the_run_is_served() {
    let folder = folder_with(&[("run.jsonl", DOOR), ("door.rs", "")]);
    let server = Server::start(folder.path());
    for path in [
        "/door.rs",
        "/run.jsonl",
        "/batches/../door.rs",
        "/batches/-1",
    ] {
        assert_eq!(code(&server.get(path, "localhost")), "404");
    }
    assert_eq!(
        code(&server.ask("POST / HTTP/1.1\r\nHost: localhost")),
        "501"
    );
    assert_eq!(code(&server.ask("nonsense")), "400");
}

#[test]
fn a_port_in_use_is_named() {
    let folder = folder_with(&[("run.jsonl", DOOR)]);
    let server = Server::start(folder.path());
    let (_, port) = server.address.split_once(':').unwrap();
    let second = inspect(folder.path())
        .args(["run.jsonl", "--port", port])
        .output()
        .unwrap();
    let message = String::from_utf8(second.stderr).unwrap();
    assert!(
        message.contains(&format!("cannot listen on port {port}")),
        "{message}"
    );
}
