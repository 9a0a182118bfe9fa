//! `fxport check`: compiles and links effects, and reports what is wrong with them.

use std::sync::Arc;

use anyhow::Result;
use fxport_compiler::{CompiledEffect, TranslateOptions, translate};

use crate::batch::Batch;
use crate::inputs::Input;
use crate::watch;

#[derive(clap::Args)]
pub(crate) struct CheckArgs {
    /// Keep running, and check each effect again when its files change
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    batch: Batch,
}

pub(crate) fn run(CheckArgs { watch, batch }: CheckArgs) -> Result<()> {
    let options = TranslateOptions::new().targets([]);
    let task = |_: &Input, effect: &Arc<CompiledEffect>, _: &mut String| {
        Ok(translate(effect, &options).map(drop)?)
    };
    if watch {
        watch::run(&batch, "checked", &task, |_| Ok(()))
    } else {
        batch.run("checked", &task, |_| Ok(()))
    }
}
