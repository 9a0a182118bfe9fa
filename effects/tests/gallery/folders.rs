//! What holds for every effect's folder. The folders are found on disk, so that none can be left out.

use std::path::{Path, PathBuf};
use std::process::Command;

use fxport_compiler::{
    CompiledEffect, Options, OutputFile, PortOptions, Target, TranslateOptions, Translation,
};
use fxport_gallery::{GALLERY, SIZE, root, source};
use fxport_runtime::headless::Pixels;
use fxport_runtime::scene::{Player, Scene};
use fxport_tests::{device, succeed};

use crate::compare::effect;

#[test]
fn every_folder_has_a_host_and_checks() {
    let hosts: Vec<_> = GALLERY.iter().map(|&(name, _)| name).collect();
    assert_eq!(hosts, names());
    for name in hosts {
        assert!(
            include_str!("main.rs").contains(&format!("/{name}/checks.rs")),
            "{name}'s checks do not run"
        );
    }
}

#[test]
fn every_host_draws_a_picture() {
    for (name, paint) in GALLERY {
        let pixels = succeed(paint(device()).map_err(|error| format!("{name}: {error}")));
        assert_eq!(pixels.size(), SIZE, "{name}");
        assert_shows_something(name, &pixels);
    }
}

#[test]
fn every_scene_draws_a_picture() {
    for name in names() {
        let scene = succeed(Scene::load(root().join(&name).join("scene.json")));
        assert_eq!(scene.effect(), Some(source(&name)));
        let mut player = succeed(Player::new(device(), &scene, &effect(&name)));
        succeed(player.draw());
        assert_shows_something(&name, &succeed(player.read("output")));
    }
}

#[test]
fn the_readme_shows_every_picture() {
    let readme = succeed(std::fs::read_to_string(root().join("README.md")));
    for picture in names().iter().map(|name| format!("{name}/picture.png")) {
        assert!(
            root().join(&picture).exists() && readme.contains(&picture),
            "{picture} is missing"
        );
    }
}

#[test]
fn wgsl_matches_the_snapshots() {
    for path in effect_files() {
        let port = succeed(fxport_compiler::port(&compile(&path), &PortOptions::new()));
        let name = format!("{}.wgsl", path.file_stem().unwrap().display());
        insta::with_settings!({
            snapshot_path => path.parent().unwrap(),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, { insta::assert_snapshot!(name, port.wgsl()) });
    }
}

#[test]
fn spirv_is_valid() {
    let scratch = succeed(tempfile::tempdir());
    for path in effect_files() {
        for file in shaders(&translate(&path, Target::Spirv)) {
            let module = scratch.path().join(&file.name);
            succeed(std::fs::write(&module, &file.content));
            let verdict = Command::new("spirv-val")
                .args(["--target-env", "vulkan1.1"])
                .arg(module)
                .output();
            let verdict = verdict.expect("cannot run spirv-val; install the package spirv-tools");
            let complaint = String::from_utf8_lossy(&verdict.stderr);
            assert!(
                verdict.status.success(),
                "{} of {}: {complaint}",
                file.name,
                path.display()
            );
        }
    }
}

#[track_caller]
fn assert_shows_something(name: &str, pixels: &Pixels) {
    let unlike = pixels
        .values()
        .iter()
        .filter(|pixel| pixel[..3] != pixels.at(0, 0)[..3])
        .count();
    assert!(unlike > 100, "{name} draws a blank picture");
}

/// The effects are models, so they must not even draw a warning.
fn compile(path: &Path) -> CompiledEffect {
    let effect = succeed(fxport_compiler::compile_file(path, &Options::new()));
    assert!(effect.warnings().is_empty(), "{}", effect.warnings());
    effect
}

fn translate(path: &Path, target: Target) -> Translation {
    succeed(fxport_compiler::translate(
        &compile(path),
        &TranslateOptions::new().targets([target]),
    ))
}

fn shaders(translation: &Translation) -> impl Iterator<Item = &OutputFile> {
    translation
        .files()
        .iter()
        .filter(|file| file.target.is_some())
}

fn names() -> Vec<String> {
    let names = entries(root())
        .into_iter()
        .map(|path| path.file_name().unwrap().display().to_string());
    names.filter(|name| source(name).exists()).collect()
}

fn effect_files() -> impl Iterator<Item = PathBuf> {
    let files = names()
        .into_iter()
        .flat_map(|name| entries(&root().join(name)));
    files.filter(|path| path.extension().is_some_and(|extension| extension == "fx"))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = succeed(folder.read_dir())
        .map(|entry| succeed(entry).path())
        .collect();
    paths.sort();
    paths
}
