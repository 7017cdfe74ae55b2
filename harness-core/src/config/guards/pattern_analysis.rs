//! Derives properties of a regular expression from its syntax, without compiling it.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{Ast, RepetitionKind, RepetitionRange};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// Returns ASCII strings of which every match of `source` contains one, ignoring case if `source` does. It parses
/// only the syntax, which is much faster than building the character classes.
pub(crate) fn find_required_literals(source: &str) -> Option<Vec<String>> {
    extract_literals(&Parser::new().parse(source).ok()?)
}

fn extract_literals(node: &Ast) -> Option<Vec<String>> {
    let get_character = |node: &Ast| match node {
        Ast::Literal(literal) if literal.c.is_ascii_graphic() || literal.c == ' ' => Some(literal.c),
        _ => None,
    };
    match node {
        Ast::Literal(_) => Some(vec![get_character(node)?.into()]),
        Ast::Group(group) => extract_literals(&group.ast),
        Ast::Alternation(alternation) => {
            Some(alternation.asts.iter().map(extract_literals).collect::<Option<Vec<_>>>()?.concat())
        }
        Ast::Repetition(repetition) => match repetition.op.kind {
            RepetitionKind::OneOrMore
            | RepetitionKind::Range(
                RepetitionRange::Exactly(1..) | RepetitionRange::AtLeast(1..) | RepetitionRange::Bounded(1.., _),
            ) => extract_literals(&repetition.ast),
            _ => None,
        },
        Ast::Concat(concat) => {
            let runs = concat.asts.chunk_by(|left, right| get_character(left).and(get_character(right)).is_some());
            let choices = runs.filter_map(|run| match run {
                [single] => extract_literals(single),
                characters => Some(vec![characters.iter().filter_map(get_character).collect()]),
            });
            choices.max_by_key(|literals| literals.iter().map(String::len).min())
        }
        _ => None,
    }
}

/// Whether a match of `source` in a file can depend on more than one line.
pub(super) fn can_span_lines(source: &str) -> bool {
    let Ok(hir) = regex_syntax::ParserBuilder::new().multi_line(true).build().parse(source) else { return false };
    let looks = hir.properties().look_set();
    looks.contains(Look::Start) || looks.contains(Look::End) || can_match_inner_newline(&hir)
}

/// Ignores optional text at either end of `hir`, as in `^\s*print`, because a match does not depend on it.
fn can_match_inner_newline(hir: &Hir) -> bool {
    let is_required = |part: &Hir| part.properties().minimum_len() != Some(0);
    match hir.kind() {
        HirKind::Alternation(branches) => branches.iter().any(can_match_inner_newline),
        HirKind::Concat(parts) => {
            let (first, last) = (parts.iter().position(is_required), parts.iter().rposition(is_required));
            let inner = first.zip(last).and_then(|(first, last)| parts.get(first..=last));
            inner.unwrap_or(parts).iter().any(can_match_newline)
        }
        _ => can_match_newline(hir),
    }
}

fn can_match_newline(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&'\n'))
        }
        HirKind::Class(Class::Bytes(class)) => class.iter().any(|range| (range.start()..=range.end()).contains(&b'\n')),
        kind => kind.subs().iter().any(can_match_newline),
    }
}

/// Whether every match of `hir` contains a line break.
pub(super) fn requires_newline(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Alternation(branches) => branches.iter().all(requires_newline),
        HirKind::Repetition(repetition) if repetition.min == 0 => false,
        kind => kind.subs().iter().any(requires_newline),
    }
}

/// Returns an anchor of `hir` that can never hold because of adjacent text, as in `$HOME` or `a^b`.
pub(super) fn find_misplaced_anchor(hir: &Hir) -> Option<char> {
    let check_pair = |[left, right]: &[Hir; 2]| match (left.kind(), right.kind()) {
        (HirKind::Look(Look::End | Look::EndLF), HirKind::Literal(text)) if !text.0.starts_with(b"\n") => Some('$'),
        (HirKind::Literal(text), HirKind::Look(Look::Start | Look::StartLF)) if !text.0.ends_with(b"\n") => Some('^'),
        _ => None,
    };
    let own = match hir.kind() {
        HirKind::Concat(parts) => parts.array_windows().find_map(check_pair),
        _ => None,
    };
    own.or_else(|| hir.kind().subs().iter().find_map(find_misplaced_anchor))
}
