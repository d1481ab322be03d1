//! `cargo statechart inspect`: a run on its diagrams, live or from a trace.
//!
//! `recorder` turns the lines of traces into `batch`es. The `page` gets those from the `server`, or
//! has them inside it.

mod batch;
mod layers;
mod live;
mod page;
mod recorder;
mod secret;
mod server;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use anyhow::{bail, ensure};

use self::batch::{Feed, Status};
use self::recorder::Recorder;
use crate::cargo::Project;
use crate::output::{self, Readers};
use crate::signals::{self, Signals};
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
        output::refuse_trace("--html", html)?;
    }
    match &arguments.trace {
        Some(trace) => replay(trace, &arguments),
        None => watch(&arguments),
    }
}

fn replay(trace: &Path, arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let feed = Arc::new(Feed::default());
    let mut recorder = Recorder::new(Arc::clone(&feed), None);
    let files = if trace.is_dir() {
        traces_in(trace, &mut recorder)?
    } else {
        vec![trace.to_owned()]
    };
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

fn traces_in(folder: &Path, recorder: &mut Recorder) -> anyhow::Result<Vec<PathBuf>> {
    let files = trace_file::files_in(folder)?.into_iter();
    let (traces, others): (Vec<_>, _) = files.partition(|file| trace_file::is_trace(file));
    ensure!(
        !traces.is_empty(),
        "{} holds no .jsonl file that is a trace",
        folder.display()
    );
    for file in others {
        recorder.notice(format!(
            "{} is not a trace, and is left out",
            file.display()
        ));
    }
    Ok(traces)
}

fn watch(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let project = Project::new("run", &arguments.cargo_arguments)?;
    let signals = Signals::catch()?;
    let feed = Arc::new(Feed::default());
    let mut recorder = Recorder::new(Arc::clone(&feed), Some(project.root().to_owned()));
    if let Some(html) = &arguments.html {
        if live::build(&project, &signals, &mut recorder)?.is_some() {
            bail!("the program could not be built");
        }
        let exit = live::run(&project, &signals, &mut recorder)?;
        export(&recorder, &feed, html, arguments.open)?;
        return Ok(signals::exit_code(exit));
    }
    let address = serve(feed, arguments)?;
    eprintln!("Watch the run at {address}");
    let (exit, shown) = match live::build(&project, &signals, &mut recorder)? {
        Some(failure) => (failure, "The build's errors are".to_owned()),
        None => (
            live::run(&project, &signals, &mut recorder)?,
            recorder.summary(),
        ),
    };
    if !signals.has_any() {
        eprintln!("{shown} at {address} (Ctrl-C to quit)");
        signals.wait_for_any();
    }
    Ok(signals::exit_code(exit))
}

fn serve(feed: Arc<Feed>, arguments: &Arguments) -> anyhow::Result<String> {
    let addresses = server::start(feed, arguments.port.unwrap_or(0))?;
    if arguments.open {
        show(addresses.for_one_visit.as_ref());
    }
    Ok(addresses.page)
}

fn export(recorder: &Recorder, feed: &Feed, html: &Path, open: bool) -> anyhow::Result<()> {
    output::write(html, Readers::OnlyOwner, |file| page::export(feed, file))?;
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
