//! Writes the library's `tracing` events to stderr if `HARNESS_LOG` is `debug`.

use std::sync::Once;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::layer::SubscriberExt;

/// Reads `HARNESS_LOG` once per process, and installs the global subscriber if it is `debug`.
pub(super) fn init_from_environment() {
    static INIT: Once = Once::new();
    INIT.call_once(|| {
        if std::env::var_os("HARNESS_LOG").is_some_and(|level| level.eq_ignore_ascii_case("debug")) {
            install_subscriber();
        }
    });
}

#[cold]
fn install_subscriber() {
    // Reporting a write error would panic if stderr is closed.
    let output = fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    // Events of dependencies are not redacted, and may contain a command's environment.
    let targets = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    let subscriber = tracing_subscriber::registry().with(output.with_timer(fmt::time::uptime()).with_target(false));
    // This fails if the embedding program has its own subscriber, which then receives the events.
    tracing::subscriber::set_global_default(subscriber.with(targets)).ok();
}
