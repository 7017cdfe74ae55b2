//! Finds the parts of a function body in which a failing assertion does not fail the test.

use std::ops::Range;

use super::language::{Syntax, contains_word};
use super::outline::Outline;
use super::tokens::{Kind, Tokens};

/// Why an assertion may have no effect, from least to most certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suppression {
    Conditional,
    ConditionalReturn,
    Swallowed,
    Unreachable,
    EarlyReturn,
}

pub(super) struct Region {
    pub range: Range<usize>,
    pub suppression: Suppression,
    /// The line of the statement that causes `suppression`.
    pub line: u32,
}

/// An `if` statement.
pub(super) struct Branch {
    pub condition: Range<usize>,
    pub body: Range<usize>,
}

/// Parses the `if` statement whose keyword is at `index`.
pub(super) fn parse_branch(tokens: &Tokens<'_>, syntax: Syntax, index: usize) -> Option<Branch> {
    if matches!(syntax, Syntax::JavaScript | Syntax::Java) {
        let (condition, start) = (tokens.get_contents(index + 1), tokens.skip_group(index + 1));
        let body = if tokens.text(start) == "{" {
            tokens.get_contents(start)
        } else {
            start..find_statement_end(tokens, start)
        };
        return Some(Branch { condition, body });
    }
    // In Go, a composite literal in the header is followed by more of the header.
    let is_block = |open: usize| {
        let close = tokens.partner(open);
        syntax != Syntax::Go
            || tokens.line(close + 1) > tokens.line(close)
            || contains_word("else }", tokens.text(close + 1))
    };
    let is_end = |next: &usize| match tokens.text(*next) {
        "{" => is_block(*next),
        ";" => syntax != Syntax::Go,
        _ => false,
    };
    let open = tokens.iter_following(index).find(is_end).filter(|open| tokens.text(*open) == "{")?;
    let condition = tokens.split_range(index + 1..open, &[";"]).pop()?;
    Some(Branch { condition, body: tokens.get_contents(open) })
}

/// Returns the index after the statement at `start`, which ends at a semicolon or with its line.
pub(super) fn find_statement_end(tokens: &Tokens<'_>, start: usize) -> usize {
    let mut end = start;
    for index in tokens.iter_following(start) {
        let is_new_line = index > start && tokens.line(index) > tokens.line(index - 1) && tokens.text(index) != ".";
        if tokens.text(index) == ";" || is_new_line {
            break;
        }
        end = tokens.skip_group(index);
    }
    end
}

/// Finds the regions of `body`. `has_assertion` tells whether a range contains an assertion.
pub(super) fn find_regions(
    outline: &Outline<'_>,
    body: Range<usize>,
    has_assertion: &dyn Fn(Range<usize>) -> bool,
) -> Vec<Region> {
    let (tokens, syntax) = (&outline.tokens, outline.language.syntax);
    // The clauses of a `switch` share one pair of braces.
    let has_clauses = matches!(syntax, Syntax::Go | Syntax::Java | Syntax::JavaScript);
    let is_clause = |index: &usize| {
        has_clauses && contains_word("case default", tokens.text(*index)) && tokens.text_before(*index, 1) != "."
    };
    let get_block_end = |index: usize| {
        let next_clause = tokens.iter_following(index).find(is_clause);
        next_clause.or_else(|| tokens.parent(index).map(|open| tokens.partner(open))).unwrap_or(body.end)
    };
    let mut regions = Vec::new();
    for index in body.clone() {
        let mut add_region = |range, suppression| regions.push(Region { range, suppression, line: tokens.line(index) });
        match tokens.text(index) {
            "if" => {
                let Some(Branch { condition, body: block }) = parse_branch(tokens, syntax, index) else { continue };
                // A condition that is an assertion fails the test where it skips the block.
                if has_assertion(condition.clone()) {
                    continue;
                }
                let has_else =
                    contains_word("else elif", tokens.text(block.end + 1)) || tokens.text_before(index, 1) == "else";
                let is_literal = |list: &str| condition.len() == 1 && contains_word(list, tokens.text(condition.start));
                if is_literal("false False 0") {
                    add_region(block.clone(), Suppression::Unreachable);
                } else if !has_else {
                    add_region(block.clone(), Suppression::Conditional);
                }
                if has_silent_exit(tokens, syntax, block.clone(), has_assertion) {
                    let suppression = if is_literal("true True 1") {
                        Suppression::EarlyReturn
                    } else {
                        Suppression::ConditionalReturn
                    };
                    add_region(block.end..get_block_end(index), suppression);
                }
            }
            "return" if is_bare_exit(tokens, index) => {
                let is_branch_body =
                    tokens.text_before(index, 1) == ")" && tokens.text_before(tokens.partner(index - 1), 1) == "if";
                if !is_branch_body && !contains_word("=> else", tokens.text_before(index, 1)) {
                    add_region(index..get_block_end(index), Suppression::EarlyReturn);
                }
            }
            "catch" if tokens.text_before(index, 1) == "." => {
                let handler = tokens.get_contents(index + 1);
                let is_inline = tokens.find_text(handler.clone(), "=> function").is_some();
                let is_chain_start =
                    |start: &usize| tokens.has_kind(*start, Kind::Word) && tokens.text_before(*start, 1) != ".";
                if let Some(start) = tokens.iter_preceding(index).find(is_chain_start)
                    && is_inline
                    && ignores_failure(tokens, handler, has_assertion)
                {
                    add_region(start..index, Suppression::Swallowed);
                }
            }
            "else" | "switch" | "select" | "match" | "catch" | "except" => {
                let open = tokens.iter_following(index).take(16).find(|next| contains_word("{ ;", tokens.text(*next)));
                if let Some(open) = open.filter(|open| is_branch_block(tokens, syntax, *open))
                    && has_silent_exit(tokens, syntax, tokens.get_contents(open), has_assertion)
                {
                    add_region(tokens.partner(open)..get_block_end(index), Suppression::ConditionalReturn);
                }
            }
            "try" if tokens.text(index + 1) == "{" && swallows_failure(tokens, index + 1, has_assertion) => {
                add_region(tokens.get_contents(index + 1), Suppression::Swallowed);
            }
            "suppress" if tokens.find_text(tokens.get_contents(index + 1), FAILURE_TYPES).is_some() => {
                add_region(tokens.get_contents(tokens.skip_group(index + 1)), Suppression::Swallowed);
            }
            "catch_unwind" if tokens.iter_preceding(index).take(6).any(|previous| tokens.text(previous) == "_") => {
                add_region(tokens.get_contents(index + 1), Suppression::Swallowed);
            }
            _ => {}
        }
    }
    regions
}

