//! A Bloom filter of the programs that a table of rules lists, so that other programs never scan the table.

use super::PackRule;

const WORD_COUNT: usize = 64;

pub(super) struct ProgramFilter([u64; WORD_COUNT]);

impl ProgramFilter {
    /// Builds the filter at compile time.
    #[expect(clippy::indexing_slicing, reason = "`compute_position` returns an index below `WORD_COUNT`")]
    pub(super) const fn new(mut rules: &[&PackRule]) -> Self {
        let mut words = [0; WORD_COUNT];
        while let [rule, other_rules @ ..] = rules {
            let mut commands = rule.commands;
            while let [command, other_commands @ ..] = commands {
                let (index, bit) = compute_position(command);
                words[index] |= bit;
                commands = other_commands;
            }
            rules = other_rules;
        }
        Self(words)
    }

    /// Returns `false` only if no rule lists `program`.
    pub(super) fn may_contain(&self, program: &str) -> bool {
        let (index, bit) = compute_position(program);
        self.0.get(index).is_some_and(|word| word & bit != 0)
    }
}

/// Returns the word index and the bit for the first word of `command`, from its FNV-1a hash.
const fn compute_position(command: &str) -> (usize, u64) {
    let (mut hash, mut bytes) = (0x811c_9dc5_u32, command.as_bytes());
    while let [byte, rest @ ..] = bytes
        && *byte != b' '
    {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        bytes = rest;
    }
    ((hash >> 16) as usize % WORD_COUNT, 1 << (hash % 64))
}
