//! `cargo statechart fmt`.
//!
//! [`scan`] finds the invocations in a file, and [`outline`] has the compiler parse each.
//! [`layout`] places their words and comments, and gets the Rust between them from [`snippets`].

mod disguise;
mod file;
mod job;
mod layout;
mod outline;
mod project;
mod rustfmt;
mod scan;
mod snippets;
mod source;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, anyhow, ensure};
use similar::TextDiff;
use tempfile::NamedTempFile;

use self::project::{Environment, Selection};
use self::rustfmt::Rustfmt;
use self::scan::Module;
use self::source::Source;

const BOM: &str = "\u{feff}";

#[derive(clap::Args)]
pub struct Arguments {
    /// The files to format. Without any, those of the package or workspace
    files: Vec<PathBuf>,
    /// Change nothing, but print a diff and fail if anything would change
    #[arg(long)]
    check: bool,
    /// Format standard input to standard output
    #[arg(long, conflicts_with = "files")]
    stdin: bool,
    /// Format the rest of standard input with rustfmt too
    #[arg(long, requires = "stdin")]
    rustfmt: bool,
    /// The edition of Rust, in place of the package's
    #[arg(long, value_parser = ["2015", "2018", "2021", "2024"])]
    edition: Option<String>,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let mut formatter = Formatter {
        arguments: &arguments,
        here: env::current_dir()?,
        rustfmts: HashMap::new(),
        seen: HashSet::new(),
        has_failed: false,
    };
    if arguments.stdin {
        formatter.format_standard_input()?;
    } else if arguments.files.is_empty() {
        formatter.format_packages()?;
    }
    for path in &arguments.files {
        let result = formatter.format_named_file(path);
        formatter.report(result);
    }
    Ok(if formatter.has_failed {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

struct Formatter<'a> {
    arguments: &'a Arguments,
    here: PathBuf,
    rustfmts: HashMap<Environment, Rustfmt>,
    /// Several targets may share a file.
    seen: HashSet<PathBuf>,
    has_failed: bool,
}

impl Formatter<'_> {
    fn format_standard_input(&mut self) -> anyhow::Result<()> {
        let name = "<stdin>";
        let old = io::read_to_string(io::stdin()).context("cannot read standard input")?;
        // rust-analyzer runs its formatter in the file's folder.
        let environment = self.environment(self.here.clone())?;
        let text = if self.arguments.rustfmt {
            format_all_rust(&old, self.rustfmt(&environment)?)?
        } else {
            old.clone()
        };
        let (new, _) = self.format_text(name, &text, &environment)?;
        if self.arguments.check {
            self.show_difference(name, &old, &new)
        } else {
            Ok(io::stdout().write_all(new.as_bytes())?)
        }
    }

    fn format_packages(&mut self) -> anyhow::Result<()> {
        for (root, mut environment) in self.arguments.selection.crate_roots()? {
            if let Some(edition) = &self.arguments.edition {
                environment.edition.clone_from(edition);
            }
            let mut files = vec![root];
            while let Some(file) = files.pop() {
                let result = self.format_file(&file.path, &environment);
                let modules = self.report(result).unwrap_or_default();
                files.extend(file.children(&modules).into_iter().rev());
            }
        }
        Ok(())
    }

    fn format_named_file(&mut self, path: &Path) -> anyhow::Result<()> {
        let name = path.display();
        ensure!(
            !path.is_dir(),
            "{name} is a folder; name its files, or its package with `-p`"
        );
        let real = path
            .canonicalize()
            .with_context(|| format!("cannot read {name}"))?;
        let environment = self.environment(project::folder_of(&real))?;
        self.format_file(path, &environment).map(drop)
    }

    /// Gives the modules that the file declares, unless it has been here before.
    fn format_file(
        &mut self,
        path: &Path,
        environment: &Environment,
    ) -> anyhow::Result<Vec<Module>> {
        let name = path
            .strip_prefix(&self.here)
            .unwrap_or(path)
            .display()
            .to_string();
        let cannot_read = || format!("cannot read {name}");
        // A link stays a link, and its target is replaced.
        let path = path.canonicalize().with_context(cannot_read)?;
        if !self.seen.insert(path.clone()) {
            return Ok(Vec::new());
        }
        let old = fs::read_to_string(&path).with_context(cannot_read)?;
        let (new, modules) = self.format_text(&name, &old, environment)?;
        if self.arguments.check {
            self.show_difference(&name, &old, &new)?;
        } else if new != old {
            let result = replace(&path, &new).with_context(|| format!("cannot write {name}"));
            self.report(result);
        }
        Ok(modules)
    }

    /// Gives the new text, and the modules that it declares.
    fn format_text(
        &mut self,
        name: &str,
        text: &str,
        environment: &Environment,
    ) -> anyhow::Result<(String, Vec<Module>)> {
        let (bom, rest) = split_bom(text);
        let source = Source::new(rest.into())
            .map_err(|problem| anyhow!("{name}:{}: {}", problem.line, problem.cause))?;
        let contents = scan::contents(&source);
        if contents.invocations.is_empty() {
            return Ok((text.into(), contents.modules));
        }
        let formatted = file::format(&source, &contents.invocations, self.rustfmt(environment)?)
            .with_context(|| format!("cannot format {name}"))?;
        for warning in formatted.warnings {
            let line = if self.arguments.check {
                warning.line_before
            } else {
                warning.line_after
            };
            eprintln!("warning: {name}:{line}: {}", warning.message);
        }
        Ok((format!("{bom}{}", formatted.text), contents.modules))
    }

    fn environment(&self, folder: PathBuf) -> anyhow::Result<Environment> {
        let edition = match &self.arguments.edition {
            Some(edition) => edition.clone(),
            None => project::edition_at(&folder)?,
        };
        Ok(Environment { folder, edition })
    }

    fn rustfmt(&mut self, environment: &Environment) -> anyhow::Result<&Rustfmt> {
        Ok(match self.rustfmts.entry(environment.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Rustfmt::new(&environment.folder, &environment.edition)?)
            }
        })
    }

    fn show_difference(&mut self, name: &str, old: &str, new: &str) -> anyhow::Result<()> {
        if old != new {
            self.has_failed = true;
            let difference = TextDiff::from_lines(old, new);
            (difference.unified_diff().header(name, name)).to_writer(io::stdout().lock())?;
        }
        Ok(())
    }

    /// An error in one file does not keep the others from being formatted.
    fn report<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        self.has_failed |= result.is_err();
        result.map_err(|error| eprintln!("error: {error:#}")).ok()
    }
}

fn split_bom(text: &str) -> (&str, &str) {
    text.strip_prefix(BOM)
        .map_or(("", text), |rest| (BOM, rest))
}

/// From standard input, rustfmt drops a byte order mark and does not see the line endings.
fn format_all_rust(text: &str, rustfmt: &Rustfmt) -> anyhow::Result<String> {
    let (bom, text) = split_bom(text);
    let formatted = rustfmt
        .format(text, &rustfmt.edition)?
        .map_err(|messages| anyhow!("rustfmt failed:\n{}", messages.trim_end()))?;
    let ending = match rustfmt.settings.newline_style.as_str() {
        "Auto" => file::line_ending(text, 0),
        "Native" if cfg!(windows) => "\r\n",
        "Windows" => "\r\n",
        _ => "\n",
    };
    Ok(format!("{bom}{}", formatted.replace('\n', ending)))
}

/// Replaces a file in one step, so that nothing ever sees half of it.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let permissions = fs::metadata(path)?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");
    let mut file = NamedTempFile::new_in(project::folder_of(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(permissions)?;
    file.persist(path)?;
    Ok(())
}
