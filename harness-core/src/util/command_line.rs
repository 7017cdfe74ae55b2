//! Helpers for building shell command lines from file names.

use super::path;

/// Returns the maximum bytes of file names per command line for the project at `root`. Linux limits an argument to
/// 128 KiB, and Windows limits a line to 8,191 characters.
pub(crate) fn get_max_argument_bytes(root: &str) -> usize {
    if path::is_windows(root) { 6 << 10 } else { 96 << 10 }
}

/// Prefixes a name such as `-x.ts` with `./`, so that a program does not parse it as an option.
pub(crate) fn to_file_argument(file: &str) -> String {
    if file.starts_with(['-', '@', '+']) { format!("./{file}") } else { file.into() }
}

/// Replaces each quoted or escaped byte of `line` with `"`, leaving only shell syntax. Returns `None` if a quote is
/// unclosed.
pub(crate) fn mask_quoted_text(line: &str) -> Option<String> {
    let (mut quote, mut escaped) = (None, false);
    let mut out = String::with_capacity(line.len());
    for c in line.chars() {
        let is_quoted = quote.is_some() || escaped || matches!(c, '\'' | '"' | '\\');
        match (c, quote) {
            _ if escaped => escaped = false,
            ('\\', None | Some('"')) => escaped = true,
            ('\'' | '"', None) => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
        if is_quoted { out.extend(std::iter::repeat_n('"', c.len_utf8())) } else { out.push(c) }
    }
    quote.is_none().then_some(out)
}

/// Splits `items` into consecutive batches of total size at most `max_size`. A larger item gets its own batch.
pub(crate) fn split_into_batches<T>(items: &[T], max_size: usize, size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut batch_size = items.first().map_or(0, &size);
    let fits = |_: &T, next: &T| {
        let fits = batch_size + size(next) <= max_size;
        batch_size = size(next) + if fits { batch_size } else { 0 };
        fits
    };
    items.chunk_by(fits).collect()
}
