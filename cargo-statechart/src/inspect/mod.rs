//! `cargo statechart inspect`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`inspect` is not available yet")
}
