//! The errors and warnings for each effect under `mistakes/`.

use fxport_compiler::{DiagnosticFormat, Options};

#[test]
fn diagnostics_point_at_the_mistake() {
    insta::glob!("mistakes/*.fx", |path| {
        let compiled = fxport_compiler::compile(
            path.file_name().unwrap(),
            std::fs::read(path).unwrap(),
            &Options::new(),
        );
        let diagnostics = compiled.map_or_else(|errors| errors, |effect| effect.warnings());
        assert!(!diagnostics.is_empty());
        insta::assert_snapshot!(diagnostics.render(DiagnosticFormat::Plain));
    });
}

#[test]
fn a_fault_on_line_zero_is_printed() {
    let failure = fxport_compiler::compile(
        "a.fx",
        "#line 0\n#error no",
        &fxport_compiler::Options::new(),
    );
    assert!(failure.unwrap_err().to_string().contains("#error no"));
}
