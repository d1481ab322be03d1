//! `cargo statechart inspect`: a run on its diagrams, live or from a trace.
//!
//! `recorder` turns the lines of traces into `batch`es. The `page` gets those from the `server`, or
//! has them inside it.

mod batch;
mod layers;
mod live;
mod page;
mod recorder;
mod server;
mod sources;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, ensure};

use self::batch::{Feed, Status};
use self::live::Program;
use self::recorder::Recorder;
use self::sources::Sources;
use crate::cargo::Project;
use crate::trace_file;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace to replay, or a folder of them. Without one, the program is run
    #[arg(conflicts_with = "cargo_arguments")]
    trace: Option<PathBuf>,
    /// Write the run as one page that works offline, and serve nothing
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, conflicts_with = "html")]
    port: Option<u16>,
    /// Open the page in a browser
    #[arg(long)]
    open: bool,
    /// The arguments of `cargo run`
    #[arg(last = true)]
    cargo_arguments: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    if let Some(html) = &arguments.html {
        ensure!(
            html.extension().is_none_or(|ending| ending != "jsonl"),
            "--html takes the page to write, and would overwrite {0}. To export that trace: \
             cargo statechart inspect {0} --html run.html",
            html.display()
        );
    }
    match &arguments.trace {
        Some(trace) => replay(trace, &arguments),
        None => watch(&arguments),
    }
}

fn replay(trace: &Path, arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let files = if trace.is_dir() {
        trace_file::files_in(trace)?
    } else {
        vec![trace.to_owned()]
    };
    ensure!(
        !files.is_empty(),
        "{} holds no .jsonl file",
        trace.display()
    );
    let feed = Arc::new(Feed::default());
    let mut recorder = Recorder::new(Arc::clone(&feed), Sources::new(None));
    for file in files {
        let mut process = recorder.open(&file)?;
        recorder.read(&mut process)?;
        recorder.close(&process)?;
    }
    recorder.end(Status::Recorded);
    if let Some(html) = &arguments.html {
        export(&recorder, &feed, html, arguments.open)?;
        return Ok(ExitCode::SUCCESS);
    }
    let summary = recorder.summary();
    drop(recorder);
    let address = serve(feed, arguments)?;
    eprintln!("{summary} at {address} (Ctrl-C to quit)");
    loop {
        thread::park();
    }
}

fn watch(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let project = Project::new(&arguments.cargo_arguments)?;
    let mut program = Program::new(&project)?;
    let feed = Arc::new(Feed::default());
    let sources = Sources::new(Some(project.root().to_owned()));
    let mut recorder = Recorder::new(Arc::clone(&feed), sources);
    if let Some(html) = &arguments.html {
        let code = program.record(&mut recorder)?;
        export(&recorder, &feed, html, arguments.open)?;
        return Ok(code);
    }
    let address = serve(feed, arguments)?;
    eprintln!("Watch the run at {address}");
    let code = program.record(&mut recorder)?;
    eprintln!("{} at {address} (Ctrl-C to quit)", recorder.summary());
    program.wait_for_interrupt();
    Ok(code)
}

fn serve(feed: Arc<Feed>, arguments: &Arguments) -> anyhow::Result<String> {
    let address = server::start(feed, arguments.port.unwrap_or(0))?;
    if arguments.open {
        show(address.as_ref());
    }
    Ok(address)
}

fn export(recorder: &Recorder, feed: &Feed, html: &Path, open: bool) -> anyhow::Result<()> {
    page::export(feed, html).with_context(|| format!("cannot write {}", html.display()))?;
    eprintln!("{} written to {}", recorder.summary(), html.display());
    if open {
        show(html.as_os_str());
    }
    Ok(())
}

fn show(page: &OsStr) {
    if let Err(error) = open::that_detached(page) {
        eprintln!("warning: cannot open a browser: {error}");
    }
}
