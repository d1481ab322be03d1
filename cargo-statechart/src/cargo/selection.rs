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

    /// Cargo's arguments but for a long option and its value.
    pub fn without(&self, option: &str) -> impl Iterator<Item = &OsString> {
        let mut is_value = false;
        self.for_cargo.iter().filter(move |&argument| {
            let is_option = argument.to_string_lossy().split('=').next() == Some(option);
            !std::mem::replace(&mut is_value, argument == option) && !is_option
        })
    }

    /// The arguments that decide which packages and features there are.
    pub fn resolving(&self) -> Vec<&str> {
        let flags =
            "--workspace --all --all-features --no-default-features --locked --frozen --offline";
        let options = "-p --package --exclude -F --features --manifest-path --config --target";
        let mut arguments = Vec::from_iter(flags.split(' ').filter(|flag| self.has(flag)));
        for option in options.split(' ') {
            arguments.extend(self.values(option).iter().flat_map(|value| [option, value]));
        }
        arguments
    }

    pub fn selected<'a>(&self, metadata: &'a Metadata) -> Vec<&'a Package> {
        let mut members = metadata.workspace_packages();
        let named = [self.values("-p"), self.values("--package")].concat();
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
