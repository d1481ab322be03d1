//! A client of rust-analyzer, with one file open in a project that uses the library.

use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

const CONTENT_MODIFIED: i64 = -32801;
const SERVER_CANCELLED: i64 = -32802;

pub struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
    uri: String,
    text: String,
    /// Numbers both the requests and the versions of the file.
    count: u32,
}

impl Server {
    pub fn open(text: &str) -> Self {
        let library = Path::new(env!("CARGO_MANIFEST_DIR"));
        let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("editor");
        let runtime = library.join("statechart-runtime");
        // A trace's chart is text from the machine that stands before its blocks in the expansion.
        let manifest = format!(
            "[workspace]\n[package]\nname = 'subject'\nedition = '2024'\n[dependencies]\n\
             statechart-runtime = {{ path = {runtime:?}, features = ['trace'] }}\n"
        );
        fs::create_dir_all(project.join("src")).unwrap();
        fs::write(project.join("Cargo.toml"), manifest).unwrap();
        fs::write(project.join("src/main.rs"), text).unwrap();
        fs::copy(library.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
        let in_project = |program: &str| {
            let mut command = Command::new(program);
            let target = project.ancestors().nth(2).unwrap();
            command
                .current_dir(&project)
                .env("CARGO_TARGET_DIR", target);
            command
        };
        let check = in_project(env!("CARGO"))
            .args(["check", "--quiet"])
            .status();
        assert!(check.unwrap().success(), "the subject must compile");

        let program = env::var("RUST_ANALYZER").unwrap_or("rust-analyzer".to_owned());
        let mut command = in_project(&program);
        // It ends with its input, and complains of that.
        let log = fs::File::create(project.join("server.log")).unwrap();
        let process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log);
        let mut process = process.spawn().expect("`.ci/editor` installs the server");
        let mut server = Self {
            answers: BufReader::new(process.stdout.take().unwrap()),
            process,
            uri: format!("file://{}/src/main.rs", project.display()),
            text: text.to_owned(),
            count: 0,
        };
        let settings = json!({
            "rootUri": format!("file://{}", project.display()),
            "capabilities": { "experimental": { "serverStatusNotification": true } },
            "initializationOptions": {
                "checkOnSave": false,
                "cachePriming": { "enable": false },
                "diagnostics": { "experimental": { "enable": true } },
            },
        });
        server.request("initialize", settings);
        server.send(json!({ "method": "initialized", "params": {} }));
        let status = loop {
            let message = server.receive();
            if message["params"]["quiescent"] == true {
                break message["params"].clone();
            }
        };
        assert_eq!(status["health"], "ok", "{status}");
        let file = json!({ "uri": server.uri, "languageId": "rust", "version": 0, "text": text });
        server
            .send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": file } }));
        server
    }

    /// Asks about `offset` in `text`, which must be ASCII.
    pub fn ask(&mut self, method: &str, text: &str, offset: usize) -> Value {
        if text != self.text {
            (self.text, self.count) = (text.to_owned(), self.count + 1);
            let change = json!({
                "textDocument": { "uri": self.uri, "version": self.count },
                "contentChanges": [{ "text": text }],
            });
            self.send(json!({ "method": "textDocument/didChange", "params": change }));
        }
        let line_start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
        let mut params = json!({
            "textDocument": { "uri": self.uri },
            "position": { "line": text[..offset].matches('\n').count(), "character": offset - line_start },
        });
        match method {
            "references" => params["context"] = json!({ "includeDeclaration": true }),
            "rename" => params["newName"] = json!("Renamed"),
            _ => {}
        }
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The range of each of `places` in the latest text, in order and without repeats.
    pub fn ranges(&self, places: &Value) -> Vec<Range<usize>> {
        let offset = |position: &Value| {
            let [line, column] = ["line", "character"].map(|it| position[it].as_u64().unwrap());
            let lines = self.text.split_inclusive('\n').take(line as usize);
            lines.map(str::len).sum::<usize>() + column as usize
        };
        let range = |it: &Value| offset(&it["range"]["start"])..offset(&it["range"]["end"]);
        let mut ranges = Vec::from_iter(places.as_array().into_iter().flatten().map(range));
        ranges.sort_by_key(|range| range.start);
        ranges.dedup();
        ranges
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        loop {
            self.count += 1;
            self.send(json!({ "id": self.count, "method": method, "params": params }));
            let mut answer = self.receive();
            while answer["id"] != self.count || answer["method"].is_string() {
                answer = self.receive();
            }
            match answer["error"]["code"].as_i64() {
                None => return answer["result"].take(),
                Some(CONTENT_MODIFIED | SERVER_CANCELLED) => {}
                Some(_) => panic!("{method} with {params}: {answer}"),
            }
        }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let (body, input) = (message.to_string(), self.process.stdin.as_mut().unwrap());
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut headers = (&mut self.answers).lines().map(Result::unwrap);
        let length = headers.next().expect("the server has ended");
        headers.find(String::is_empty);
        let mut body = vec![0; length["Content-Length: ".len()..].parse().unwrap()];
        self.answers.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }
}
