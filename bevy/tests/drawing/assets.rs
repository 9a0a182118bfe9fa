//! Effects, their includes and their textures come through the asset server.

use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy_fxport::{Effect, EffectMaterial, EffectSettings};

use crate::stage::{Stage, on_stage};

const TINTED: &str = "
    float4 Shade() : COLOR { return float4(TINT, 1); }
    technique { pass { PixelShader = compile ps_2_0 Shade(); } }";

impl Stage {
    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join("assets").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn server(&self) -> &AssetServer {
        self.app.world().resource()
    }

    fn show(&mut self, effect: &Handle<Effect>) {
        self.camera_3d();
        self.square(0.0, EffectMaterial::new(effect.clone()));
    }

    fn wait_for_color(&mut self, color: [u8; 3]) {
        self.wait(|stage| {
            assert!(!stage.log().contains("ERROR"));
            stage.draw().at(32, 32) == color
        });
    }

    fn wait_for_failure(&mut self, effect: &Handle<Effect>) -> String {
        self.wait(|stage| stage.server().load_state(effect).is_failed());
        let LoadState::Failed(error) = self.server().load_state(effect) else {
            unreachable!()
        };
        error.to_string()
    }
}

#[test]
fn includes_are_found_as_on_windows_and_settings_apply() {
    on_stage(|stage| {
        stage.write(
            ".found/Common/Red.fxh",
            "#include <green.fxh>\n#define RED 1",
        );
        stage.write(".found/library/green.fxh", "#define GREEN 0.2");
        let includes = "#include \"..\\common\\RED.fxh\"\n#define TINT RED, GREEN, BLUE\n";
        stage.write(".found/effects/tint.fx", [includes, TINTED].concat());
        let settings = |settings: &mut EffectSettings| {
            settings.defines = vec![("BLUE".into(), "0.4".into())];
            settings.include_folders = vec![".found/library".into()];
        };
        let effect = stage
            .server()
            .load_builder()
            .with_settings(settings)
            .load(".found/effects/tint.fx");
        stage.show(&effect);
        stage.wait_for_color([255, 51, 102]);
    });
}

#[test]
fn an_edited_include_reloads_and_a_broken_one_keeps_the_last_good_effect() {
    on_stage(|stage| {
        stage.write("edited.fxh", "#define TINT 1, 0, 0");
        stage.write("edited.fx", ["#include \"edited.fxh\"\n", TINTED].concat());
        let effect = stage.server().load("edited.fx");
        stage.show(&effect);
        stage.wait_for_color([255, 0, 0]);

        stage.write("edited.fxh", "#define TINT 0, 1, 0");
        stage.wait_for_color([0, 255, 0]);

        stage.write("edited.fxh", "#define TINT 0, 0, Missing");
        assert!(stage.wait_for_failure(&effect).contains("Missing"));
        stage.expect([0, 255, 0]);

        stage.write("edited.fxh", "#define TINT 0, 0, 1");
        stage.wait(|stage| stage.draw().at(32, 32) == [0, 0, 255]);
    });
}

#[test]
fn an_include_cannot_leave_the_asset_folder() {
    on_stage(|stage| {
        stage.write("../outside.fxh", "#define TINT 1, 0, 0");
        let absolute = stage
            .folder
            .path()
            .join("outside.fxh")
            .display()
            .to_string();
        for (name, path) in [
            ("relative.fx", "../outside.fxh"),
            ("absolute.fx", &absolute),
        ] {
            stage.write(name, format!("#include \"{path}\"\n{TINTED}"));
            let effect = stage.server().load(name);
            assert!(
                stage
                    .wait_for_failure(&effect)
                    .contains(&format!("{name}:1"))
            );
        }
    });
}

#[test]
fn a_compiled_effect_loads() {
    on_stage(|stage| {
        stage.write(
            "states.fxb",
            include_bytes!("../../../compiler/tests/binaries/states.fxb"),
        );
        let effect: Handle<Effect> = stage.server().load("states.fxb");
        stage.wait(|stage| stage.server().is_loaded(&effect));
        let effects = stage.app.world().resource::<Assets<Effect>>();
        assert!(
            !effects
                .get(&effect)
                .unwrap()
                .reflection()
                .techniques
                .is_empty()
        );
    });
}

#[test]
fn a_damaged_binary_is_a_failed_load() {
    on_stage(|stage| {
        for (name, bytes) in [
            ("cut.xnb", &b"XNBw\x05\0\xFF"[..]),
            ("cut.fxb", b"\x01\x09\xFF\xFE\xFF"),
        ] {
            stage.write(name, bytes);
            let effect = stage.server().load(name);
            assert!(stage.wait_for_failure(&effect).contains("error"));
        }
    });
}

#[test]
fn textures_that_an_effect_names_are_loaded_and_a_missing_one_is_a_warning() {
    on_stage(|stage| {
        let gem = include_bytes!("../../assets/gem.png");
        stage.write("named/Gem.png", gem);
        let source = r#"
            texture Gem < string ResourceName = "gem.PNG"; >; texture Lost < string ResourceName = "lost.png"; >;
            sampler A = sampler_state { Texture = <Gem>; }; sampler B = sampler_state { Texture = <Lost>; };
            #define TINT tex2D(A, float2(0.5, 0.6)).rgb + tex2D(B, 0).rgb
        "#;
        stage.write("named/gem.fx", [source, TINTED].concat());
        let effect = stage.server().load("named/gem.fx");
        stage.show(&effect);
        stage.wait_for_color([95, 190, 248]);
        assert!(stage.log().contains("cannot find `lost.png` for `Lost`"));
    });
}
