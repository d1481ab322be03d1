//! `cargo statechart fmt`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`fmt` is not available yet")
}
