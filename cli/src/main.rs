//! The `fxport` command: thin verbs over the compiler and the runtime.
//!
//! Invariant: results go to standard output and diagnostics to standard error. The exit status is 0 for
//! success, 1 for a rejected effect or a failed job, and 2 for bad usage.

mod check;
mod flags;
mod messages;
mod preprocess;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::messages::Reported;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Converts, checks and draws Direct3D 9 effect files.
#[derive(Parser)]
#[command(name = "fxport", version)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Report errors and warnings, and write nothing
    Check(check::CheckArgs),
    /// Print an effect with its includes, macros and conditionals carried out
    Preprocess(preprocess::PreprocessArgs),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().verb {
        Verb::Check(args) => check::run(args),
        Verb::Preprocess(args) => preprocess::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if !error.is::<Reported>() {
                messages::print_error(&error);
            }
            ExitCode::FAILURE
        }
    }
}
