//! Running cargo with the library's feature `trace` on.

mod selection;

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail};
use cargo_metadata::{Dependency, DependencyKind, Message, Metadata, MetadataCommand, Package};

use self::selection::CommandLine;

const LIBRARY: &str = "statechart-runtime";

/// The user's workspace, and the part of it that their arguments select.
pub struct Project {
    metadata: Metadata,
    line: CommandLine,
    /// What turns `trace` on, such as `sm/trace` where the library is named `sm`.
    features: BTreeSet<String>,
    /// Cargo sets features only on direct dependencies of the selected packages. If the library is
    /// not one, this member, which lies between them and the library, is selected too.
    bridge: Option<String>,
}

impl Project {
    /// `arguments` are those of `cargo run` or `cargo test`.
    pub fn new(arguments: &[OsString]) -> anyhow::Result<Self> {
        let line = CommandLine::new(arguments);
        let mut query = MetadataCommand::new();
        if let Some(manifest) = line.values("--manifest-path").last() {
            query.manifest_path(manifest);
        }
        let metadata = query.no_deps().exec()?;
        let selected = line.selected(&metadata);
        let mut features: BTreeSet<_> = selected.iter().copied().flat_map(trace_features).collect();
        let mut bridge = None;
        if features.is_empty() && !selected.is_empty() {
            match member_with_library(&metadata, &selected) {
                Some(member) => {
                    features.extend(trace_features(member));
                    bridge = Some(member.name.to_string());
                }
                None => eprintln!(
                    "warning: `{}` does not depend on {LIBRARY} itself, so the feature `trace` \
                     cannot be turned on for it. Add that dependency, or pass a feature that \
                     turns `trace` on",
                    selected[0].name
                ),
            }
        }
        Ok(Self {
            metadata,
            line,
            features,
            bridge,
        })
    }

    /// The folder at which the relative source paths in a trace start.
    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    pub fn target_directory(&self) -> &Path {
        self.metadata.target_directory.as_std_path()
    }

    /// `cargo SUBCOMMAND OPTIONS..` with the user's arguments.
    pub fn command(&self, subcommand: &str, options: &[&str]) -> Command {
        let mut command = self.without_program_arguments(subcommand, options);
        if !self.line.for_program.is_empty() {
            command.arg("--").args(&self.line.for_program);
        }
        command
    }

    /// The command that runs the user's program.
    pub fn program(&self) -> anyhow::Result<Command> {
        if self.bridge.is_none() {
            return Ok(self.command("run", &[]));
        }
        // `cargo run` takes only one package.
        let (executable, manifest) = self.build_program()?;
        let mut command = Command::new(executable);
        command.args(&self.line.for_program);
        command.envs(manifest.parent().map(|dir| ("CARGO_MANIFEST_DIR", dir)));
        Ok(command)
    }

    fn without_program_arguments(&self, subcommand: &str, options: &[&str]) -> Command {
        let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        command.arg(subcommand).args(options);
        for feature in &self.features {
            command.args(["--features", feature]);
        }
        if let Some(bridge) = &self.bridge {
            command.args(["--package", bridge]);
            // Naming one package would otherwise drop those that were selected by default.
            if self.line.package_specs().is_empty() {
                for package in self.line.selected(&self.metadata) {
                    command.args(["--package", &package.name]);
                }
            }
        }
        command.args(&self.line.for_cargo);
        command
    }

    /// Gives the paths of the executable and of its package's manifest.
    fn build_program(&self) -> anyhow::Result<(PathBuf, PathBuf)> {
        let output = self
            .without_program_arguments("build", &["--message-format=json-render-diagnostics"])
            .stderr(Stdio::inherit())
            .output()
            .context("cannot start cargo")?;
        if !output.status.success() {
            bail!("the program could not be built");
        }
        let selected = self.line.selected(&self.metadata);
        let is_named =
            !self.line.values("--bin").is_empty() || !self.line.values("--example").is_empty();
        let mut programs = Vec::new();
        for message in Message::parse_stream(&output.stdout[..]) {
            if let Message::CompilerArtifact(artifact) = message?
                && let Some(executable) = artifact.executable
                && let Some(package) = selected.iter().find(|p| p.id == artifact.package_id)
                && (is_named
                    || package
                        .default_run
                        .iter()
                        .all(|name| *name == artifact.target.name))
            {
                programs.push((executable.into(), artifact.manifest_path.into()));
            }
        }
        match <[_; 1]>::try_from(programs) {
            Ok([program]) => Ok(program),
            Err(_) => {
                bail!("name the one program to run, with `-- --bin NAME` or `-- --example NAME`")
            }
        }
    }
}

fn trace_features(package: &Package) -> Vec<String> {
    let feature = |dependency: &Dependency| {
        let name = dependency.rename.as_deref().unwrap_or(LIBRARY);
        let if_enabled = if dependency.optional { "?" } else { "" };
        format!("{name}{if_enabled}/trace")
    };
    linked(package)
        .filter(|dependency| dependency.name == LIBRARY)
        .map(feature)
        .collect()
}

fn linked(package: &Package) -> impl Iterator<Item = &Dependency> {
    (package.dependencies.iter()).filter(|dependency| dependency.kind != DependencyKind::Build)
}

/// The nearest member of the workspace that `selected` depend on, and that depends on the library.
fn member_with_library<'a>(
    metadata: &'a Metadata,
    selected: &[&'a Package],
) -> Option<&'a Package> {
    let members = metadata.workspace_packages();
    let mut reached = selected.to_vec();
    let mut next = 0;
    while let Some(&package) = reached.get(next) {
        if !trace_features(package).is_empty() {
            return Some(package);
        }
        for dependency in linked(package).filter(|dependency| dependency.path.is_some()) {
            let member = members
                .iter()
                .find(|member| *member.name == dependency.name);
            if let Some(member) = member.filter(|member| reached.iter().all(|p| p.id != member.id))
            {
                reached.push(member);
            }
        }
        next += 1;
    }
    None
}
