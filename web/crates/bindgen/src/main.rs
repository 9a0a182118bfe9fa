//! `fxport-web-bindgen MODULE FOLDER NAME` writes a WebAssembly module's JavaScript and types to a folder.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: fxport-web-bindgen MODULE FOLDER NAME".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true);
    bindgen
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true);
    Ok(bindgen.generate(folder)?)
}
