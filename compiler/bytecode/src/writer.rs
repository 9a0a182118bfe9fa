//! Writes little-endian data in whole words.

/// A section of a binary, from whose start offsets count.
#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    /// The offset of whatever is written next.
    pub fn offset(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn word(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    /// Gives the offset of the first word.
    pub fn words(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.offset();
        words.into_iter().for_each(|word| self.word(word));
        start
    }

    /// Fills in a word that was written before its value was known.
    pub fn patch(&mut self, offset: u32, word: u32) {
        self.0[offset as usize..][..4].copy_from_slice(&word.to_le_bytes());
    }

    /// Writes bytes and pads them to whole words. Gives their offset.
    pub fn padded(&mut self, bytes: &[u8]) -> u32 {
        let start = self.offset();
        self.0.extend(bytes);
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        start
    }

    /// Like [`Self::padded`], with the length first.
    pub fn sized(&mut self, bytes: &[u8]) -> u32 {
        let start = self.words([bytes.len() as u32]);
        self.padded(bytes);
        start
    }
}

/// Text with the zero byte that ends it.
pub fn terminated(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

/// Two 16-bit numbers in one word.
pub fn halves(low: u32, high: u32) -> u32 {
    low & 0xFFFF | high << 16
}
