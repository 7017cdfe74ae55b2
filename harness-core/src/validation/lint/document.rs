//! A JSON file with the source range of each value, parsed as strictly as its agent parses it.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::diagnostics::{Diagnostics, Violation};
use super::dialects::Dialect;
use super::fix::Fix;
use super::header::check_byte_order_mark;
use super::rules::{Rule, SETTINGS_PARSE};
use super::tree::LintTree;
use crate::error::Error;
use crate::formats::json;
use crate::formats::markdown::LineIndex;
use crate::util::text;

pub(super) struct JsonDocument<'a> {
    file: &'a str,
    pub text: &'a str,
    /// `None` if `text` was converted from another format.
    lines: Option<LineIndex>,
}

/// The JSON extensions that an agent accepts.
#[derive(Clone, Copy)]
pub(super) struct JsonSyntax {
    pub agent_name: &'static str,
    pub comments: bool,
    pub trailing_commas: bool,
    pub bom: bool,
    /// Whether a file with no value is valid.
    pub empty: bool,
}

impl JsonDocument<'_> {
    /// Calls `check` with the root object of `file`, if the file exists and the agent can parse it.
    pub(crate) fn open(
        tree: &LintTree<'_>,
        dialect: &Dialect,
        file: &str,
        diagnostics: &mut Diagnostics,
        check: impl FnOnce(&JsonDocument<'_>, &Object<'_>, &mut Diagnostics),
    ) {
        let (comments, bom) = (dialect.hook_schema.accepts_comments, dialect.hook_schema.accepts_bom);
        Self::open_with_syntax(
            tree,
            JsonSyntax { agent_name: dialect.name, comments, trailing_commas: false, bom, empty: true },
            file,
            diagnostics,
            check,
        );
    }

    /// Like [`open`](Self::open), with an explicit `syntax`, for an agent that has no command hooks.
    pub(crate) fn open_with_syntax(
        tree: &LintTree<'_>,
        syntax: JsonSyntax,
        file: &str,
        diagnostics: &mut Diagnostics,
        check: impl FnOnce(&JsonDocument<'_>, &Object<'_>, &mut Diagnostics),
    ) {
        let Some(bytes) = tree.read(file, &SETTINGS_PARSE, diagnostics) else { return };
        diagnostics.mark_checked(&[&SETTINGS_PARSE]);
        let text = text::decode_bytes(&bytes);
        let document = JsonDocument { file, text: &text, lines: Some(LineIndex::new(&text)) };
        let format_rejection = |message: &str| format!("{message}, so {} cannot use the file", syntax.agent_name);
        if let Some((message, fix)) = check_byte_order_mark(&bytes).filter(|_| !syntax.bom) {
            diagnostics
                .add_violation(&SETTINGS_PARSE, file, 1, format_rejection(&format!("it {message}")))
                .set_fix(fix);
        }
        let options =
            ParseOptions { allow_trailing_commas: syntax.trailing_commas, ..build_strict_options(syntax.comments) };
        match jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &options) {
            Ok(parsed) => match &parsed.value {
                Some(Value::Object(root)) => check(&document, root, diagnostics),
                Some(other) => {
                    document.add_violation(
                        diagnostics,
                        &SETTINGS_PARSE,
                        other,
                        format_rejection("this is not an object"),
                    );
                }
                None if syntax.empty => {}
                None => _ = diagnostics.add_violation(&SETTINGS_PARSE, file, 1, format_rejection("it is empty")),
            },
            Err(error) => {
                let message = format_rejection(&error.kind().to_string().to_lowercase());
                let error = Error::config(message)
                    .at_line(document.get_line_number(error.range().start))
                    .with_paste_hint(&text);
                diagnostics.add_violation(&SETTINGS_PARSE, file, error.line, error.message);
            }
        }
    }

    /// Like [`open`](Self::open), for the `hooks` table of a TOML file. Findings have no line numbers and no text
    /// fixes.
    pub(crate) fn open_toml(
        tree: &LintTree<'_>,
        file: &str,
        diagnostics: &mut Diagnostics,
        check: impl FnOnce(&JsonDocument<'_>, &Object<'_>, &mut Diagnostics),
    ) {
        let Some(bytes) = tree.read(file, &SETTINGS_PARSE, diagnostics) else { return };
        diagnostics.mark_checked(&[&SETTINGS_PARSE]);
        let settings = match json::from_toml(&text::decode_bytes(&bytes)) {
            Ok(settings) => settings,
            Err(error) => {
                diagnostics.add_violation(&SETTINGS_PARSE, file, error.line, error.message);
                return;
            }
        };
        let Some(hooks) = settings.get("hooks") else { return };
        let text = serde_json::json!({ "hooks": hooks }).to_string();
        let parsed = jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &build_strict_options(false));
        if let Some(Value::Object(root)) = parsed.ok().and_then(|parsed| parsed.value) {
            let mut toml_diagnostics = Diagnostics::collect_with(|toml_diagnostics| {
                check(&JsonDocument { file, text: &text, lines: None }, &root, toml_diagnostics)
            });
            for violation in &mut toml_diagnostics.violations {
                violation.fix.take_if(|fix| matches!(fix, Fix::Replace(..)));
            }
            diagnostics.merge(toml_diagnostics);
        }
    }

    fn get_line_number(&self, offset: usize) -> Option<u32> {
        self.lines.as_ref().map(|lines| lines.line_number(offset))
    }

    pub(crate) fn add_violation<'l>(
        &self,
        diagnostics: &'l mut Diagnostics,
        rule: &Rule,
        node: &impl Ranged,
        message: impl Into<String>,
    ) -> &'l mut Violation {
        diagnostics.add_violation(rule, self.file, self.get_line_number(node.start()), message)
    }
}

/// Returns the value of `key`. The last duplicate takes precedence.
pub(super) fn get_field<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o Value<'a>> {
    object.properties.iter().rfind(|property| property.name.as_str() == key).map(|property| &property.value)
}

/// Returns a fix that replaces `node` with `value`.
pub(super) fn build_replacement(node: &impl Ranged, value: impl Into<serde_json::Value>) -> Fix {
    Fix::Replace(node.start()..node.end(), value.into().to_string())
}

fn build_strict_options(allow_comments: bool) -> ParseOptions {
    ParseOptions {
        allow_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}
