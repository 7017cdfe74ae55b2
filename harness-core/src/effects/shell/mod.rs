//! Parser for POSIX shell syntax with the extensions of Bash and zsh.
//!
//! The parser is handwritten because it runs on untrusted text before every tool call. It makes a single pass, borrows
//! from its input, and rejects input that exceeds [`SIZE_LIMIT`] or [`DEPTH_LIMIT`]. Existing crates misparse valid
//! heredocs, or overflow the stack or hang on short inputs.

mod commands;
mod cursor;
mod failures;
mod pipelines;
mod redirects;
mod syntax;
mod words;
mod zsh;

pub use failures::InstrumentedScript;
pub(crate) use failures::{FAILURE_PREFIX, ends_with_empty_search};
pub use syntax::{Block, Node, Redirect, Script, Word, WordPart};

/// The maximum length of a command line, in bytes.
pub(crate) const SIZE_LIMIT: usize = 1 << 20;

/// The maximum nesting depth of blocks, quotes and substitutions.
pub const DEPTH_LIMIT: usize = 48;

/// The reason that a command line could not be analysed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    /// The command line exceeds [`SIZE_LIMIT`], before or after expansion.
    #[error("it exceeds the size limit before or after expansion (1 MiB for a command line)")]
    TooLarge,
    /// The nesting exceeds [`DEPTH_LIMIT`].
    #[error("it nests more than {DEPTH_LIMIT} levels deep")]
    TooDeep,
    /// The command line executes encoded text, such as base64.
    #[error("it runs encoded text")]
    Encoded,
    /// A required token is missing.
    #[error("{0} is missing")]
    Missing(&'static str),
    /// The token is not valid at its position.
    #[error("`{0}` is unexpected")]
    Unexpected(String),
}

type ParseResult<T> = Result<T, SyntaxError>;

/// Parses a shell line or script.
///
/// ```
/// use harness_core::internal::effects::shell::parse;
/// assert_eq!(parse("make; ls | wc -l").unwrap().body.len(), 2);
/// assert_eq!(parse("echo 'a").unwrap_err().to_string(), "a closing `'` is missing");
/// ```
pub fn parse(line: &str) -> Result<Script<'_>, SyntaxError> {
    parse_dialect(line, false)
}

/// Parses `line` as Bash or, if it is not valid there, as zsh. A hook is not told which of them the agent uses.
pub fn parse_bash_or_zsh(line: &str) -> Result<Script<'_>, SyntaxError> {
    parse(line).or_else(|error| parse_dialect(line, true).map_err(|_| error))
}

fn parse_dialect(line: &str, is_zsh: bool) -> Result<Script<'_>, SyntaxError> {
    if line.len() > SIZE_LIMIT {
        return Err(SyntaxError::TooLarge);
    }
    let mut parser = cursor::Parser::new(line);
    parser.is_zsh = is_zsh;
    let body = parser.parse_list()?;
    if parser.rest.is_empty() {
        Ok(Script { body, heredocs: parser.heredocs })
    } else {
        Err(parser.unexpected_token_error())
    }
}

/// Whether `text` is a valid variable name.
pub(crate) fn is_variable_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
