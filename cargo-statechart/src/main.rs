//! `cargo statechart`: tools for programs that use statechart-runtime.

#![forbid(unsafe_code)]

mod cargo;
mod coverage;
mod drawing;
mod fmt;
mod inspect;
mod output;
mod signals;
mod sources;
mod trace_file;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Cargo passes the subcommand's own name as the first argument.
#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
enum Invocation {
    /// Tools for programs that use statechart-runtime
    #[command(subcommand, version)]
    Statechart(Tool),
}

#[derive(Subcommand)]
enum Tool {
    /// Watch a run on its diagrams, or replay a trace
    Inspect(inspect::Arguments),
    /// Run the tests, and list the states and rules that they never reach
    Coverage(coverage::Arguments),
    /// Format the machines and sequences in Rust files
    Fmt(fmt::Arguments),
}

fn main() -> ExitCode {
    let Invocation::Statechart(tool) = Invocation::parse();
    let result = match tool {
        Tool::Inspect(arguments) => inspect::run(arguments),
        Tool::Coverage(arguments) => coverage::run(arguments),
        Tool::Fmt(arguments) => fmt::run(arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
