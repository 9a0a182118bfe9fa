//! The bytes of a string literal in a file that is not UTF-8.
//!
//! A compiled effect holds its strings in their file's encoding, where hosts such as MikuMikuDance expect them.
//! No encoding that fxc reads hides a `"` inside another letter, so the quotes tie the text to its bytes.

/// A file's bytes, and the position of each `"` in its text and in them.
pub(super) struct Original {
    bytes: Box<[u8]>,
    quotes: Vec<(usize, usize)>,
}

impl Original {
    pub fn new(text: &str, bytes: &[u8]) -> Self {
        let quotes =
            memchr::memchr_iter(b'"', text.as_bytes()).zip(memchr::memchr_iter(b'"', bytes));
        Self {
            bytes: bytes.into(),
            quotes: quotes.collect(),
        }
    }

    /// The bytes from one quote of the text to another, with both.
    pub fn between(&self, open: usize, close: usize) -> Option<&[u8]> {
        let byte = |offset| {
            Some(self.quotes[self.quotes.binary_search_by_key(&offset, |it| it.0).ok()?].1)
        };
        self.bytes.get(byte(open)?..=byte(close)?)
    }
}
