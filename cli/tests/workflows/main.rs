//! Runs the `fxport` binary as users do, in a scratch folder that starts with a copy of `effects/`.

mod builds;
mod bytecode;
mod documentation;
mod folders;
mod fxc;
mod messages;
#[cfg(feature = "render")]
mod pictures;
#[cfg(feature = "render")]
mod port_pictures;
mod porting;
mod reflection;
mod releases;
#[cfg(feature = "render")]
mod rendering;
mod snapshots;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const FXPORT: &str = env!("CARGO_BIN_EXE_fxport");
const TINT: &str = include_str!("effects/tint.fx");
const COMMON: &str = include_str!("effects/common.fxh");

struct Project(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("effects/tint.fx", TINT);
        project.write("effects/common.fxh", COMMON);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// The name and the bytes of each file under a folder.
    fn contents(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let with_bytes = |name: String| {
            (
                name.clone(),
                fs::read(self.path(folder).join(name)).unwrap(),
            )
        };
        self.list(folder).into_iter().map(with_bytes).collect()
    }

    /// The files under a folder, sorted, with slashes.
    fn list(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root)
            .into_iter()
            .flatten()
            .filter(|entry| !entry.file_type().is_dir());
        let name = |path: &Path| {
            path.strip_prefix(&root)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        };
        let mut names: Vec<_> = entries.map(|entry| name(entry.path())).collect();
        names.sort();
        names
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// `line` is split at its spaces.
    fn fxport(&self, line: &str) -> Run {
        self.command(FXPORT)
            .args(line.split_whitespace())
            .output()
            .unwrap()
            .into()
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> Run {
        self.fxport(line).expect(0)
    }

    /// Runs a script with `fxport` on its path.
    fn shell(&self, script: &str) -> Run {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = Path::new(FXPORT)
            .parent()
            .map(PathBuf::from)
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        let path = std::env::join_paths(folders).unwrap();
        self.command("sh")
            .args(["-ec", script])
            .env("PATH", path)
            .output()
            .expect("these tests need `sh`")
            .into()
    }
}

impl Run {
    #[track_caller]
    fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        assert!(
            self.stderr.contains(words),
            "no {words:?} in:\n{}",
            self.stderr
        );
        self
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// An effect with one pass, whose shader holds `number`.
fn effect_with(number: u32) -> String {
    format!(
        "float4 Fill() : COLOR {{ return {number}; }} technique T {{ pass P {{ PixelShader = compile ps_2_0 Fill(); }} }}"
    )
}
