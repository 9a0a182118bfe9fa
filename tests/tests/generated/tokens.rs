//! Generated programs with their tokens changed, and with what lies between their tokens changed.

use std::panic::catch_unwind;

use fastrand::Rng;
use fxport_compiler::{Target, TranslateOptions, translate};
use fxport_tests::answers::compile;
use fxport_tests::generate::program;
use fxport_tests::succeed;
use wgpu::naga;

use crate::seeds;

/// Tokens that may stand for one another, so that many mutants still pass the checker.
const FAMILIES: &[&str] = &[
    "bool int uint half float double float1 float1x1",
    "bool2 int2 uint2 half2 float2 float1x2 float2x1 float3 int3 bool3 uint3",
    "bool4 int4 uint4 half4 float4 float2x2 int2x2 bool2x2 float1x4 float4x1 float3x3 float4x4",
    "0 1 2 3 4 0.0 0.5 1.0 1.5 2.0 1e30 1e-30 0xFFFFFFFF 2147483647 1u true false",
    "+ - * / % < <= > >= == != && || , & | ^ << >>",
    "= += -= *= /= %= &= |= <<=",
    "abs sign floor ceil round trunc frac saturate sin sqrt rsqrt log exp normalize length any all ddx transpose",
    "min max dot mul step pow fmod atan2 ldexp cross distance reflect",
    "lerp clamp smoothstep mad refract faceforward",
    "break continue return discard",
    "in out inout const uniform static",
    "vs_3_0 vs_1_1 vs_2_0",
    "ps_3_0 ps_1_1 ps_2_0",
];

const GAPS: &[&str] = &[
    " ",
    "\t",
    "\n",
    "\r\n",
    "  \n\n",
    " /* ; } */",
    " /*\r\n*/",
    " // \" { é\n",
    " //\r\n",
    " \\\n",
    " \\\r\n",
];

#[test]
fn whatever_the_checker_accepts_becomes_a_valid_module() {
    let (mut accepted, mut failures) = (0, Vec::new());
    for seed in seeds(150) {
        let (source, mut random) = (program(seed).source(), Rng::with_seed(seed));
        let mut tokens = tokens(&source);
        // Each mutant that is accepted is the next one's start, so they drift away from tame programs.
        for round in 0..6 {
            let mutant = mutate(tokens.clone(), &mut random);
            let text = mutant.join(" ");
            match catch_unwind(|| lowers(&text)).unwrap_or_else(|_| Err("a panic".into())) {
                Ok(true) => (accepted, tokens) = (accepted + 1, mutant),
                Ok(false) => {}
                Err(fault) => failures.push(format!("seed {seed}, round {round}: {fault}\n{text}")),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(
        accepted > 2 * seeds(150).end,
        "only {accepted} mutants were accepted"
    );
}

#[test]
fn spacing_comments_and_line_ends_change_no_output() {
    let options = TranslateOptions::new().targets([Target::Wgsl, Target::Spirv]);
    let files = |source: &str| {
        let translation = succeed(translate(&succeed(compile(source)), &options));
        translation
            .files()
            .iter()
            .map(|file| (file.name.clone(), file.content.clone()))
            .collect::<Vec<_>>()
    };
    for seed in seeds(40) {
        let (source, mut random) = (program(seed).source(), Rng::with_seed(seed));
        let spaced: String = tokens(&source)
            .into_iter()
            .flat_map(|token| [token, GAPS[random.usize(..GAPS.len())]])
            .collect();
        assert!(files(&source) == files(&(spaced + "\n")), "seed {seed}");
    }
}

/// Whether the checker accepts the source. If it does, the WGSL must be written, parsed again and validated.
fn lowers(source: &str) -> Result<bool, String> {
    let Ok(effect) = compile(source) else {
        return Ok(false);
    };
    let translation =
        translate(&effect, &TranslateOptions::new()).map_err(|errors| errors.to_string())?;
    for text in translation
        .files()
        .iter()
        .filter(|file| file.target.is_some())
        .filter_map(|file| file.text())
    {
        let module =
            naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
        let mut validator =
            naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        validator
            .validate(&module)
            .map_err(|error| error.emit_to_string(text))?;
    }
    Ok(true)
}

fn mutate<'a>(mut tokens: Vec<&'a str>, random: &mut Rng) -> Vec<&'a str> {
    let first = random.usize(..tokens.len());
    match random.usize(..12) {
        0 => drop(tokens.remove(first)),
        1 => tokens[first] = tokens[random.usize(..tokens.len())],
        _ => {
            let family = |at: usize| {
                let found = FAMILIES
                    .iter()
                    .find(|family| family.split(' ').any(|word| word == tokens[at]));
                found
                    .filter(|_| tokens[at] != ",")
                    .map(|family| (at, family))
            };
            if let Some((at, family)) = (first..tokens.len()).chain(0..first).find_map(family) {
                tokens[at] = random
                    .choice(family.split(' ').collect::<Vec<_>>())
                    .expect("a family has words");
            }
        }
    }
    tokens
}

/// Splits a generated program, in which operators never touch one another.
fn tokens(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let belongs = |letter: char| match first {
            '0'..='9' => letter.is_ascii_digit() || letter == '.',
            'a'..='z' | 'A'..='Z' | '_' => letter.is_ascii_alphanumeric() || letter == '_',
            _ => [first, letter]
                .iter()
                .all(|&letter| "+-*/%<>=!&|".contains(letter)),
        };
        let (token, after) = rest.split_at(
            rest.find(|letter| !belongs(letter))
                .unwrap_or(rest.len())
                .max(1),
        );
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}
