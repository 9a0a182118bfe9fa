//! Takes what a pixel shader computes from parameters alone out of it, for the host to compute once.
//!
//! D3DX called that a preshader. Vertex shaders are left alone: a draw has too few vertices to repay the host's time.

mod formulas;
mod hoist;
mod preshader;

use fxport_ir::source::Span;
use fxport_ir::{Function, Global, Id, Type};
use rustc_hash::FxHashMap;

use self::formulas::Formulas;
pub use self::preshader::Preshader;
use crate::legalise::Code;
use crate::ranges::{Range, Ranges};
use crate::summary::Summaries;

/// What every device can bind as uniforms. Results that do not fit stay in the shader.
const MAX_ROWS: u32 = 1024;

/// The preshader of a module's one program.
pub(crate) struct Preshading {
    /// The program's uniforms, each with its number of rows. The results are added.
    pub uniforms: Vec<(Id<Global>, u32)>,
    pub preshader: Preshader,
    /// What is known of each result, so that no guard comes back for lack of it.
    pub ranges: FxHashMap<Id<Global>, Range>,
}

impl Preshading {
    pub fn new(uniforms: Vec<(Id<Global>, u32)>) -> Self {
        Self {
            uniforms,
            preshader: Preshader::default(),
            ranges: FxHashMap::default(),
        }
    }
}

pub(crate) fn run(all: &mut Code) {
    let (Some(preshading), &[vertex, entry]) = (&mut all.preshading, all.entries) else {
        return;
    };
    let mut formulas = Formulas::new(all.module, &preshading.uniforms);
    // The linker's own summaries date from before the passes above.
    let summaries = Summaries::default();
    let Some(hoisted) = hoist::from_entry(
        all.module,
        [all.summaries, &summaries],
        &mut formulas,
        [vertex, entry],
    ) else {
        return;
    };
    // Each operation got a uniform, but the shader reads only those of the last operations.
    let named = summaries.reach(all.module, &[hoisted]).1;
    let results: Vec<_> = (named.into_iter())
        .filter_map(|global| Some((global, formulas.computed_for(global)?)))
        .collect();
    let rows = |&(global, _): &(Id<Global>, _)| {
        (
            global,
            all.module.rows(all.module.globals[global].ty) as u32,
        )
    };
    let (given, added) = (
        &preshading.uniforms,
        Vec::from_iter(results.iter().map(rows)),
    );
    if given
        .iter()
        .chain(&added)
        .map(|&(_, rows)| rows)
        .sum::<u32>()
        > MAX_ROWS
    {
        return;
    }
    let ranges = Ranges::of_formulas(&formulas.module);
    preshading.ranges = (results
        .iter()
        .map(|&(global, formula)| (global, ranges.of(formula).finite())))
    .collect();
    preshading.preshader = Preshader::new(
        formulas.module,
        results.into_iter().map(|(_, formula)| formula).collect(),
    );
    preshading.uniforms.extend(added);
    all.functions = summaries.reach(all.module, &[vertex, hoisted]).0;
    *all.functions
        .last_mut()
        .expect("a root comes after its callees") = entry;
    all.module.functions[entry] = std::mem::replace(
        &mut all.module.functions[hoisted],
        Function::new("", Type::Void, Span::NONE),
    );
}
