//! Propagates an interrupt to running commands. Each runs in its own process group, which Ctrl-C does not reach.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
/// Initialized by the first command, so that a hook that runs no command installs no handler.
static SIGNAL_HANDLER: LazyLock<SignalHandler> = LazyLock::new(SignalHandler::new);

/// Makes `SIGINT` and `SIGTERM` terminate the running commands, and then this process.
///
/// Intended for executables. A program that handles these signals itself should not call it.
pub fn kill_commands_on_interrupt() {
    IS_ENABLED.store(true, SeqCst);
}

/// Lets `operation` finish before an interrupt terminates the process, so that it can restore the terminal.
pub fn defer_interrupt<T>(operation: impl FnOnce() -> T) -> T {
    let _guard = InterruptGuard::new();
    operation()
}

struct SignalHandler {
    running_count: Mutex<usize>,
    /// Set while no command runs, in which case a signal has its default effect immediately.
    idle: Arc<AtomicBool>,
    /// The signal that was received, or 0.
    signal: Arc<AtomicUsize>,
}

impl SignalHandler {
    fn new() -> Self {
        let handler = Self { running_count: Mutex::new(0), idle: Arc::new(true.into()), signal: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            // Registration fails only for signals that cannot be caught.
            flag::register_usize(signal, handler.signal.clone(), signal.unsigned_abs() as usize).ok();
            flag::register_conditional_default(signal, handler.idle.clone()).ok();
        }
        handler
    }

    fn adjust_running_count(&self, delta: isize) {
        let mut running_count = self.running_count.lock().unwrap_or_else(PoisonError::into_inner);
        *running_count = running_count.saturating_add_signed(delta);
        self.idle.store(*running_count == 0, SeqCst);
        if let (0, Ok(signal @ 1..)) = (*running_count, self.signal.load(SeqCst).try_into()) {
            low_level::emulate_default_handler(signal).ok();
        }
    }
}

/// A guard held while a command runs. After an interrupt, the process terminates when the last guard is dropped.
pub(crate) struct InterruptGuard(Option<&'static SignalHandler>);

impl InterruptGuard {
    pub(crate) fn new() -> Self {
        Self(IS_ENABLED.load(SeqCst).then(|| &*SIGNAL_HANDLER).inspect(|handler| handler.adjust_running_count(1)))
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.0.is_some_and(|handler| handler.signal.load(SeqCst) != 0)
    }
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        self.0.inspect(|handler| handler.adjust_running_count(-1));
    }
}
