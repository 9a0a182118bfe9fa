//! What a watch notices, and what it costs.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use fxport_watch::Watch;
use tempfile::TempDir;

struct Tree(TempDir);

impl Tree {
    fn with(files: &[&str]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|name| tree.write(name));
        tree
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), "text").unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Returns the watch, since an old one that lives on keeps its folders known.
    #[track_caller]
    fn notices(&self, name: &str, change: impl FnOnce()) -> Watch {
        notices(|watch| watch.add(&self.path(name)), change)
    }
}

#[track_caller]
fn notices(add: impl FnOnce(&Watch), change: impl FnOnce()) -> Watch {
    let (sender, changes) = mpsc::channel();
    let watch = Watch::with_listener(move || sender.send(()).unwrap_or_default()).unwrap();
    add(&watch);
    watch.check().unwrap();
    change();
    changes
        .recv_timeout(Duration::from_secs(30))
        .expect("the change was never noticed");
    assert!(watch.has_changed());
    watch
}

#[test]
fn a_folder_that_is_deleted_and_made_again_is_watched_again() {
    let tree = Tree::with(&["a/b/x.h"]);
    let _deleted = tree.notices("a/b/x.h", || fs::remove_dir_all(tree.path("a")).unwrap());
    let _made = tree.notices("a/b/x.h", || tree.write("a/b/x.h"));
    tree.notices("a/b/x.h", || tree.write("a/b/x.h"));
}

#[test]
fn a_swapped_ancestor_is_followed() {
    let tree = Tree::with(&["a/b/x.h", "new/b/x.h"]);
    let _swapped = tree.notices("a/b/x.h", || {
        tree.rename("a", "old");
        tree.rename("new", "a");
    });
    tree.notices("a/b/x.h", || tree.write("a/b/x.h"));
    tree.notices("old/b/x.h", || tree.write("old/b/x.h"));
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_may_be_pointed_elsewhere() {
    let tree = Tree::with(&["one/x.h", "two/x.h"]);
    let link = |name, target| {
        std::os::unix::fs::symlink(target, tree.path("draft")).unwrap();
        tree.rename("draft", name);
    };
    link("current", "one");
    link("x.h", "current/x.h");
    link("loop", "loop");
    tree.notices("x.h", || tree.write("one/x.h"));
    let _pointed = tree.notices("x.h", || link("current", "two"));
    tree.notices("x.h", || tree.write("two/x.h"));
    tree.notices("loop/x.h", || link("loop", "one"));
}

#[test]
fn a_missing_file_may_appear_in_any_case() {
    let tree = Tree::with(&[]);
    tree.notices("x.h", || tree.write("X.H"));
    tree.notices("sub/y.h", || tree.write("SUB/y.h"));
    tree.notices("none/../z.h", || tree.write("z.h"));
}

#[test]
fn a_tree_notices_new_names_at_any_depth() {
    let tree = Tree::with(&["a/b/c/x.fx"]);
    notices(
        |watch| watch.add_tree(&tree.path("a")),
        || tree.write("a/b/c/y.fx"),
    );
}

#[test]
fn reading_and_other_files_change_nothing() {
    let tree = Tree::with(&["a/x.h"]);
    let watch = Watch::new().unwrap();
    watch.add(&tree.path("a/x.h"));
    // Events arrive in order, so the others have been delivered when the last is noticed.
    tree.notices("a/last.h", || {
        fs::read(tree.path("a/x.h")).unwrap();
        ["a/y.h", "x.h", "a/last.h"]
            .into_iter()
            .for_each(|name| tree.write(name));
    });
    assert!(!watch.has_changed());
}

#[test]
#[cfg(target_os = "linux")]
fn hundreds_of_watches_share_a_thread() {
    let tree = Tree::with(&[]);
    let watches: Vec<_> = (0..300).map(|_| Watch::new().unwrap()).collect();
    watches
        .iter()
        .enumerate()
        .for_each(|(index, watch)| watch.add(&tree.path(&format!("{index}.fx"))));
    let threads = fs::read_dir("/proc/self/task").unwrap().count();
    // The other tests of this file have threads too.
    assert!(threads < 20, "{threads} threads");
}
