//! Builds C and C++ programs against the committed header and the libraries, and runs them.
#![cfg(unix)]

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_example_links_statically_and_writes_its_files() {
    let folder = build(
        "cc",
        &["-std=c99"],
        "examples/compile.c",
        "libfxport_capi.a",
    );
    let listing = run(Command::new(folder.path().join("program")).current_dir(&folder));
    assert_eq!(listing, "Main-Fade.wgsl\nMain-Fade.spv\nmanifest.json\n");
    let wgsl = fs::read_to_string(folder.path().join("Main-Fade.wgsl")).unwrap();
    assert!(
        wgsl.contains("0.75") && wgsl.contains("0.59"),
        "the macro or the include is missing:\n{wgsl}"
    );
    run(Command::new("spirv-val").arg(folder.path().join("Main-Fade.spv")));
}

#[test]
fn every_call_works_from_c_and_cpp_through_the_shared_library() {
    let library = format!("{DLL_PREFIX}fxport_capi{DLL_SUFFIX}");
    for (compiler, flags) in [("cc", &["-std=c99"][..]), ("c++", &["-std=c++11", "-xc++"])] {
        let folder = build(compiler, flags, "tests/c/calls.c", &library);
        run(Command::new(folder.path().join("program")).arg(env!("CARGO_PKG_VERSION")));
        let folder = build(compiler, flags, "tests/c/draws.c", &library);
        run(Command::new(folder.path().join("program")).current_dir(&folder));
    }
}

#[test]
fn the_examples_of_release_0_1_still_build_and_run() {
    let library = format!("{DLL_PREFIX}fxport_capi{DLL_SUFFIX}");
    for example in ["compile.c", "manual.c"] {
        let folder = build(
            "cc",
            &["-std=c99"],
            &format!("../tests/releases/0.1/{example}"),
            &library,
        );
        let listing = run(Command::new(folder.path().join("program")).current_dir(&folder));
        assert!(listing.starts_with("Main-Fade."), "{listing}");
    }
}

/// Gives the folder that holds the `program`.
fn build(compiler: &str, flags: &[&str], source: &str, library: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    run(Command::new(compiler)
        .args(["-Wall", "-Wextra", "-Werror", "-pedantic", "-I"])
        .arg(Path::new(CRATE).join("include"))
        .args(flags)
        .arg(Path::new(CRATE).join(source))
        .arg("-xnone")
        .arg(built(library))
        .args(["-lm", "-lpthread", "-ldl", "-o"])
        .arg(folder.path().join("program")));
    folder
}

/// Cargo leaves the libraries beside the test.
fn built(library: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(library)
}

#[track_caller]
fn run(command: &mut Command) -> String {
    let advice = "on Debian, `apt install build-essential spirv-tools`";
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; {advice}"));
    assert!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}
