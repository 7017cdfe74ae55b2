//! Finds the secrets in a text in one pass over its words. It ignores shell quoting, so it also reads output, source
//! code and commands that are nested in strings.

use std::ops::Range;

use super::credentials::{Evidence, is_credential, is_random_word};
use super::names::{
    is_listed, is_password_name, is_provider_key, is_secret_name, is_secret_option, strip_suffix_ignore_case,
};
use super::private_keys::extract_private_key;
use super::programs::CommandContext;
use super::values::{self, BLANKS, QUOTES, extract_value, find_next_argument, take_until};
use super::{Mode, get_span};

/// A slice of the text that may be a secret.
type Candidate<'a> = (&'a str, Evidence);

/// A run of letters, digits, `_`, `-` and `.`, with its surroundings.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    /// The characters between the previous word and this one.
    gap: &'a str,
    /// The remaining text, starting with this word.
    rest: &'a str,
    /// The remaining text after this word.
    after: &'a str,
    is_secret_name: bool,
    context: CommandContext,
    mode: Mode,
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Returns the byte ranges of the secrets in `text`.
pub(super) fn find_secrets(text: &str, mode: Mode) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut context = CommandContext::default();
    let (mut offset, mut rejected_end, mut rescan_budget) = (0, 0, text.len() * 4);
    while let Some(unread) = text.get(offset..).filter(|unread| !unread.is_empty()) {
        let (gap, rest) = unread.split_at(unread.find(is_word_char).unwrap_or(unread.len()));
        let (word, after) = rest.split_at(rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()));
        offset += gap.len() + word.len();
        let ends_command =
            gap.contains(['|', ';', '&', '\n']) && !gap.contains('\\') && gap.contains(char::is_whitespace);
        // In YAML, `name: DB_PASSWORD` and its `value:` are on consecutive lines.
        if ends_command && word != "value" {
            context = CommandContext::default();
        }
        let is_secret_name = is_secret_name(word);
        let candidate = Word { text: word, gap, rest, after, is_secret_name, context, mode }.extract_secret();
        // A URL's scheme is not the program `http`.
        if !after.starts_with("://") {
            context.record_word(word, is_secret_name);
        }
        let Some((value, evidence)) = candidate.filter(|(value, _)| !value.is_empty()) else { continue };
        let span = get_span(text, value);
        let is_secret = !values::is_reference(value) && (mode == Mode::Conservative || is_credential(value, evidence));
        // The words of a rejected value are scanned too. The budget keeps that linear when values are nested.
        if !is_secret && span.start < rejected_end {
            rescan_budget = rescan_budget.saturating_sub(value.len());
        }
        rejected_end = rejected_end.max(span.end);
        if is_secret || rescan_budget == 0 {
            offset = offset.max(span.end);
        }
        spans.extend(is_secret.then_some(span));
    }
    spans
}

