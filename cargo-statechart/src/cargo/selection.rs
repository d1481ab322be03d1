//! Which packages a cargo command line is about.

use std::ffi::OsString;

use cargo_metadata::{Metadata, Package};
use glob::Pattern;

/// The arguments of `cargo run` or `cargo test`.
pub struct CommandLine {
    /// Those before `--`.
    pub for_cargo: Vec<OsString>,
    /// Those after it.
    pub for_program: Vec<OsString>,
}

impl CommandLine {
    pub fn new(arguments: &[OsString]) -> Self {
        let mut parts = arguments.splitn(2, |argument| argument == "--");
        Self {
            for_cargo: parts.next().unwrap_or_default().to_vec(),
            for_program: parts.next().unwrap_or_default().to_vec(),
        }
    }

    pub fn has(&self, flag: &str) -> bool {
        self.for_cargo.iter().any(|argument| argument == flag)
    }

    /// The values of `option`, written as `--option x`, `--option=x`, `-o x`, `-o=x` or `-ox`.
    pub fn values(&self, option: &str) -> Vec<&str> {
        let is_short = !option.starts_with("--");
        let mut arguments = self.for_cargo.iter().filter_map(|word| word.to_str());
        let mut values = Vec::new();
        while let Some(argument) = arguments.next() {
            values.extend(match argument.strip_prefix(option) {
                Some("") => arguments.next(),
                Some(rest) => rest.strip_prefix('=').or(is_short.then_some(rest)),
                None => None,
            });
        }
        values
    }

    /// What `-p` names.
    pub fn package_specs(&self) -> Vec<&str> {
        [self.values("-p"), self.values("--package")].concat()
    }

    pub fn selected<'a>(&self, metadata: &'a Metadata) -> Vec<&'a Package> {
        let mut members = metadata.workspace_packages();
        let named = self.package_specs();
        if self.has("--workspace") || self.has("--all") {
            let excluded = self.values("--exclude");
            members.retain(|member| !is_among(member, &excluded));
        } else if named.is_empty() {
            return metadata.workspace_default_packages();
        } else {
            members.retain(|member| is_among(member, &named));
        }
        members
    }
}

fn is_among(package: &Package, specs: &[&str]) -> bool {
    specs.iter().any(|&spec| {
        let name = spec.split_once('@').map_or(spec, |(name, _version)| name);
        spec == package.id.repr || Pattern::new(name).is_ok_and(|glob| glob.matches(&package.name))
    })
}
