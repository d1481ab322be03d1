//! Waiting for a child process, so that it does not outlive the tool.

use std::io;
use std::process::{Child, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

const POLL: Duration = Duration::from_millis(25);
/// How long a child has to end after a SIGTERM, before it is killed.
const GRACE: Duration = Duration::from_secs(3);

/// Once there is one, Ctrl-C and SIGTERM no longer end the tool by themselves.
#[derive(Default)]
pub struct Signals {
    interrupted: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let signals = Self::default();
        signal_hook::flag::register(SIGINT, Arc::clone(&signals.interrupted))?;
        signal_hook::flag::register(SIGTERM, Arc::clone(&signals.terminated))?;
        Ok(signals)
    }

    /// Whether the user has asked the tool to end.
    pub fn has_any(&self) -> bool {
        self.interrupted.load(SeqCst) || self.terminated.load(SeqCst)
    }

    /// For a Ctrl-C that was meant for the child alone.
    pub fn forget_interrupt(&self) {
        self.interrupted.store(false, SeqCst);
    }

    pub fn wait_for_any(&self) {
        while !self.has_any() {
            thread::sleep(POLL);
        }
    }

    /// Calls `meanwhile` again and again, the last time after the child's end. A SIGTERM is passed on.
    /// Ctrl-C is not, since the terminal sends that to the child too.
    pub fn wait(&self, child: &mut Child, mut meanwhile: impl FnMut()) -> io::Result<ExitStatus> {
        let mut asked: Option<Instant> = None;
        loop {
            let exit = child.try_wait()?;
            if exit.is_none() && self.terminated.load(SeqCst) {
                match asked {
                    None => {
                        terminate(child)?;
                        asked = Some(Instant::now());
                    }
                    Some(asked) if asked.elapsed() > GRACE => child.kill()?,
                    Some(_) => {}
                }
            }
            meanwhile();
            match exit {
                Some(exit) => return Ok(exit),
                None => thread::sleep(POLL),
            }
        }
    }
}

#[cfg(unix)]
fn terminate(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    Ok(kill_process(Pid::from_child(child), Signal::TERM)?)
}

#[cfg(not(unix))]
fn terminate(child: &mut Child) -> io::Result<()> {
    child.kill()
}

/// As a shell gives it: 128 plus the number of a signal.
pub fn exit_code(exit: ExitStatus) -> ExitCode {
    let code = exit.code();
    #[cfg(unix)]
    let code = code.or(std::os::unix::process::ExitStatusExt::signal(&exit).map(|it| 128 + it));
    let code = code.and_then(|code| u8::try_from(code).ok());
    code.map_or(ExitCode::FAILURE, ExitCode::from)
}
