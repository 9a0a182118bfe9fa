//! Finding and reading includes on disk.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tempfile::TempDir;

use fxport_compiler::{Options, compile_file, preprocess_file};
use fxport_ir::source::disk_accesses;

struct Tree(TempDir);

impl Tree {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(name)).unwrap();
    }

    /// The words of the preprocessed file, or its errors.
    fn words(&self, name: &str, options: &Options) -> Result<String, String> {
        let text = preprocess_file(self.path(name), options)
            .map_err(|errors| errors.to_string())?
            .text;
        let lines = text.lines().filter(|line| !line.starts_with("#line"));
        Ok(lines
            .flat_map(str::split_whitespace)
            .collect::<Vec<_>>()
            .join(" "))
    }

    fn include(&self, name: &str, options: &Options) -> Result<String, String> {
        self.write("mod/a.fx", &format!("#include \"{name}\""));
        self.words("mod/a.fx", options)
    }

    /// Waits until the folders are old enough for their listings to be shared.
    fn settle(&self) {
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[track_caller]
fn assert_refused(outcome: Result<String, String>) {
    let message = outcome.unwrap_err();
    assert!(
        message.contains("add its folder with `-I`") && !message.contains("hunter2"),
        "{message}"
    );
}

#[test]
fn outside_its_folders_an_effect_reads_only_shader_source() {
    let tree = Tree::new();
    for name in [
        "common/x.FXH",
        "common/x.fxsub",
        "common/x.inc",
        "mod/notes.txt",
        "mod/sub/plain",
    ] {
        tree.write(name, "fine");
        assert_eq!(
            tree.include(&format!("../{name}"), &Options::new())
                .unwrap(),
            "fine"
        );
    }
    for name in [
        "home/id_rsa",
        "home/.env",
        "home/keys.json",
        "home/x.fxh.txt",
        "mod-other/notes.txt",
    ] {
        tree.write(name, "hunter2");
        let absolute = tree.path(name).display().to_string();
        for way in [
            format!("../{name}"),
            format!("none\\..\\..\\{}", name.to_uppercase()),
            absolute,
        ] {
            assert_refused(tree.include(&way, &Options::new()));
            let allowed = Options::new().include_folder(tree.path(name).parent().unwrap());
            assert_eq!(tree.include(&way, &allowed).unwrap(), "hunter2");
        }
    }
}

#[test]
fn an_include_folder_in_the_wrong_case_allows_its_files() {
    let tree = Tree::new();
    tree.write("library/table.txt", "fine");
    let options = Options::new().include_folder(tree.path("LIBRARY"));
    assert_eq!(tree.include("table.txt", &options).unwrap(), "fine");
}

#[test]
fn a_conf_file_outside_must_start_as_shader_source() {
    let tree = Tree::new();
    tree.write(
        "ray.conf",
        "\u{feff}// Quality\n/* 0 to 3 */\n#define FOG 1\nFOG",
    );
    assert_eq!(tree.include("../ray.conf", &Options::new()).unwrap(), "1");
    for text in [
        "[remote]\npass = hunter2",
        "# define the key\nhunter2",
        "// Keys\nkey hunter2;",
        "/* hunter2",
    ] {
        tree.write("other.conf", text);
        assert_refused(tree.include("../other.conf", &Options::new()));
    }
}

#[test]
fn a_refused_file_is_not_replaced_by_a_later_one() {
    let tree = Tree::new();
    let options = Options::new().include_folder(tree.path("library"));
    tree.write("common/x.fxh", "#include \"table.txt\"");
    tree.write("library/table.txt", "later");
    assert_eq!(tree.include("../common/x.fxh", &options).unwrap(), "later");
    tree.write("common/table.txt", "hunter2");
    assert_refused(tree.include("../common/x.fxh", &options));
}

#[test]
#[cfg(unix)]
fn a_link_is_judged_by_where_it_leads() {
    let tree = Tree::new();
    tree.write("home/key", "hunter2");
    tree.write("home/x.fxh", "fine");
    for link in [
        "mod/key.fxh",
        "mod/key.dds",
        "mod/linked.fx",
        "common/key.fxh",
    ] {
        tree.link(link, "home/key");
    }
    tree.link("mod/home", "home");
    for way in [
        "key.fxh",
        "KEY.fxh",
        "../common/key.fxh",
        "home/key",
        "home/../home/key",
    ] {
        assert_refused(tree.include(way, &Options::new()));
    }
    assert_refused(tree.words("mod/linked.fx", &Options::new()));
    assert_eq!(tree.include("home/x.fxh", &Options::new()).unwrap(), "fine");
}

#[test]
fn resources_are_judged_as_includes_are() {
    let tree = Tree::new();
    tree.write("mod/a.fx", "technique T { }");
    tree.write("maps/sky.dds", "sky");
    tree.write("maps/key", "hunter2");
    let effect = compile_file(tree.path("mod/a.fx"), &Options::new()).unwrap();
    assert_eq!(effect.read_resource("../maps/sky.dds").unwrap().1, b"sky");
    assert_eq!(
        effect.read_resource("../maps/key").unwrap_err().kind(),
        ErrorKind::PermissionDenied
    );
}

#[test]
#[cfg(unix)]
fn pragma_once_knows_a_file_by_its_real_path() {
    let tree = Tree::new();
    tree.write("real/x.fxh", "#pragma once\nonce");
    tree.link("linked", "real");
    tree.write("a.fx", "#include \"linked/x.fxh\"\n#include \"real/x.fxh\"");
    assert_eq!(tree.words("a.fx", &Options::new()).unwrap(), "once");
}

#[test]
fn shared_options_see_a_file_that_appears_in_another_case() {
    let tree = Tree::new();
    let options = Options::new().include_folder(tree.path("library"));
    tree.write("library/x.fxh", "old");
    tree.write("mod/a.fx", "#include \"x.fxh\"");
    tree.settle();
    assert_eq!(tree.words("mod/a.fx", &options).unwrap(), "old");
    tree.write("mod/X.FXH", "new");
    assert_eq!(tree.words("mod/a.fx", &options).unwrap(), "new");
}

#[test]
fn a_folder_that_lacked_one_file_is_still_searched_for_others() {
    let tree = Tree::new();
    let options = Options::new().include_folder(tree.path("library"));
    for name in [
        "library/a.h",
        "library/sub/a.h",
        "library/b.h",
        "library/sub/b.h",
    ] {
        tree.write(name, "far");
    }
    for name in ["mod/B.h", "mod/Sub/B.h"] {
        tree.write(name, "near");
    }
    let names = [
        "a.h",
        "sub/a.h",
        "b.h",
        "sub/b.h",
        "./b.h",
        "none/../b.h",
        "../mod/sub/b.h",
    ];
    tree.write(
        "mod/a.fx",
        &names.map(|name| format!("#include \"{name}\"\n")).concat(),
    );
    assert_eq!(
        tree.words("mod/a.fx", &options).unwrap(),
        "far far near near near near near"
    );
}

#[test]
fn an_observer_hears_of_every_place_that_was_searched() {
    let (tree, heard) = (Tree::new(), Arc::new(Mutex::new(Vec::new())));
    let list = heard.clone();
    let options = Options::new()
        .include_folder(tree.path("library"))
        .include_folder(tree.path("unreached"))
        .observe_paths(move |path| list.lock().unwrap().push(path.to_owned()));
    tree.write("library/a.h", "");
    tree.write("library/b.h", "");
    tree.write("mod/a.fx", "#include \"a.h\"\n#include \"b.h\"");
    tree.words("mod/a.fx", &options).unwrap();
    let expected = [
        "mod/a.fx",
        "mod/a.h",
        "library/a.h",
        "mod/b.h",
        "library/b.h",
    ];
    assert_eq!(*heard.lock().unwrap(), expected.map(|name| tree.path(name)));
}

/// `job` makes the files for one size, and returns the options and the effects.
#[track_caller]
fn assert_linear(job: impl Fn(&Tree, usize) -> (Options, Vec<String>)) {
    let [small, large] = [6, 60].map(|size| {
        let tree = Tree::new();
        let (options, effects) = job(&tree, size);
        tree.settle();
        let before = disk_accesses();
        effects
            .iter()
            .for_each(|effect| drop(tree.words(effect, &options).unwrap()));
        disk_accesses() - before
    });
    assert!(
        large <= 13 * small,
        "ten times the job took the work from {small} to {large}"
    );
}

fn includes(size: usize, name: impl Fn(usize) -> String) -> String {
    (0..size)
        .map(|index| format!("#include \"{}\"\n", name(index)))
        .collect()
}

#[test]
fn work_grows_as_the_includes_in_the_wrong_case_do() {
    assert_linear(|tree, size| {
        (0..size).for_each(|index| tree.write(&format!("sub/{index}.h"), "#pragma once"));
        tree.write(
            "a.fx",
            &includes(size, |index| format!("SUB/{index}.H")).repeat(2),
        );
        (Options::new(), vec!["a.fx".into()])
    });
}

#[test]
fn work_grows_as_the_include_folders_do() {
    let names: [fn(usize) -> String; 3] = [
        |index| format!("{index}.h"),
        |index| format!("sub/{index}.h"),
        |index| format!("sub{index}/x.h"),
    ];
    for name in names {
        assert_linear(|tree, size| {
            (0..size).for_each(|index| tree.write(&format!("{index}/{}", name(index)), ""));
            tree.write("a.fx", &includes(size, name));
            let folders = (0..size).map(|index| tree.path(&index.to_string()));
            (
                folders.fold(Options::new(), Options::include_folder),
                vec!["a.fx".into()],
            )
        });
    }
}

#[test]
fn work_grows_as_a_chain_of_includes_does() {
    assert_linear(|tree, size| {
        for index in 0..size {
            tree.write(&format!("{index}.h"), "");
            let next = includes(usize::from(index + 1 < size), |_| {
                format!("../{}/x.h", index + 1)
            });
            tree.write(
                &format!("{index}/x.h"),
                &format!("#include \"{index}.h\"\n{next}"),
            );
        }
        tree.write("a.fx", "#include \"0/x.h\"");
        (Options::new(), vec!["a.fx".into()])
    });
}

#[test]
fn work_grows_as_a_batch_of_effects_does() {
    assert_linear(|tree, size| {
        let effects: Vec<_> = (0..size)
            .map(|index| format!("effects/{index}.fx"))
            .collect();
        effects
            .iter()
            .for_each(|effect| tree.write(effect, "#include \"x.h\""));
        tree.write("library/x.h", "");
        (Options::new().include_folder(tree.path("library")), effects)
    });
}
