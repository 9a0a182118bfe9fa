use std::{env, error::Error, fs, path::Path};

use fxport_compiler::{Options, TranslateOptions, compile_file, translate};

fn main() -> Result<(), Box<dyn Error>> {
    let effect = compile_file("effects/tint.fx", &Options::new())?;
    for path in effect.dependencies() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    for file in translate(&effect, &TranslateOptions::new())?.files() {
        fs::write(Path::new(&env::var("OUT_DIR")?).join(&file.name), &file.content)?;
    }
    Ok(())
}
