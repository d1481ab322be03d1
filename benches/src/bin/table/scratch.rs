//! Throwaway packages under `target/`, built by cargo as a user's would be.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wait4::Wait4;

use crate::Result;

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub const BOTH: [Self; 2] = [Self::Debug, Self::Release];

    pub fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
        }
    }

    fn flag(self) -> &'static str {
        match self {
            Self::Debug => "--profile=dev",
            Self::Release => "--profile=release",
        }
    }
}

/// What a build took.
#[derive(Clone, Copy)]
pub struct Cost {
    /// User and system time, of every process and thread.
    pub seconds: f64,
    /// The peak memory of the largest process.
    pub megabytes: f64,
}

pub struct Package {
    folder: PathBuf,
}

impl Package {
    /// An empty library with one dependency, at the version that the workspace has locked.
    pub fn new(name: &str, dependency: &str) -> Result<Self> {
        let workspace = Path::new(BENCHES).join("..");
        let folder = workspace.join("target/bench-scratch").join(name);
        fs::create_dir_all(folder.join("src"))?;
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let package = Self { folder };
        let manifest = format!(
            "[workspace]\n[package]\nname = \"scratch\"\nedition = \"2024\"\n\
             [dependencies]\n{dependency}\n"
        );
        package.write("Cargo.toml", &manifest)?;
        package.write("src/lib.rs", "")?;
        Ok(package)
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.folder.join(file), text)?)
    }

    pub fn build(&self, profile: Profile) -> Result<Cost> {
        self.cargo(&["build", profile.flag()])
    }

    /// Builds the package's own crate from nothing, with its dependencies ready.
    pub fn rebuild(&self, profile: Profile) -> Result<Cost> {
        self.cargo(&["clean", "--package=scratch", profile.flag()])?;
        self.net_build(&[profile.flag()])
    }

    /// Builds the package and its dependencies from nothing.
    pub fn build_cold(&self, profile: Profile) -> Result<Cost> {
        self.cargo(&["clean"])?;
        // Cargo builds a dependency by path incrementally, and one from git or a registry not.
        self.net_build(&[profile.flag(), "--config=build.incremental=false"])
    }

    /// A build, less the time that cargo takes to find that it has nothing to do.
    fn net_build(&self, flags: &[&str]) -> Result<Cost> {
        let command = [&["build"], flags].concat();
        let mut cost = self.cargo(&command)?;
        cost.seconds -= self.cargo(&command)?.seconds;
        Ok(cost)
    }

    pub fn executable(&self, profile: Profile) -> PathBuf {
        self.folder
            .join("target")
            .join(profile.name())
            .join("scratch")
    }

    fn cargo(&self, arguments: &[&str]) -> Result<Cost> {
        let ended = Command::new(env!("CARGO"))
            .args(arguments)
            .args(["--quiet", "--offline", "--target-dir=target"])
            // A compiler cache would answer in the compiler's place.
            .env("RUSTC_WRAPPER", "")
            .current_dir(&self.folder)
            .spawn()?
            .wait4()?;
        if !ended.status.success() {
            let (command, folder) = (arguments.join(" "), self.folder.display());
            return Err(format!("`cargo {command}` failed in {folder}").into());
        }
        Ok(Cost {
            seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
            megabytes: ended.rusage.maxrss as f64 / 1e6,
        })
    }
}

/// A manifest's line for a package in a folder, given from this one.
pub fn path_dependency(name: &str, folder: &str) -> String {
    format!("{name} = {{ path = {:?} }}", format!("{BENCHES}/{folder}"))
}
