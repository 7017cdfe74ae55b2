//! The command line of `harness hook`, for the executable and for scripts that embed the library.
//!
//! Agents interpret exit code 2 as "block", so an invalid argument produces a response instead of a usage error.

use std::ffi::OsString;

use crate::error::{Error, Result};
use crate::runtime::{Harness, HookCall, HookResponse};

impl HookCall {
    /// Handles the payload on stdin if `arguments` are `hook AGENT [EVENT]` without a help flag; otherwise returns
    /// `None`. See [`handle_input`](Self::handle_input) for `prepare`.
    pub fn run(
        arguments: impl Iterator<Item = OsString>,
        prepare: impl FnOnce(Harness) -> Harness,
    ) -> Option<HookResponse> {
        let mut call = Self::default();
        let mut positionals = Vec::new();
        let parsed = call.parse_arguments(arguments, &mut positionals);
        let mut positionals = positionals.into_iter();
        if positionals.next()? != "hook" || positionals.clone().any(|argument| argument == "--help" || argument == "-h")
        {
            return None;
        }
        (call.agent, call.event) = (positionals.next()?, positionals.next());
        let extra = positionals
            .next()
            .map_or(Ok(()), |argument| Err(Error::input(format!("unexpected argument `{argument}`"))));
        let respond = || parsed.and(extra).map(|()| call.handle_input(std::io::stdin().lock(), prepare));
        Some(crate::runtime::catch_panic(respond).unwrap_or_else(|error| call.build_error_response(&error)))
    }

    fn parse_arguments(
        &mut self,
        mut arguments: impl Iterator<Item = OsString>,
        positionals: &mut Vec<String>,
    ) -> Result<()> {
        while let Some(argument) = arguments.next() {
            let argument = argument.to_string_lossy().into_owned();
            let (name, inline_value) =
                argument.split_once('=').map_or((&*argument, None), |(name, value)| (name, Some(value)));
            let mut value = || inline_value.map(OsString::from).or_else(|| arguments.next());
            match name {
                "--dir" => self.dir = value().map(Into::into),
                crate::setup::GLOBAL_FLAG => self.global = true,
                "--timeout" => {
                    let seconds = value().and_then(|value| value.to_str()?.parse().ok());
                    self.timeout = Some(seconds.ok_or_else(|| Error::input("`--timeout` takes whole seconds"))?);
                }
                _ => positionals.push(argument),
            }
        }
        Ok(())
    }
}

impl HookResponse {
    /// Returns the text for stdout and the text for stderr.
    pub fn format_output(&self) -> (String, String) {
        let lines = self.notice_line.iter().chain(&self.json).map(|json| format!("{json}\n"));
        (lines.collect(), self.stderr_message.as_ref().map(|line| format!("{line}\n")).unwrap_or_default())
    }
}
