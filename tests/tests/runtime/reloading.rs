//! Swapping an effect's code while it is in use.

use std::time::{Duration, Instant};

use fxport_compiler::Options;
use fxport_runtime::{Result, WatchedEffect};
use fxport_tests::{effect, succeed, texture};

use crate::{RED, message};

#[test]
fn values_that_the_host_set_survive_and_the_rest_follow_the_file() -> Result<()> {
    let mut old = effect(
        "float Kept = 1; float Edited = 1; float Retyped; texture Map; technique A {} technique B {}",
    );
    let (kept, map) = (old.parameter("Kept")?, texture(1, &[RED]));
    old.set(&kept, 1.0)?;
    old.set("Retyped", 5.0)?;
    old.set_texture("Map", &map)?;
    old.set_technique("B")?;
    old.reload(&effect(
        "texture Map; float2 Retyped = 3; float Edited = 2; float Kept = 2; technique B {} technique A {}",
    ));
    assert_eq!(
        [
            old.numbers(&kept)?,
            old.numbers("Edited")?,
            old.numbers("Retyped")?
        ]
        .concat(),
        [1.0, 2.0, 3.0, 3.0]
    );
    assert_eq!((old.texture("Map")?, old.technique()), (Some(map), 0));
    Ok(())
}

#[test]
fn a_script_runner_reads_the_newer_script() -> Result<()> {
    let picking = |name| {
        effect(&format!(
            r#"float Script : STANDARDSGLOBAL < string Script = "Technique={name};"; >;
            technique A {{}} technique B {{}}"#
        ))
    };
    let runner = fxport_runtime::ScriptRunner::new(fxport_tests::device(), &picking("A"))?;
    assert_eq!(runner.technique(&picking("B")), Some(1));
    Ok(())
}

/// Refreshes until `done` accepts the outcome. One save can be several events.
fn wait_for(effect: &mut WatchedEffect, done: impl Fn(&Result<bool>) -> bool) -> Result<bool> {
    let start = Instant::now();
    loop {
        let outcome = effect.refresh();
        if done(&outcome) {
            return outcome;
        }
        assert!(
            start.elapsed() < Duration::from_secs(30),
            "the save was never noticed"
        );
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn saving_an_include_reloads_and_a_broken_save_keeps_the_last_good_effect() -> Result<()> {
    let folder = succeed(tempfile::tempdir());
    succeed(std::fs::create_dir(folder.path().join("common")));
    let save = |name: &str, text: &str| {
        succeed(std::fs::write(folder.path().join("draft"), text));
        succeed(std::fs::rename(
            folder.path().join("draft"),
            folder.path().join(name),
        ));
    };
    save("common/gain.fxh", "float Gain = 1;");
    save(
        "main.fx",
        "#include \"common/gain.fxh\"\ntechnique T { pass { } }",
    );
    let mut effect = WatchedEffect::load(folder.path().join("main.fx"), Options::new())?;
    assert!(!effect.refresh()?);

    save("common/gain.fxh", "float Gain = ;");
    assert!(message(wait_for(&mut effect, Result::is_err)).contains("gain.fxh:1:"));
    assert_eq!(effect.numbers("Gain")?, [1.0]);

    save("common/gain.fxh", "float Gain = 2;");
    wait_for(&mut effect, |outcome| matches!(outcome, Ok(true)))?;
    assert_eq!(effect.numbers("Gain")?, [2.0]);

    succeed(std::fs::create_dir(folder.path().join("other")));
    save("common/gain.fxh", "#include \"../other/later.fxh\"");
    assert!(message(wait_for(&mut effect, Result::is_err)).contains("later.fxh"));
    save("other/later.fxh", "float Gain = 3;");
    wait_for(&mut effect, |outcome| matches!(outcome, Ok(true)))?;
    assert_eq!(effect.numbers("Gain")?, [3.0]);
    Ok(())
}

#[test]
fn a_shadowing_include_and_a_replaced_folder_reload() -> Result<()> {
    let root = succeed(tempfile::tempdir());
    let save = |name: &str, text: &str| {
        let path = root.path().join(name);
        succeed(std::fs::create_dir_all(path.with_file_name("")));
        succeed(std::fs::write(path, text));
    };
    let reaches = |effect: &mut WatchedEffect, gain: f32| -> Result<()> {
        while effect.numbers("Gain")? != [gain] {
            wait_for(effect, |outcome| matches!(outcome, Ok(true)))?;
        }
        Ok(())
    };
    let main = "#include \"gain.fxh\"\ntechnique T { pass { } }";
    save("library/gain.fxh", "float Gain = 1;");
    save("mod/main.fx", main);
    let options = Options::new().include_folder(root.path().join("library"));
    let mut effect = WatchedEffect::load(root.path().join("mod/main.fx"), options)?;
    save("mod/GAIN.fxh", "float Gain = 2;");
    reaches(&mut effect, 2.0)?;

    succeed(std::fs::remove_dir_all(root.path().join("mod")));
    assert!(wait_for(&mut effect, Result::is_err).is_err());
    save("mod/main.fx", main);
    reaches(&mut effect, 1.0)?;
    save("mod/gain.fxh", "float Gain = 3;");
    reaches(&mut effect, 3.0)
}
