//! Puts off Ctrl-C and its like while files are changing.
//!
//! Invariant: a signal ends the process as it always would, but only once no thread has a [`Hold`].

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::{consts, flag, low_level};

#[cfg(unix)]
const INTERRUPTS: [c_int; 4] = [
    consts::SIGHUP,
    consts::SIGINT,
    consts::SIGQUIT,
    consts::SIGTERM,
];
#[cfg(not(unix))]
const INTERRUPTS: [c_int; 2] = [consts::SIGINT, consts::SIGTERM];

static GATE: LazyLock<Gate> = LazyLock::new(Gate::install);

struct Gate {
    holds: Mutex<usize>,
    /// Whether there is no hold, in a form that a signal handler may read.
    is_open: Arc<AtomicBool>,
    /// The signal that has come, or zero.
    signal: Arc<AtomicUsize>,
}

/// Keeps interrupts waiting. Ask [`is_waiting`] after taking one, since the process may be ending already.
pub(super) struct Hold(());

pub(super) fn is_waiting() -> bool {
    GATE.signal.load(SeqCst) != 0
}

impl Hold {
    pub fn new() -> Self {
        let mut holds = GATE.holds.lock().unwrap_or_else(PoisonError::into_inner);
        *holds += 1;
        GATE.is_open.store(false, SeqCst);
        Self(())
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut holds = GATE.holds.lock().unwrap_or_else(PoisonError::into_inner);
        *holds -= 1;
        GATE.is_open.store(*holds == 0, SeqCst);
        if *holds == 0 && is_waiting() {
            let _ = low_level::emulate_default_handler(GATE.signal.load(SeqCst) as c_int);
        }
    }
}

impl Gate {
    fn install() -> Self {
        let gate = Self {
            holds: Mutex::new(0),
            is_open: Arc::new(true.into()),
            signal: Arc::default(),
        };
        let ignored = ignored_signals();
        for signal in INTERRUPTS
            .into_iter()
            .filter(|signal| ignored & (1 << (signal - 1)) == 0)
        {
            flag::register_usize(signal, gate.signal.clone(), signal as usize)
                .and_then(|_| flag::register_conditional_default(signal, gate.is_open.clone()))
                .expect("these signals can be caught");
        }
        // Once this is caught, a write past `ulimit -f` fails as on a full disk.
        #[cfg(unix)]
        flag::register(consts::SIGXFSZ, Arc::<AtomicBool>::default())
            .expect("this signal can be caught");
        gate
    }
}

/// A bit for each signal that must stay ignored, as under `nohup`. Only Linux tells, so elsewhere it is SIGHUP.
fn ignored_signals() -> u128 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok())
        .unwrap_or(1)
}
