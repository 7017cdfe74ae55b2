//! A list with a substring prefilter, so that entries that cannot match are never deserialized.

use std::marker::PhantomData;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The entries that are compressed together. Every hook call reads the whole index, and each page of it costs a fault.
const ENTRIES_PER_BLOCK: usize = 32;

/// An entry of an [`Index`].
pub trait Indexed: Serialize + DeserializeOwned {
    /// Returns substrings of which at least one occurs, ignoring case, in any text that this entry matches. An empty
    /// string matches every text.
    fn build_needles(&self) -> Vec<String>;
}

/// Entries that stay encoded until one of their needles occurs in a text.
#[derive(Clone, Debug)]
pub struct Index<T> {
    /// Records of the entry's number (4 bytes), the slot of the needle's last trigram (2 bytes), its length (1 byte)
    /// and the needle.
    pub(super) needles: Bytes,
    /// Blocks of one JSON line for each entry, compressed, each after its length (4 bytes).
    pub(super) entries: Bytes,
    entry: PhantomData<fn() -> T>,
}

impl<T: Indexed> Index<T> {
    pub(super) fn new(list: &[T]) -> Self {
        let (mut needles, mut entries) = (Vec::new(), Vec::new());
        for (number, entry) in (0u32..).zip(list) {
            for needle in entry.build_needles() {
                let needle = needle.to_lowercase();
                let length = u8::try_from(needle.len()).unwrap_or(u8::MAX);
                let needle = needle.as_bytes().get(..length.into()).unwrap_or_default();
                needles.extend(number.to_le_bytes());
                needles.extend(
                    needle
                        .last_chunk()
                        .map_or(TrigramFilter::MATCH_ALL_SLOT, TrigramFilter::compute_slot)
                        .to_le_bytes(),
                );
                needles.push(length);
                needles.extend(needle);
            }
        }
        for block in list.chunks(ENTRIES_PER_BLOCK) {
            let lines: Vec<_> = block.iter().map(|entry| serde_json::to_vec(entry).unwrap_or_default()).collect();
            let compressed = lz4_flex::block::compress_prepend_size(&lines.join(&b'\n'));
            entries.extend(u32::try_from(compressed.len()).unwrap_or(u32::MAX).to_le_bytes());
            entries.extend(compressed);
        }
        Self::from_parts(needles.into(), entries.into())
    }

    pub(super) fn from_parts(needles: Bytes, entries: Bytes) -> Self {
        Self { needles, entries, entry: PhantomData }
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Decodes every entry, in order.
    pub fn decode_all(&self) -> Vec<T> {
        self.iter_blocks().flat_map(|block| Self::decode_block(block, |_| true)).collect()
    }

    /// The entries that have a needle in `text`, in order. The caller still has to match them.
    pub fn find_candidates(&self, text: &str) -> Vec<T> {
        if self.is_empty() { Vec::new() } else { self.find_candidates_in_lowercase(&text.to_lowercase()) }
    }

    /// Like `find_candidates`, for a `text` that is already lowercase. For non-ASCII text, lowercasing is the main
    /// cost.
    pub(crate) fn find_candidates_in_lowercase(&self, text: &str) -> Vec<T> {
        let text = text.as_bytes();
        let trigrams = TrigramFilter::from_text(text);
        let mut numbers = Vec::new();
        let mut rest = &*self.needles;
        while let Some((&[a, b, c, d, low, high, length], after)) = rest.split_first_chunk()
            && let Some((needle, after)) = after.split_at_checked(length.into())
        {
            let is_possible = trigrams.has_slot(u16::from_le_bytes([low, high])) && trigrams.may_contain(needle);
            if is_possible && memchr::memmem::find(text, needle).is_some() {
                numbers.push(u32::from_le_bytes([a, b, c, d]) as usize);
            }
            rest = after;
        }
        let decode_matches = |numbers: &[usize]| {
            let block_index = numbers.first()? / ENTRIES_PER_BLOCK;
            let is_match = |index| numbers.contains(&(block_index * ENTRIES_PER_BLOCK + index));
            Some(Self::decode_block(self.iter_blocks().nth(block_index)?, is_match))
        };
        let numbers_by_block = numbers.chunk_by(|a, b| a / ENTRIES_PER_BLOCK == b / ENTRIES_PER_BLOCK);
        numbers_by_block.filter_map(decode_matches).flatten().collect()
    }

    fn iter_blocks(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &*self.entries;
        std::iter::from_fn(move || {
            let (length, after) = rest.split_first_chunk()?;
            rest = after;
            rest.split_off(..u32::from_le_bytes(*length) as usize)
        })
    }

    /// Decodes the entries whose index in `block` satisfies `is_selected`.
    fn decode_block(block: &[u8], is_selected: impl Fn(usize) -> bool) -> Vec<T> {
        let json = lz4_flex::block::decompress_size_prepended(block).unwrap_or_default();
        let lines = json.split(|byte| *byte == b'\n').enumerate().filter(|(index, _)| is_selected(*index));
        lines.filter_map(|(_, line)| serde_json::from_slice(line).ok()).collect()
    }
}

/// A Bloom filter of the trigrams (3-byte windows) of a text.
struct TrigramFilter([u64; 128]);

impl TrigramFilter {
    /// An out-of-range slot, for which `has_slot` is always true.
    const MATCH_ALL_SLOT: u16 = u16::MAX;

    fn from_text(text: &[u8]) -> Self {
        let mut bits = [0; 128];
        for slot in text.array_windows().map(Self::compute_slot) {
            bits.get_mut(usize::from(slot >> 6)).into_iter().for_each(|word| *word |= 1 << (slot & 63));
        }
        Self(bits)
    }

    #[inline]
    fn has_slot(&self, slot: u16) -> bool {
        self.0.get(usize::from(slot >> 6)).is_none_or(|word| word & (1 << (slot & 63)) != 0)
    }

    fn may_contain(&self, needle: &[u8]) -> bool {
        // Test in reverse, since the needles of one policy tend to share a prefix.
        needle.array_windows().rev().all(|trigram| self.has_slot(Self::compute_slot(trigram)))
    }

    #[inline]
    fn compute_slot(&[a, b, c]: &[u8; 3]) -> u16 {
        (u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9E37_79B1) >> 19) as u16
    }
}
