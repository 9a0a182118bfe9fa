//! Depfiles, watching, fxc's spellings and the build script.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::{FXPORT, Project, effect_with};

#[test]
#[cfg(unix)]
fn a_depfile_escapes_its_names() {
    let project = Project::new();
    project.write(
        "a.fx",
        format!("#include \"MY $5 #1.h\"\n{}", effect_with(1)),
    );
    project.write("my $5 #1.h", "");
    project.succeed("convert a.fx -o out --depfile a.d");
    assert_eq!(
        project.read("a.d"),
        "out/a/manifest.json: \\\n  a.fx \\\n  my\\ $$5\\ \\#1.h\nmy\\ $$5\\ \\#1.h:\n"
    );
}

#[test]
fn a_depfile_refuses_a_name_that_make_would_take_for_a_pattern() {
    let project = Project::new();
    project.write("a[1].fx", effect_with(1));
    project
        .fxport("convert a[1].fx -o out --depfile a.d")
        .expect(1)
        .says("because of the '['");
}

#[test]
fn starting_states_are_checked() {
    let project = Project::new();
    for state in [
        "CullMode=99",
        "FogStart=1,2",
        "FogStart=nan",
        "ZFunc=Less|Greater",
        "Viewport=0,0,1,1",
    ] {
        project
            .fxport(&format!("convert effects/tint.fx --state {state}"))
            .expect(2);
    }
    project
        .succeed("convert effects/tint.fx --state ColorWriteEnable=Red|Blue --state AddressU[1]=3");
}

#[test]
fn fxc_spellings_mean_what_ours_do() {
    let project = Project::new();
    let ours = project
        .succeed("convert effects/tint.fx --profile ps_2_0 --entry Paint -DSTRENGTH=7 --row-major")
        .stdout;
    project.write("tint.hlsl", crate::TINT);
    project.succeed(
        "/nologo /T ps_2_0 /E Paint /D STRENGTH=7 /I effects /Zpr /O3 /Fo a.wgsl tint.hlsl",
    );
    project.succeed("convert tint.hlsl -Tps_2_0 /EPaint /DSTRENGTH=7 /Ieffects -Zpr /Fob.wgsl");
    assert_eq!(
        [project.read("a.wgsl"), project.read("b.wgsl")],
        [ours.as_str(); 2]
    );
}

#[test]
fn an_absolute_path_is_no_fxc_flag() {
    let project = Project::new();
    project
        .fxport("check /Data/missing.fx")
        .expect(1)
        .says("cannot read /Data/missing.fx");
    project.succeed("check -I /Engine effects/tint.fx");
}

#[test]
fn an_output_s_name_has_to_suit_its_language() {
    let project = Project::new();
    project
        .fxport("convert --output-file tint.bin effects/tint.fx")
        .expect(2)
        .says("names no language");
    project
        .fxport("convert effects/tint.fx --output-file a.spv --target wgsl")
        .expect(2)
        .says("another language");
    project
        .fxport("convert effects/tint.fx -o a.wgsl")
        .expect(2)
        .says("--output-file");
}

#[test]
fn a_script_for_windows_may_use_any_case_and_backslashes() {
    let project = Project::new();
    project.succeed(r"/NOLOGO /t fx_2_0 /fo bin\a.wgsl effects\tint.fx");
    assert_eq!(project.list("bin"), ["a.wgsl"]);
    project
        .fxport("/Fxa.asm effects/tint.fx")
        .expect(2)
        .says("has no counterpart");
    project
        .fxport("/T fx_4_0 effects/tint.fx")
        .expect(2)
        .says("is fx_2_0");
}

#[test]
fn warnings_can_be_denied() {
    let project = Project::new();
    project.write(
        "a.fx",
        format!("float2 Short = float3(1, 2, 3); {}", effect_with(1)),
    );
    project.succeed("check a.fx").says("truncation");
    project
        .fxport("/WX /Fo a.wgsl a.fx")
        .expect(1)
        .says("truncation")
        .says("1 warning counted as an error");
    assert!(!project.path("a.wgsl").exists());
    project.succeed("check effects --deny-warnings");
}

#[test]
fn a_bare_vertex_shader_keeps_its_outputs() {
    let project = Project::new();
    project.write(
        "v.hlsl",
        "void main(inout float4 place : POSITION, inout float2 uv : TEXCOORD3) {}",
    );
    let wgsl = project.succeed("/T vs_2_0 v.hlsl").stdout;
    let varyings = wgsl
        .split_once("struct Varyings {")
        .unwrap()
        .1
        .split_once('}')
        .unwrap()
        .0;
    assert!(varyings.contains("@location(0) texcoord3: vec2f"), "{wgsl}");
}

