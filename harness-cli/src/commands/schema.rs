//! `harness schema`.

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use harness_core::runtime::api::SchemaSubject;

use crate::output;

#[derive(Args)]
pub struct SchemaArgs {
    /// The schema to print: the config, or the input (event) or output (verdict) of `harness hook custom`
    #[arg(default_value = "config")]
    of: SchemaSubjectArg,
}

#[derive(Clone, Copy, ValueEnum)]
enum SchemaSubjectArg {
    Config,
    Event,
    Verdict,
}

impl SchemaArgs {
    pub fn run(self) -> ExitCode {
        let subject = match self.of {
            SchemaSubjectArg::Config => SchemaSubject::Config,
            SchemaSubjectArg::Event => SchemaSubject::Event,
            SchemaSubjectArg::Verdict => SchemaSubject::Verdict,
        };
        output::print_text(format_args!("{:#}", subject.to_schema()))
    }
}
