//! Running cargo with the library's feature `trace` on, and with nothing else changed.

mod build;
mod selection;

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use cargo_metadata::{Dependency, DependencyKind, Metadata, MetadataCommand, Package};

pub use self::build::Build;
use self::selection::CommandLine;

const LIBRARY: &str = "statechart-runtime";

/// The user's workspace, and the part of it that their arguments select.
pub struct Project {
    metadata: Metadata,
    subcommand: &'static str,
    line: CommandLine,
    /// What turns `trace` on, such as `sm/trace` where the library is named `sm`.
    features: BTreeSet<String>,
}

impl Project {
    /// `arguments` are those of `subcommand`, which is `run` or `test`.
    pub fn new(subcommand: &'static str, arguments: &[OsString]) -> anyhow::Result<Self> {
        let line = CommandLine::new(arguments);
        let mut query = MetadataCommand::new();
        if let Some(manifest) = line.values("--manifest-path").last() {
            query.manifest_path(manifest);
        }
        let metadata = query.no_deps().exec()?;
        let selected = line.selected(&metadata);
        let with_dev = subcommand == "test" || !line.values("--example").is_empty();
        let dependencies = selected.iter().flat_map(|package| &package.dependencies);
        let features: BTreeSet<_> = dependencies
            .filter(|it| {
                it.kind == DependencyKind::Normal
                    || with_dev && it.kind == DependencyKind::Development
            })
            .filter_map(trace_feature)
            .collect();
        if let (true, Some(package)) = (features.is_empty(), selected.first()) {
            check_indirect_library(package, &line, with_dev)?;
        }
        Ok(Self {
            metadata,
            subcommand,
            line,
            features,
        })
    }

    /// The folder at which the relative source paths in a trace start.
    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    /// Whether a chart's `file` is in the workspace. A member need not be below the root.
    pub fn owns(&self, file: &str) -> bool {
        let members = self.metadata.workspace_packages();
        let folders = members.iter().filter_map(|it| it.manifest_path.parent());
        let mut folders = folders.map(|it| it.as_std_path()).chain([self.root()]);
        folders.any(|folder| self.root().join(file).starts_with(folder))
    }

    pub fn target_directory(&self) -> anyhow::Result<PathBuf> {
        Ok(match self.line.values("--target-dir").last() {
            Some(folder) => path::absolute(folder)?,
            None => self.metadata.target_directory.clone().into(),
        })
    }

    /// The user's command, with these options too.
    pub fn command(&self, options: &[&str]) -> Command {
        let mut command = self.traced(self.subcommand);
        command.args(options).args(&self.line.for_cargo);
        if !self.line.for_program.is_empty() {
            command.arg("--").args(&self.line.for_program);
        }
        command
    }

    /// The command that builds what `cargo run` would, with its messages as JSON. `None` if it is not
    /// clear which program that is, which `cargo run` then says.
    pub fn program_build(&self) -> Option<Command> {
        let mut command = self.traced("build");
        command.arg("--message-format=json");
        command.args(self.line.without("--message-format"));
        if self.line.values("--bin").is_empty() && self.line.values("--example").is_empty() {
            let selected = self.line.selected(&self.metadata);
            let defaults = Vec::from_iter(selected.iter().flat_map(|it| &it.default_run));
            let targets = selected.iter().flat_map(|package| &package.targets);
            let programs = Vec::from_iter(targets.filter(|it| it.is_bin()).map(|it| &it.name));
            let (([name], _) | (_, [name])) = (&defaults[..], &programs[..]) else {
                return None;
            };
            command.args(["--bin", name]);
        }
        Some(command)
    }

    fn traced(&self, subcommand: &str) -> Command {
        let mut command = cargo(subcommand);
        for feature in &self.features {
            command.args(["--features", feature]);
        }
        command
    }
}

fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.arg(subcommand);
    command
}

fn trace_feature(dependency: &Dependency) -> Option<String> {
    let name = dependency.rename.as_deref().unwrap_or(LIBRARY);
    let if_enabled = if dependency.optional { "?" } else { "" };
    (dependency.name == LIBRARY).then(|| format!("{name}{if_enabled}/trace"))
}

/// Cargo sets features only on direct dependencies. Selecting the package in between too would turn
/// on its default features, and so make another program. So this fails unless `trace` is on anyway.
fn check_indirect_library(
    package: &Package,
    line: &CommandLine,
    with_dev: bool,
) -> anyhow::Result<()> {
    let edges = if with_dev { "normal,dev" } else { "normal" };
    let mut tree = cargo("tree");
    tree.args(["--prefix=none", "--format={p}|{f}", "--edges", edges]);
    let output = tree
        .args(line.resolving())
        .stderr(Stdio::inherit())
        .output();
    let output = output.context("cannot start cargo")?;
    ensure!(
        output.status.success(),
        "cargo cannot resolve the dependencies"
    );
    let packages = String::from_utf8_lossy(&output.stdout);
    let prefix = format!("{LIBRARY} v");
    let library = (packages.lines()).find_map(|line| {
        line.strip_prefix(&prefix)?
            .trim_end_matches(" (*)")
            .rsplit_once('|')
    });
    let name = &package.name;
    match library {
        None => eprintln!("warning: `{name}` does not depend on {LIBRARY}"),
        Some((_, features)) if features.split(',').any(|feature| feature == "trace") => {}
        Some((library, _)) => bail!(
            "cargo cannot turn on the feature `trace`, since `{name}` has {LIBRARY} only through \
             another package. Add this line under [dependencies] in {}:\n\n\
             {LIBRARY} = {{ {}, default-features = false }}",
            package.manifest_path,
            source_keys(library)
        ),
    }
    Ok(())
}

/// The keys of a dependency on what `cargo tree` shows as `1.0.0`, `1.0.0 (/path)` or `1.0.0 (URL#commit)`.
fn source_keys(library: &str) -> String {
    let key = |key: &str, value: &str| format!("{key} = {}", toml::Value::from(value));
    let Some((_, source)) = library.strip_suffix(')').and_then(|it| it.split_once(" (")) else {
        return key("version", library);
    };
    let Some((url, _commit)) = source.rsplit_once('#').filter(|_| source.contains("://")) else {
        return key("path", source);
    };
    match url
        .split_once('?')
        .and_then(|(url, query)| Some((url, query.split_once('=')?)))
    {
        Some((url, (name, value))) => format!("{}, {}", key("git", url), key(name, value)),
        None => key("git", url),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_line_to_add_names_the_source_that_is_in_use() {
        for (library, keys) in [
            ("0.1.0", r#"version = "0.1.0""#),
            ("0.1.0 (/src/a (b))", r#"path = "/src/a (b)""#),
            ("0.1.0 (file:///sm#1a2b)", r#"git = "file:///sm""#),
            (
                "0.1.0 (file:///sm?tag=v1#1a2b)",
                r#"git = "file:///sm", tag = "v1""#,
            ),
        ] {
            assert_eq!(super::source_keys(library), keys);
        }
    }
}