/// A running `--watch`, and the lines that it prints.
struct Watching(Child, mpsc::Receiver<String>);

impl Watching {
    fn start(project: &Project, folder: &str, line: &str) -> Self {
        let mut command = project.command(FXPORT);
        command
            .current_dir(project.path(folder))
            .args(line.split(' '))
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (stderr, (sender, lines)) = (
            BufReader::new(child.stderr.take().unwrap()),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            stderr
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self(child, lines)
    }

    #[track_caller]
    fn wait_until(&self, done: impl Fn(&str) -> bool) {
        while !done(
            &self
                .1
                .recv_timeout(Duration::from_secs(60))
                .expect("the watcher says nothing"),
        ) {}
    }

    #[track_caller]
    fn wait_for_output(&self, project: &Project, file: &str, text: &str) {
        self.wait_until(|_| {
            fs::read_to_string(project.path(file)).is_ok_and(|content| content.contains(text))
        });
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn watching_follows_includes_failures_and_new_files() {
    let project = Project::new();
    project.write("shared/strength.fxh", "#define STRENGTH 1");
    project.write("effects/common.fxh", "#include \"../shared/strength.fxh\"");
    let watching = Watching::start(&project, "", "convert effects -o out -w");
    watching.wait_until(|line| line == "converted 1 effect");
    project.write("shared/strength.fxh", "#include \"new/later.fxh\"");
    watching.wait_until(|line| line.contains("cannot find the include"));
    project.write("shared/new/later.fxh", "#define STRENGTH 77");
    watching.wait_for_output(&project, "out/tint/Main-Paint.wgsl", "77");
    project.write("effects/new.fx", effect_with(88));
    watching.wait_for_output(&project, "out/new/T-P.wgsl", "88");
}

#[test]
fn watching_follows_an_include_that_shadows_the_old_one() {
    let project = Project::new();
    project.write("mod/a.fx", "#include \"sub/x.fxh\"");
    project.write("second/sub/x.fxh", effect_with(711));
    let watching = Watching::start(&project, "", "convert mod -I first -I second -o out -w");
    watching.wait_for_output(&project, "out/a/T-P.wgsl", "711");
    project.write("mod/SUB/other.txt", "");
    for (name, number) in [
        ("first/sub/x.fxh", 722),
        ("mod/SUB/X.fxh", 733),
        ("mod/SUB/X.fxh", 744),
    ] {
        project.write(name, effect_with(number));
        watching.wait_for_output(&project, "out/a/T-P.wgsl", &number.to_string());
    }
}

#[test]
#[cfg(unix)]
fn watching_outlives_its_folder_even_from_inside() {
    for (folder, line) in [
        ("", "convert mod -o out -w"),
        ("mod", "convert . -o ../out -w"),
    ] {
        let project = Project::new();
        project.write("mod/a.fx", effect_with(711));
        let watching = Watching::start(&project, folder, line);
        watching.wait_until(|line| line == "converted 1 effect");
        fs::remove_dir_all(project.path("mod")).unwrap();
        watching.wait_until(|line| line.contains("error"));
        project.write("mod/a.fx", effect_with(722));
        watching.wait_for_output(&project, "out/a/T-P.wgsl", "722");
        project.write("new/a.fx", effect_with(733));
        fs::rename(project.path("mod"), project.path("old")).unwrap();
        fs::rename(project.path("new"), project.path("mod")).unwrap();
        watching.wait_for_output(&project, "out/a/T-P.wgsl", "733");
        project.write("mod/sub/b.fx", effect_with(744));
        watching.wait_for_output(&project, "out/sub/b/T-P.wgsl", "744");
    }
}

mod recipe {
    include!("build_script.rs");

    /// The recipe reads its surroundings, so the test starts itself again inside a project.
    #[test]
    fn the_build_script_converts_and_names_its_inputs() {
        if env::var_os("IS_BUILD_SCRIPT").is_some() {
            return main().unwrap();
        }
        let project = crate::Project::new();
        let mut command = project.command(env::current_exe().unwrap().to_str().unwrap());
        command
            .args(["the_build_script_converts", "--nocapture"])
            .env("IS_BUILD_SCRIPT", "1")
            .env("OUT_DIR", ".");
        let printed = crate::Run::from(command.output().unwrap())
            .expect(0)
            .stdout
            .replace('\\', "/");
        assert!(
            printed.contains("cargo::rerun-if-changed=effects/common.fxh"),
            "{printed}"
        );
        assert!(project.read("Main-Paint.wgsl").contains("@fragment"));
        assert_eq!(
            crate::documentation::blocks("command-line.md", "rust"),
            [include_str!("build_script.rs")]
        );
    }
}
