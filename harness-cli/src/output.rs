//! Prints results and maps them to exit codes.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use harness_core::report::render::Format;
use harness_core::report::{Report, render};
use harness_core::{Error, Harness, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::config_warnings;

/// Opens the project in `dir`. Long-running operations show a progress bar if stderr is a terminal.
pub fn open_project(dir: &Path) -> Result<Harness> {
    let harness = config_warnings::register_project(Harness::open(dir)?);
    if !std::io::stderr().is_terminal() {
        return Ok(harness);
    }
    Ok(harness.with_progress(Arc::new(|completed, total, name| {
        // `reset` draws the bar, so it is called only when an operation starts. Until then, late progress reports draw
        // nothing.
        if completed == 0 {
            PROGRESS_BAR.reset();
            PROGRESS_BAR.enable_steady_tick(Duration::from_millis(250));
        }
        PROGRESS_BAR.set_length(total as u64);
        PROGRESS_BAR.set_position(completed as u64);
        PROGRESS_BAR.set_message(if completed == 0 {
            String::new()
        } else {
            format!("done: {}", render::escape_control_chars(name))
        });
        if completed == total {
            PROGRESS_BAR.finish_and_clear();
        }
    })))
}

static PROGRESS_BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
    ProgressBar::new(0)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
});

/// The flags of a checking command.
#[derive(Args)]
pub struct ReportFlags {
    /// How to print the report
    #[arg(long, default_value = "text", value_parser = build_format_parser())]
    format: Format,
    /// Show the details of checks that pass too
    #[arg(long, short)]
    verbose: bool,
}

fn build_format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>())
}

impl ReportFlags {
    /// Enables `--verbose`, for a command whose details are its main output.
    pub fn with_details(self) -> Self {
        Self { verbose: true, ..self }
    }

    /// Prints a report: exit 0 when it is clean, 1 when it has findings.
    pub fn print_report(&self, harness: &Harness, report: &Report) -> ExitCode {
        let exit_code = print_text(render::render_report(harness.project(), report, self.format, self.verbose));
        if report.ok { exit_code } else { ExitCode::FAILURE }
    }
}

/// The flags of a command whose result is not a report.
#[derive(Args)]
pub struct DataFlags {
    /// How to print the result
    #[arg(long, default_value = "text", global = true)]
    format: DataFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum DataFormat {
    Text,
    Json,
}

impl DataFlags {
    /// Whether the result is printed for a person.
    pub fn is_text(&self) -> bool {
        matches!(self.format, DataFormat::Text)
    }

    /// Prints a result as its text or as JSON.
    pub fn print_result(&self, result: &(impl Display + Serialize)) -> ExitCode {
        match self.format {
            DataFormat::Text => print_text(result),
            DataFormat::Json => print_text(serde_json::to_string_pretty(result).unwrap_or_default()),
        }
    }
}

/// Prints `text` with a trailing newline. ANSI styles are kept only for a terminal, and a broken pipe is not an error.
pub fn print_text(text: impl Display) -> ExitCode {
    let text = text.to_string();
    config_warnings::record_output(&text);
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let mut stdout = anstream::stdout().lock();
    match write!(stdout, "{text}{end}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            report_error(&Error::new(harness_core::ErrorKind::Io, format!("the output cannot be written: {error}")))
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Prints `error` to stderr and returns exit code 2.
pub fn report_error(error: &Error) -> ExitCode {
    // An operation that failed midway leaves its progress bar on the line.
    PROGRESS_BAR.finish_and_clear();
    let style = anstyle::AnsiColor::Red.on_default().bold();
    let help = error.help.as_ref().map(|help| format!("\n  help: {help}")).unwrap_or_default();
    let mut summary = error.clone();
    summary.help = None;
    writeln!(anstream::stderr(), "{style}error:{style:#} {summary}{help}").ok();
    ExitCode::from(2)
}