impl<'a> Word<'a> {
    /// Returns the secret that this word is or introduces.
    fn extract_secret(self) -> Option<Candidate<'a>> {
        if let Some(url) = self.after.strip_prefix("://") {
            return values::extract_url_password(url).map(|password| (password, Evidence::Literal));
        }
        if self.text.ends_with("-----BEGIN") {
            return extract_private_key(self.after).map(|body| (body, Evidence::PrivateKeyHeader));
        }
        if is_provider_key(self.text.trim_end_matches('.')) {
            return Some((self.text.trim_end_matches('.'), Evidence::KeyFormat));
        }
        if self.text.eq_ignore_ascii_case("bearer") || self.text.eq_ignore_ascii_case("basic") {
            return values::extract_credentials(self.text, self.after).map(|token| (token, Evidence::Position));
        }
        let login_password =
            || values::extract_login_password(self.text, self.after).map(|password| (password, Evidence::Literal));
        self.extract_flag_value()
            .or_else(|| self.extract_assigned_value())
            .or_else(login_password)
            .or_else(|| self.extract_following_value())
    }

    fn extract_flag_value(self) -> Option<Candidate<'a>> {
        let starts_argument = self.gap.is_empty() || self.gap.ends_with(|c: char| c.is_whitespace() || c == '`');
        if !self.text.starts_with('-') || !starts_argument || self.text.starts_with("--no-") {
            return None;
        }
        let named_value = || {
            let is_switch =
                ["--ask-", "--with-token", "--show-", "--prompt-"].iter().any(|prefix| self.text.starts_with(prefix));
            let is_secret_flag = !is_switch && (self.is_secret_name || is_secret_option(self.text));
            find_next_argument(self.after).filter(|_| is_secret_flag).map(|rest| self.extract_literal(rest))
        };
        let value = self.context.extract_password(self.text, self.rest).or_else(named_value)?;
        let is_quoted = self.rest.get(..get_span(self.rest, value).start)?.ends_with(QUOTES);
        Some((value, if is_quoted && is_password_name(self.text) { Evidence::Literal } else { Evidence::Position }))
    }

    fn extract_assigned_value(self) -> Option<Candidate<'a>> {
        let Self { text: key, after, .. } = self;
        let rest = values::strip_assignment_operator(after)?;
        let before = self.gap.chars().next_back();
        if before == Some('/') && self.context.has_password_after_slash(key) {
            return Some((extract_value(rest), Evidence::Position));
        }
        // Skip a file name followed by a line number, and a quoted search term such as `"token="`.
        let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let has_line_number =
            after.len() == rest.len() + 1 && after_digits.len() < rest.len() && after_digits.starts_with(':');
        let is_path = after.starts_with(':') && (has_line_number || (before == Some('/') && self.gap != " /"));
        let closes_quote = before.is_some_and(|quote| {
            "\"'`".contains(quote) && !after.starts_with([quote, '\\']) && rest.starts_with(quote)
        });
        if is_path || closes_quote {
            return None;
        }
        if strip_suffix_ignore_case(key, "authorization").is_some() {
            return values::extract_authorization(rest).map(|value| (value, Evidence::Position));
        }
        if key.eq_ignore_ascii_case("cookie") || key.eq_ignore_ascii_case("set-cookie") {
            let is_one_value = rest.starts_with(QUOTES) || self.mode == Mode::Prose;
            let value = if is_one_value { extract_value(rest) } else { take_until(rest, |c| "\"'\r\n".contains(c)) };
            return Some((value, Evidence::Position));
        }
        let has_equals_sign = after.starts_with('=');
        let is_named = self.is_secret_name || (has_equals_sign && is_secret_option(key));
        if matches!(before, Some('?' | '&')) && (is_named || matches!(key, "key" | "sig" | "X-Amz-Signature")) {
            let parameter = take_until(rest, |c| c.is_whitespace() || "&\"'`".contains(c));
            return Some((if parameter.is_empty() { extract_value(rest) } else { parameter }, Evidence::Position));
        }
        let is_implied = (self.context.has_secret_name && matches!(key, "value" | "Value" | "ParameterValue"))
            || (self.context.has_secret_assignments() && has_equals_sign && !key.starts_with('-'));
        if !is_named && !is_implied {
            return None;
        }
        let annotated = after.starts_with(':').then(|| values::strip_type_annotation(rest)).flatten();
        let rest = annotated.unwrap_or(rest);
        let is_attached = has_equals_sign && after.len() == rest.len() + 1;
        let value = if is_attached { self.extract_literal(rest) } else { self.extract_field_value(rest) };
        let is_quoted = rest.starts_with(QUOTES) && rest.get(get_span(rest, value).end..)?.starts_with(QUOTES);
        // Quotes after a colon can also enclose an error message.
        let is_string = is_quoted && (!value.contains(' ') || !after.starts_with(':') || annotated.is_some());
        Some((
            value,
            if self.is_secret_name && (is_attached || is_string) { Evidence::Literal } else { Evidence::Position },
        ))
    }

    /// Returns the value of a field in source code or YAML, where a password can be several unquoted words.
    fn extract_field_value(self, rest: &'a str) -> &'a str {
        let indentation = self.gap.rsplit_once('\n').map(|(_, indentation)| indentation.len());
        let block = || values::extract_block_scalar(rest, indentation.unwrap_or(0));
        let is_phrase = indentation.is_some() && is_password_name(self.text) && rest.starts_with(char::is_alphanumeric);
        match self.mode {
            Mode::Conservative if is_phrase && !rest.get(1..).is_some_and(|tail| tail.starts_with(QUOTES)) => {
                let phrase = take_until(rest, |c| "\"'\r\n".contains(c)).trim_end();
                phrase.trim_end_matches([',', ';'])
            }
            _ => block().unwrap_or_else(|| self.extract_word(rest)),
        }
    }

    fn extract_literal(self, rest: &'a str) -> &'a str {
        if self.mode == Mode::Conservative { values::extract_shell_value(rest) } else { self.extract_word(rest) }
    }

    /// Like [`extract_value`], but in prose it excludes Markdown's backticks and the sentence's punctuation.
    fn extract_word(self, rest: &'a str) -> &'a str {
        if self.mode == Mode::Conservative || rest.trim_start_matches('\\').starts_with(QUOTES) {
            return extract_value(rest);
        }
        let rest = rest.trim_start_matches(['*', ' ']).trim_start_matches('`');
        let word = take_until(extract_value(rest), |c| c == '`');
        if word.ends_with("...") { word } else { word.trim_end_matches(['.', ',', ')']) }
    }

    /// Returns a value that follows its name without an operator: in SQL, XML, a function call or `config set`.
    fn extract_following_value(self) -> Option<Candidate<'a>> {
        if self.text.eq_ignore_ascii_case("identified") {
            // `IDENTIFIED BY '…'`, or `IDENTIFIED WITH plugin BY '…'`
            let keyword = self.after.splitn(5, ' ').take(4).find(|word| word.eq_ignore_ascii_case("by"))?;
            let rest = find_next_argument(self.after.get(get_span(self.after, keyword).end..)?)?;
            let is_sql = keyword == "BY" || (self.mode == Mode::Conservative && rest.starts_with(QUOTES));
            return is_sql.then(|| (extract_value(rest), Evidence::Literal));
        }
        if !self.is_secret_name || self.text.starts_with('-') {
            return None;
        }
        if let Some(content) = self.after.strip_prefix('>').filter(|_| self.gap.ends_with('<')) {
            let value = take_until(content, |c| c == '<' || c == '\n');
            return content.get(value.len()..)?.starts_with("</").then_some((value, Evidence::Literal));
        }
        let is_uppercase = !self.text.contains(char::is_lowercase);
        let second_argument =
            || self.after.strip_prefix(QUOTES)?.strip_prefix(',').filter(|_| is_uppercase && self.gap.contains('('));
        if let Some(argument) = self.after.strip_prefix('(').or_else(second_argument) {
            let argument = argument.trim_start_matches(BLANKS);
            return argument.starts_with(QUOTES).then(|| (extract_value(argument), Evidence::Position));
        }
        let rest = find_next_argument(self.after)?;
        // A quote that directly precedes a space closes a string.
        let is_quoted = rest
            .trim_start_matches('\\')
            .strip_prefix(QUOTES)
            .is_some_and(|inside| !inside.starts_with(char::is_whitespace));
        if is_quoted && is_password_name(self.text) {
            return Some((extract_value(rest), if is_uppercase { Evidence::Literal } else { Evidence::Position }));
        }
        let verb = rest.get(..rest.floor_char_boundary(4)).map(|prefix| take_until(prefix, |c| c == ' '))?;
        let has_verb = is_listed(verb, "is was to");
        let value = self.extract_word(if has_verb { find_next_argument(rest.get(verb.len()..)?)? } else { rest });
        let is_pair =
            self.context.takes_pairs || ["authtoken", "reset-", "set-"].iter().any(|part| self.text.contains(part));
        let is_subcommand = is_listed(value, "set get list create delete add put");
        let is_secret = match self.mode {
            Mode::Conservative => (is_pair && !is_subcommand) || is_random_word(value),
            Mode::Prose => is_pair || has_verb,
        };
        is_secret.then_some((value, Evidence::Position))
    }
}
