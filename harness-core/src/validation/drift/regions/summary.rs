//! Extracts the first sentence of the comment or docstring that documents a source file.

use std::iter::Peekable;
use std::str::Lines;
use std::sync::LazyLock;

use crate::util::text;

const MAX_SUMMARY_CHARS: usize = 160;
/// The opening and closing delimiters of block comments and docstrings.
const BLOCK_DELIMITERS: [(&str, &str); 9] = [
    ("/*", "*/"),
    ("\"\"\"", "\"\"\""),
    ("r\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("@moduledoc \"\"\"", "\"\"\""),
    ("{-", "-}"),
    ("(*", "*)"),
    ("<#", "#>"),
    ("<!--", "-->"),
];
const LINE_PREFIXES: [&str; 7] = ["//!", "///", "//", "--", "#", ";", "%"];
/// The starts of lines that may precede a file's documentation in any language.
const DIRECTIVES: &str = "#!|#[|<?php|<script|\"use |'use |{-#|#pragma|#if|#define|#nullable|declare(|defmodule ";
/// The languages in which a file is documented at its first type, below its imports.
const TYPE_DOCUMENTED_EXTENSIONS: &str = "java kt scala groovy cs php rb swift dart";
const IMPORT_KEYWORDS: &str = "package import using use namespace require require_relative module {";
/// Lowercase text that marks a comment as a license or an instruction to a tool.
const BOILERPLATE: &str = "copyright|licensed |license,|license.|spdx-|all rights reserved|(c) |coding:|coding=|\
    go:build|+build|go:generate|eslint|@ts-|<reference|noqa|pylint:|mypy:|pyright:|ruff:|shellcheck|\
    frozen_string_literal|prettier-|biome-|@flow";

/// Returns an empty string if `source`, the text of `file`, has no such comment.
pub(super) fn extract_summary(file: &str, source: &str) -> String {
    let extension = file.rsplit('.').next().unwrap_or_default();
    let skips_imports = TYPE_DOCUMENTED_EXTENSIONS.split(' ').any(|known| known == extension);
    let mut lines = source.lines().peekable();
    let mut comments = Vec::new();
    while let Some(line) = lines.next().map(str::trim) {
        let is_import = || IMPORT_KEYWORDS.split(' ').any(|keyword| line.split(' ').next() == Some(keyword));
        if line.is_empty()
            || DIRECTIVES.split('|').any(|directive| line.starts_with(directive))
            || (skips_imports && is_import())
        {
            continue;
        }
        let Some((opening, comment)) = read_comment(line, &mut lines) else { break };
        // In Rust, `///` documents the first item and not the file.
        if extension != "rs" || opening != "///" {
            comments.push((matches!(opening, "//!" | "\"\"\"" | "r\"\"\"" | "'''"), comment));
        }
    }
    let summaries = comments.iter().map(|(is_module_doc, comment)| (*is_module_doc, extract_first_sentence(comment)));
    let summaries = summaries
        .filter(|(is_module_doc, sentence)| !sentence.is_empty() && (*is_module_doc || !is_boilerplate(sentence)));
    let summary =
        summaries.min_by_key(|(is_module_doc, _)| !is_module_doc).map(|(_, sentence)| sentence).unwrap_or_default();
    text::truncate_with_ellipsis(&summary, MAX_SUMMARY_CHARS).into_owned()
}

/// Reads the comment that starts with `first_line`. Returns its opening delimiter and its lines.
fn read_comment<'a>(first_line: &'a str, lines: &mut Peekable<Lines<'a>>) -> Option<(&'static str, Vec<&'a str>)> {
    let mut comment = Vec::new();
    if let Some((opening, closing)) = BLOCK_DELIMITERS.into_iter().find(|(opening, _)| first_line.starts_with(opening))
    {
        for line in first_line.strip_prefix(opening).into_iter().chain(lines) {
            let closed = line.split_once(closing);
            comment.push(
                closed.map_or(line, |(content, _)| content).trim_start().trim_start_matches(['*', '!', '|']).trim(),
            );
            if closed.is_some() {
                break;
            }
        }
        return Some((opening, comment));
    }
    // `#include` and `#region` are code.
    let find_prefix = |line: &str| {
        let is_directive = line.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        LINE_PREFIXES.into_iter().find(|prefix| line.starts_with(prefix) && !is_directive)
    };
    let prefix = find_prefix(first_line)?;
    let following = std::iter::from_fn(|| lines.next_if(|line| find_prefix(line.trim_start()) == Some(prefix)));
    comment.extend([first_line].into_iter().chain(following).map(|line| line.trim().trim_start_matches(prefix).trim()));
    Some((prefix, comment))
}

fn is_boilerplate(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    BOILERPLATE.split('|').any(|marker| sentence.contains(marker))
}

fn extract_first_sentence(comment: &[&str]) -> String {
    let is_prose = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with('@');
    let lines = comment.iter().map(|line| {
        let line = ["@fileoverview ", "@file ", "@brief ", "<summary>", "<p>"]
            .iter()
            .fold(*line, |line, tag| line.trim_start_matches(tag));
        line.trim_end_matches("</summary>").trim_start_matches(['#', ' '])
    });
    let paragraph = lines.skip_while(|line| !is_prose(line)).take_while(is_prose).collect::<Vec<_>>().join(" ");
    let paragraph = strip_markup(paragraph);
    let starts_sentence =
        |offset: &usize| paragraph.get(offset + 2..).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let end = paragraph.match_indices(". ").map(|(offset, _)| offset).find(starts_sentence);
    text::collapse_whitespace(end.and_then(|end| paragraph.get(..=end)).unwrap_or(&paragraph))
}

/// Reduces Javadoc's `{@link Name}` and inline HTML to their text.
fn strip_markup(paragraph: String) -> String {
    static MARKUP: LazyLock<Option<regex::Regex>> = LazyLock::new(|| {
        regex::Regex::new(r"\{@(?:link [^ }]+ |[a-z]+ )([^}]*)\}|</?(?:a|b|c|code|em|i|strong)(?: [^>]*)?>").ok()
    });
    if !paragraph.contains("{@") && !paragraph.contains("</") {
        return paragraph;
    }
    MARKUP.as_ref().map(|markup| markup.replace_all(&paragraph, "$1").into_owned()).unwrap_or(paragraph)
}
