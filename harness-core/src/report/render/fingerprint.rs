//! The `primaryLocationLineHash` with which GitHub code scanning tracks an alert while its line moves.
//!
//! The values equal those that GitHub's upload action computes, which warns about any others.

use std::collections::HashMap;

/// The number of UTF-16 code units that are hashed, from the start of the line. Spaces and tabs are skipped.
const WINDOW_LENGTH: usize = 100;
const MULTIPLIER: u64 = 37;
const END_OF_FILE: u16 = 0xffff;

/// Returns the fingerprint of each line of `source`: its hash, and the number of lines so far with that hash.
pub(super) fn compute_line_fingerprints(source: &str) -> Vec<String> {
    let normalized = source.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = normalized.encode_utf16().chain([END_OF_FILE]).chain([0; WINDOW_LENGTH]).collect();
    let later_starts = (1..).zip(&units).filter(|(_, unit)| **unit == u16::from(b'\n')).map(|(offset, _)| offset);
    let mut counts = HashMap::<u64, usize>::new();
    let compute_fingerprint = |start: usize| {
        let window = units.iter().skip(start).take(WINDOW_LENGTH);
        let hash = window.fold(0_u64, |hash, unit| hash.wrapping_mul(MULTIPLIER).wrapping_add((*unit).into()));
        format!("{hash:x}:{}", counts.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    };
    std::iter::once(0).chain(later_starts).map(compute_fingerprint).collect()
}
