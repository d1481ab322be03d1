//! What the server answers, and to whom.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::{DOOR, assert_private, folder_with, inspect};

struct Server {
    process: Child,
    address: String,
    /// The page's path, with its secret.
    page: String,
}

impl Server {
    fn start(folder: &std::path::Path) -> Self {
        Self::with(&mut inspect(folder), folder)
    }

    fn with(command: &mut Command, folder: &std::path::Path) -> Self {
        let mut process = (command
            .arg("run.jsonl")
            .env("CARGO_HOME", folder)
            .stderr(Stdio::piped())
            .spawn())
        .unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line.split('/').nth(2).expect(&line).to_owned();
        let page = format!("/{}/", line.split('/').nth(3).unwrap());
        Self {
            process,
            address,
            page,
        }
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
        let path = path.replace("PAGE/", &self.page);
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
        assert!(server.get("PAGE/", host).contains("<!doctype html>"));
        assert!(server.get("PAGE/batches/0", host).contains("entrée"));
    }
    for host in [
        "other.invalid",
        "localhost.invalid",
        "localhost:1@other.invalid",
        "",
    ] {
        for path in ["PAGE/", "PAGE/batches/0"] {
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
        "PAGE/door.rs",
        "PAGE/run.jsonl",
        "PAGE/batches/../door.rs",
        "PAGE/batches/-1",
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
fn the_run_is_served_only_with_its_own_secret() {
    let folder = folder_with(&[("run.jsonl", DOOR)]);
    let [server, other] = [(); 2].map(|()| Server::start(folder.path()));
    let id = server.get("/run", "localhost");
    let id = format!("/{}/", id.lines().last().unwrap());
    for path in ["/", "/batches/0", "//batches/0", &other.page, &id] {
        assert_eq!(code(&server.get(path, "localhost")), "403", "{path}");
    }
    assert_private(&folder.path().join("statechart-inspector-key"));
}

#[test]
fn a_query_and_a_head_request_are_answered() {
    let folder = folder_with(&[("run.jsonl", DOOR)]);
    let server = Server::start(folder.path());
    let page = server.get("PAGE/?x=1", "localhost");
    let head = server.ask(&format!("HEAD {} HTTP/1.1\r\nHost: localhost", server.page));
    assert_eq!(code(&head), "200");
    assert!(
        page.strip_prefix(&head)
            .unwrap()
            .starts_with("<!doctype html>")
    );
    let bare = server.get(server.page.trim_end_matches('/'), "localhost");
    assert!(bare.contains(&format!("Location: {}\r", server.page)));
}

/// A stand-in for `xdg-open` notes its argument, which other users could read.
#[cfg(target_os = "linux")]
#[test]
fn the_address_that_a_browser_is_started_with_works_once() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let folder = folder_with(&[
        ("run.jsonl", DOOR),
        ("xdg-open", "#!/bin/sh\necho \"$1\" >opened"),
    ]);
    let path = |name| folder.path().join(name);
    fs::set_permissions(path("xdg-open"), PermissionsExt::from_mode(0o700)).unwrap();
    let server = Server::with(
        inspect(folder.path())
            .arg("--open")
            .env("PATH", folder.path()),
        folder.path(),
    );
    let opened = (0..3000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        fs::read_to_string(path("opened"))
            .ok()
            .filter(|text| text.ends_with('\n'))
    });
    let ticket = opened
        .unwrap()
        .trim_end()
        .replace(&format!("http://{}", server.address), "");
    assert!(!server.page.contains(&ticket));
    assert!(server.get(&ticket, "localhost").contains(&server.page));
    assert_eq!(code(&server.get(&ticket, "localhost")), "403");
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
