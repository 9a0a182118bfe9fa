//! Runs one task on many effects, on many threads.
//!
//! Invariant: a failure stops nothing else, and messages come out in the order of the inputs.

use std::collections::BTreeMap;
use std::io::{IsTerminal, stderr};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use fxport_compiler::{CompiledEffect, Options};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use crate::flags::{self, CompileFlags};
use crate::inputs::{self, Input};
use crate::messages::{MessageFormat, Reported, counted, print_message};

const EFFECT_EXTENSIONS: [&str; 6] = ["fx", "fxb", "fxo", "cso", "cg", "cgfx"];
const BARE_SHADER_EXTENSIONS: [&str; 7] = ["fx", "hlsl", "cg", "ps", "psh", "vs", "vsh"];

/// The effects to work on, and how to read them.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Batch {
    /// Effects, folders of them, or `-` for standard input
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// The endings of the files to take from folders [default: fx,fxb,fxo,cso,cg,cgfx]
    #[arg(long = "ext", value_name = "LIST", value_delimiter = ',')]
    extensions: Vec<String>,
    /// How many effects to work on at once [default: one for each core]
    #[arg(short, long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub flags: CompileFlags,
}

/// What became of one effect.
pub(crate) struct Outcome<T> {
    /// Absent if it failed.
    pub value: Option<T>,
    pub dependencies: Vec<PathBuf>,
}

/// Work on one compiled effect. What it adds to the string is printed after the effect's warnings.
pub(crate) trait Task<T>: Fn(&Input, &Arc<CompiledEffect>, &mut String) -> Result<T> + Sync {}

impl<T, F: Fn(&Input, &Arc<CompiledEffect>, &mut String) -> Result<T> + Sync> Task<T> for F {}

impl Batch {
    pub fn inputs(&self) -> Result<Vec<Input>> {
        let chosen: Vec<_> = self.extensions.iter().map(|text| text.trim_start_matches('.')).collect();
        let usual =
            if self.flags.is_bare_shader() { &BARE_SHADER_EXTENSIONS[..] } else { &EFFECT_EXTENSIONS };
        inputs::collect(&self.paths, if chosen.is_empty() { usual } else { &chosen })
    }

    /// Whether the command line names one file, and no folder.
    pub fn is_single(&self) -> bool {
        matches!(&self.paths[..], [path] if !path.is_dir())
    }

    pub fn run<T: Send>(&self, inputs: &[&Input], task: &impl Task<T>) -> Result<Vec<Outcome<T>>> {
        let options = self.flags.options()?;
        let printer = Mutex::new(Printer::new(inputs.len(), self.shows_progress()));
        let work = |(index, input): (usize, &&Input)| {
            let mut messages = String::new();
            let outcome = self.process(input, &options, task, &mut messages);
            printer.lock().unwrap_or_else(PoisonError::into_inner).finish(index, messages);
            outcome
        };
        if inputs.len() <= 1 || self.jobs == Some(NonZeroUsize::MIN) {
            return Ok(inputs.iter().enumerate().map(work).collect());
        }
        let threads = self.jobs.map_or(0, |jobs| jobs.get().min(inputs.len()));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
        let pool = pool.context("cannot start threads; try --jobs 1")?;
        Ok(pool.install(|| inputs.par_iter().enumerate().with_max_len(1).map(work).collect()))
    }

    /// Prints a last line such as "checked 3 effects; 1 failed: a.fx", and fails if any effect did.
    pub fn summarize<T>(
        &self,
        verb: &str,
        inputs: &[&Input],
        outcomes: &[Outcome<T>],
        always: bool,
    ) -> Result<()> {
        let failed = inputs.iter().zip(outcomes).filter(|(_, outcome)| outcome.value.is_none());
        let failed: Vec<_> = failed.map(|(input, _)| format!("\n  {}", input.path.display())).collect();
        if (always || !self.is_single()) && self.is_talkative() {
            let done = counted(outcomes.len() - failed.len(), "effect");
            print_message(&match failed.len() {
                0 => format!("{verb} {done}\n"),
                count => format!("{verb} {done}; {count} failed:{}\n", failed.concat()),
            });
        }
        if failed.is_empty() { Ok(()) } else { Err(Reported.into()) }
    }

    pub fn is_talkative(&self) -> bool {
        !self.flags.quiet && self.flags.message_format != MessageFormat::Json
    }

    fn shows_progress(&self) -> bool {
        self.is_talkative() && !self.is_single() && stderr().is_terminal()
    }

    fn process<T>(
        &self,
        input: &Input,
        options: &Options,
        task: &impl Task<T>,
        messages: &mut String,
    ) -> Outcome<T> {
        let mut dependencies = vec![input.path.clone()];
        let attempt = AssertUnwindSafe(|| {
            let compiled = flags::compile(&input.path, options)?;
            dependencies = match &compiled {
                Ok(effect) => effect.dependencies().into(),
                Err(diagnostics) => diagnostics.dependencies().into(),
            };
            let effect = Arc::new(compiled?);
            *messages += &self.flags.warnings(|| effect.warnings());
            task(input, &effect, messages)
        });
        let crashed = |_| Err(anyhow!("fxport crashed, which is its own bug and not the effect's"));
        let value = catch_unwind(attempt).unwrap_or_else(crashed);
        let value =
            value.map_err(|error| *messages += &self.flags.message_format.error(&error, Some(&input.path)));
        Outcome { value: value.ok(), dependencies }
    }
}

/// Holds back each effect's messages until those of the effects before it are out.
struct Printer {
    next: usize,
    waiting: BTreeMap<usize, String>,
    progress: Option<ProgressBar>,
}

impl Printer {
    fn new(count: usize, shows_progress: bool) -> Self {
        let progress = shows_progress.then(|| {
            let style =
                ProgressStyle::with_template("{bar:40} {pos}/{len} effects").expect("the template is valid");
            ProgressBar::new(count as u64).with_style(style)
        });
        Self { next: 0, waiting: BTreeMap::new(), progress }
    }

    fn finish(&mut self, index: usize, messages: String) {
        self.waiting.insert(index, messages);
        while let Some(messages) = self.waiting.remove(&self.next) {
            self.next += 1;
            match &self.progress {
                Some(progress) if !messages.is_empty() => progress.suspend(|| print_message(&messages)),
                _ => print_message(&messages),
            }
        }
        if let Some(progress) = &self.progress {
            progress.inc(1);
        }
    }
}