/// Exception types that include the failure of an assertion.
const FAILURE_TYPES: &str = "AssertionError AssertionFailedError Exception BaseException Throwable Error";

/// Whether the token at `index` leaves a function or an iteration without reporting a failure.
pub(super) fn is_bare_exit(tokens: &Tokens<'_>, index: usize) -> bool {
    if !matches!(tokens.text(index), "return" | "continue") {
        return false;
    }
    let value = tokens.slice(index + 1..find_statement_end(tokens, index));
    value.iter().all(|token| contains_word("( ) , Ok None undefined done", token.text))
}

/// Whether the token at `open` starts a branch of a conditional statement or an exception handler, not a closure.
fn is_branch_block(tokens: &Tokens<'_>, syntax: Syntax, open: usize) -> bool {
    let keywords = match syntax {
        Syntax::Rust => "if else match =>",
        Syntax::Go => "if else switch select",
        _ => "if elif else switch catch except",
    };
    let is_keyword = |text: &&str| contains_word(keywords, text) || contains_word("{ => -> | func function def", text);
    let is_in_header = |index: &usize| syntax == Syntax::Go || tokens.text(*index) != ";";
    let mut header = tokens.iter_preceding(open).take(16).take_while(is_in_header).map(|index| tokens.text(index));
    tokens.text(open) == "{" && header.find(is_keyword).is_some_and(|text| contains_word(keywords, text))
}

/// Whether a path through the branch `block` leaves the function or the iteration without an assertion.
fn has_silent_exit(
    tokens: &Tokens<'_>,
    syntax: Syntax,
    block: Range<usize>,
    has_assertion: &dyn Fn(Range<usize>) -> bool,
) -> bool {
    let is_exit = |index: usize| {
        is_bare_exit(tokens, index)
            || (tokens.text(index) == "{"
                && is_branch_block(tokens, syntax, index)
                && has_silent_exit(tokens, syntax, tokens.get_contents(index), has_assertion))
    };
    let clauses = tokens.split_range(block, if syntax == Syntax::Rust { &["=>"] } else { &["case", "default"] });
    clauses.into_iter().any(|clause| !has_assertion(clause.clone()) && tokens.iter_top_level(clause).any(is_exit))
}

fn ignores_failure(tokens: &Tokens<'_>, handler: Range<usize>, has_assertion: &dyn Fn(Range<usize>) -> bool) -> bool {
    !has_assertion(handler.clone()) && tokens.find_text(handler, "raise throw done reject").is_none()
}

/// Whether a handler of the `try` block at `open` catches an assertion's failure and does not report it.
fn swallows_failure(tokens: &Tokens<'_>, open: usize, has_assertion: &dyn Fn(Range<usize>) -> bool) -> bool {
    let mut keyword = tokens.skip_group(open);
    while matches!(tokens.text(keyword), "catch" | "except") {
        let Some(block) = tokens.iter_following(keyword).find(|next| tokens.text(*next) == "{") else { break };
        let (header, handler) = (keyword + 1..block, tokens.get_contents(block));
        let is_java = tokens.text(keyword) == "catch"
            && tokens.iter_terms(header.clone()).nth(1).is_some()
            && tokens.find_text(header.clone(), ":").is_none();
        let is_typed = is_java || (tokens.text(keyword) == "except" && !header.is_empty());
        // Java's `AssertionError` is not an `Exception`.
        let is_failure_type = |text: &str| contains_word(FAILURE_TYPES, text) && !(is_java && text == "Exception");
        if !is_typed || tokens.slice(header).iter().any(|token| is_failure_type(token.text)) {
            return ignores_failure(tokens, handler, has_assertion);
        }
        keyword = tokens.skip_group(block);
    }
    false
}
