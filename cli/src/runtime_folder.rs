//! Keeps Mesa quiet where `XDG_RUNTIME_DIR` is unset, as in containers and CI.
//!
//! Mesa's Vulkan layer `device_select` asks Wayland which GPU to prefer, and without that variable libwayland
//! prints an error, though nothing fails. With a folder that holds no socket, it gives up in silence.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

const VARIABLE: &str = "XDG_RUNTIME_DIR";

/// A running program cannot safely change its environment, so this one replaces itself. Call it before any work.
pub(crate) fn restart_if_unset() {
    let is_set = env::var_os(VARIABLE).is_some_and(|folder| Path::new(&folder).is_absolute());
    if !is_set && let Ok(program) = env::current_exe() {
        // It returns only if it failed, and then the work goes on here.
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .env(VARIABLE, "/dev/null")
            .exec();
    }
}
