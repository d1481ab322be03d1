//! `cargo statechart coverage`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`coverage` is not available yet")
}
