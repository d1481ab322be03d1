//! Making the files and folders that the tools write.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::trace_file;

/// Fails if writing to `path`, which `option` names, could destroy a trace. That goes by the content,
/// since a trace may have any name, and several.
pub fn refuse_trace(option: &str, path: &Path) -> anyhow::Result<()> {
    let is_named_so = path.extension().is_some_and(|ending| ending == "jsonl");
    ensure!(
        !is_named_so && !trace_file::is_trace(path),
        "{option} takes the file to write, and would overwrite {0}. To export that trace: \
         cargo statechart inspect {0} --html run.html",
        path.display()
    );
    Ok(())
}

#[derive(PartialEq)]
pub enum Readers {
    Anyone,
    /// For what holds a run's steps.
    OnlyOwner,
}

/// Makes the file's folder too.
pub fn write(
    path: &Path,
    readers: Readers,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(true);
    if readers == Readers::OnlyOwner {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = options.open(path)?;
        // The mode above holds only for a file that is new.
        #[cfg(unix)]
        if readers == Readers::OnlyOwner && file.metadata()?.is_file() {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
        let mut file = BufWriter::new(file);
        fill(&mut file)?;
        file.flush()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A folder that only its owner can look into, also if it was there before.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}
