//! Compares fxport with Direct3D 9 on generated programs. `scripts/differential.py` drives it.
//!
//! A folder holds `scene.json`, and for each program `SEED.fx` and the evaluator's `SEED.ours`. The script adds
//! fxc's `SEED.fxb` and Direct3D 9's `SEED.theirs`.

use std::error::Error;
use std::path::Path;
use std::{fs, io};

use fxport_runtime::Effect;
use fxport_tests::answers::{
    Answer, INPUTS, Outcome, Strip, agree, compile, draw, draw_wgsl, evaluate,
};
use fxport_tests::generate::program;
use serde_json::json;

const USAGE: &str = "\
usage: differential write FOLDER FIRST COUNT   writes programs and the evaluator's answers
       differential check FOLDER               for each seed on standard input, prints the ways that differ
       differential shrink FOLDER SEED         writes SEED-least.fx; prints each name that the reference must
                                               answer, and waits for a line";

/// One program in this many is also drawn from its WGSL text.
const TEXT_SHARE: u64 = 4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A way to run a program, to set against the evaluator.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Reference,
    Binary,
    Source,
    Text,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["write", folder, first, count] => write(folder.as_ref(), first.parse()?, count.parse()?),
        ["check", folder] => check(folder.as_ref()),
        ["shrink", folder, seed] => shrink(folder.as_ref(), seed.parse()?),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(2)
        }
    }
}

fn write(folder: &Path, first: u64, count: usize) -> Result<()> {
    let strip = Strip::new(INPUTS.len());
    let attributes: serde_json::Map<_, _> = strip
        .attributes
        .iter()
        .map(|(semantic, values)| (semantic.to_string(), json!(values)))
        .collect();
    let mesh = json!({ "attributes": attributes, "indices": Vec::from_iter(0..3 * INPUTS.len()) });
    let scene = json!({ "size": strip.size(), "format": "rgba32f", "clear": [0, 0, 0, 0], "mesh": "mesh.json" });
    fs::create_dir_all(folder)?;
    fs::write(folder.join("mesh.json"), mesh.to_string())?;
    fs::write(folder.join("scene.json"), scene.to_string())?;
    for seed in (first..).take(count) {
        write_program(&folder.join(seed.to_string()), &program(seed).source())?;
        println!("{seed}");
    }
    Ok(())
}

/// Says whether the evaluator has an answer.
fn write_program(stem: &Path, source: &str) -> Result<bool> {
    let answer = compile(source).and_then(|effect| evaluate(&effect));
    fs::write(stem.with_extension("fx"), source)?;
    fs::write(stem.with_extension("ours"), serde_json::to_string(&answer)?)?;
    Ok(answer.is_ok())
}

fn check(folder: &Path) -> Result<()> {
    for seed in io::stdin().lines() {
        let seed: u64 = seed?.parse()?;
        let stem = folder.join(seed.to_string());
        let verdict = match read_answer(&stem, "ours") {
            Ok(_) => format!("{:?}", differing(&stem, &ways(&stem, seed))),
            Err(_) => "[Refused]".into(),
        };
        println!("{seed} {verdict}");
    }
    Ok(())
}

fn shrink(folder: &Path, seed: u64) -> Result<()> {
    let original = folder.join(seed.to_string());
    let way = *differing(&original, &ways(&original, seed))
        .first()
        .ok_or("every way agrees")?;
    let (has_answer, name) = (run(&original, way).is_ok(), format!("{seed}-least"));
    let stem = folder.join(&name);
    let ask = |source: &str, needs_reference: bool| {
        let is_valid = write_program(&stem, source).expect("the folder can be written");
        if is_valid && needs_reference {
            println!("{name}");
            io::stdin()
                .read_line(&mut String::new())
                .expect("the script answers");
            return stem.with_extension("fxb").exists();
        }
        is_valid
    };
    let least = program(seed).shrink(|source| {
        ask(source, matches!(way, Way::Reference | Way::Binary))
            && !differing(&stem, &[way]).is_empty()
            && run(&stem, way).is_ok() == has_answer
    });
    ask(&least.source(), true);
    eprintln!(
        "{}Evaluator: {:?}",
        least.source(),
        read_answer(&stem, "ours")
    );
    for way in ways(&stem, 0) {
        eprintln!("{way:?}: {:?}", run(&stem, way));
    }
    Ok(())
}

fn ways(stem: &Path, seed: u64) -> Vec<Way> {
    let is_compiled = stem.with_extension("fxb").exists();
    let applies = |way: &Way| match way {
        Way::Reference | Way::Binary => is_compiled,
        Way::Source => true,
        Way::Text => seed.is_multiple_of(TEXT_SHARE),
    };
    [Way::Reference, Way::Binary, Way::Source, Way::Text]
        .into_iter()
        .filter(applies)
        .collect()
}

fn differing(stem: &Path, ways: &[Way]) -> Vec<Way> {
    let expected = read_answer(stem, "ours").unwrap_or_default();
    ways.iter()
        .copied()
        .filter(|&way| !run(stem, way).is_ok_and(|answer| agree(&expected, &answer)))
        .collect()
}

fn run(stem: &Path, way: Way) -> Outcome {
    let load = |extension| compile(read(stem, extension)?);
    match way {
        Way::Reference => read_answer(stem, "theirs"),
        Way::Binary => draw(Effect::new(load("fxb")?), INPUTS.len()),
        Way::Source => draw(Effect::new(load("fx")?), INPUTS.len()),
        Way::Text => draw_wgsl(&load("fx")?, INPUTS.len(), &[]),
    }
}

fn read_answer(stem: &Path, extension: &str) -> Outcome {
    serde_json::from_slice::<std::result::Result<Answer, String>>(&read(stem, extension)?)
        .map_err(|error| error.to_string())?
}

fn read(stem: &Path, extension: &str) -> std::result::Result<Vec<u8>, String> {
    fs::read(stem.with_extension(extension)).map_err(|error| error.to_string())
}
