//! Finds possible references to files and commands in a document.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::parse_events;

/// A possible reference to a file or command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// Its Markdown syntax.
    pub kind: MentionKind,
    /// The target, the code, or the word after the `@`.
    pub text: String,
    /// The byte offset of its start.
    pub offset: usize,
}

/// The Markdown syntax of a [`Mention`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MentionKind {
    /// The target of a link or an image.
    Link,
    /// A code span that is not the text of a link.
    Code,
    /// One line of a fenced code block whose language is a shell or unspecified.
    ShellLine,
    /// A word of prose that starts with `@`.
    At,
}

/// Returns the mentions in document order. HTML comments, and link syntax inside code, are ignored.
///
/// ```
/// let found = harness_core::internal::formats::markdown::find_mentions("See [the guide](guide.md), `make test` and @rules.md");
/// assert_eq!(found.iter().map(|it| it.text.as_str()).collect::<Vec<_>>(), ["guide.md", "make test", "rules.md"]);
/// ```
pub fn find_mentions(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let mut add = |kind, text: &str, offset| mentions.push(Mention { kind, text: text.into(), offset });
    let (mut block_is_shell, mut in_link) = (None, false);
    for (event, range) in parse_events(text) {
        let source = text.get(range.clone()).unwrap_or("");
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let shells = ["", "sh", "bash", "zsh", "shell", "console"];
                block_is_shell = Some(matches!(kind, CodeBlockKind::Fenced(name) if shells.contains(&name.trim())));
            }
            Event::End(TagEnd::CodeBlock) => block_is_shell = None,
            Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                in_link = true;
                if link_type != LinkType::Email {
                    add(MentionKind::Link, &dest_url, range.start);
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => in_link = false,
            Event::Code(code) if !in_link => add(MentionKind::Code, &code, range.start),
            Event::Text(_) if block_is_shell == Some(true) => {
                let mut offset = range.start;
                for line in source.split_inclusive('\n') {
                    add(MentionKind::ShellLine, line.trim(), offset);
                    offset += line.len();
                }
            }
            Event::Text(_) if block_is_shell.is_none() => {
                for at_offset in memchr::memchr_iter(b'@', source.as_bytes()).map(|at_offset| range.start + at_offset) {
                    // The parser splits text events at each `_`, so read the word from the source.
                    let Some((before, after)) = text.split_at_checked(at_offset) else { continue };
                    if before.chars().next_back().is_none_or(char::is_whitespace) {
                        add(
                            MentionKind::At,
                            after.split_whitespace().next().unwrap_or("").trim_start_matches('@'),
                            at_offset,
                        );
                    }
                }
            }
            _ => {}
        }
    }
    mentions
}
