//! A file's bytes as text.
//!
//! Invariant: lines end in `\n`, perhaps after a `\r`, and are numbered as fxc numbers them.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::OnceLock;

use super::original::Original;

/// The character encoding of source files that have no byte-order mark. The default is UTF-8.
///
/// It parses from any label of the WHATWG Encoding Standard, such as `shift_jis` or `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

/// A label that names no [`Encoding`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not an encoding; try utf-8, shift_jis, gbk, windows-1251 or windows-1252")]
pub struct UnknownEncoding(String);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(label: &str) -> Result<Self, UnknownEncoding> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        encoding
            .map(Self)
            .ok_or_else(|| UnknownEncoding(label.into()))
    }
}

/// A file's decoded text.
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    /// Whether bytes that the encoding does not allow were replaced.
    pub lossy: bool,
    /// Whether text was left out because it follows a NUL.
    pub cut_short: bool,
    /// Absent if the text is the bytes, or if they are UTF-16.
    pub(super) original: Option<Original>,
    line_starts: OnceLock<Vec<u32>>,
    quotable: OnceLock<Option<String>>,
}

impl SourceFile {
    /// Text that is decoded already.
    pub fn new(path: PathBuf, text: String) -> Self {
        Self {
            path,
            text,
            lossy: false,
            cut_short: false,
            original: None,
            line_starts: OnceLock::new(),
            quotable: OnceLock::new(),
        }
    }

    /// Decodes by the byte-order mark, or else by `encoding`.
    pub fn decode(path: PathBuf, bytes: &[u8], encoding: Encoding) -> Self {
        let (mut text, used, lossy) = encoding.0.decode(bytes);
        if used != encoding_rs::UTF_8 && used.is_ascii_compatible() && !used.is_single_byte() {
            text = restore_continuations(&text, bytes).into();
        }
        // fxc reads a C string, and DOS editors end a file with Ctrl-Z.
        let is_padding = |letter: char| matches!(letter, '\0' | '\x1A' | '\r' | '\n' | ' ');
        let (kept, rest) = text.split_at(memchr::memchr(0, text.as_bytes()).unwrap_or(text.len()));
        let content = kept.trim_end_matches(is_padding).len();
        let kept = &kept[..kept[content..]
            .find('\x1A')
            .map_or(kept.len(), |mark| content + mark)];
        // To fxc a lone CR is a space, but in a file with nothing else it must be the line end.
        let kept = if kept.contains('\n') {
            Cow::from(kept)
        } else {
            kept.replace('\r', "\n").into()
        };
        let is_recoded = (lossy || used != encoding_rs::UTF_8) && used.is_ascii_compatible();
        let original = is_recoded.then(|| Original::new(&kept, bytes));
        Self {
            lossy,
            original,
            cut_short: !rest.chars().all(is_padding),
            ..Self::new(path, kept.into_owned())
        }
    }

    /// The text with `?` for each byte of a control character, so that every offset stays.
    pub fn quotable_text(&self) -> &str {
        let quotable = self.quotable.get_or_init(|| {
            // C2 leads the control characters from 80 to 9F. This loop has no branch, and most files end here.
            let suspect = |byte: u8| {
                (byte < b' ') & (byte != b'\t') & (byte != b'\r') & (byte != b'\n') | (byte == 0xC2)
            };
            if !self
                .text
                .bytes()
                .fold(false, |found, byte| found | suspect(byte))
            {
                return None;
            }
            let mut text = String::with_capacity(self.text.len());
            for letter in self.text.chars() {
                if letter.is_control() && !matches!(letter, '\t' | '\r' | '\n') {
                    text.extend(std::iter::repeat_n('?', letter.len_utf8()));
                } else {
                    text.push(letter);
                }
            }
            Some(text)
        });
        quotable.as_deref().unwrap_or(&self.text)
    }

    /// The offset of each line.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0)
                .chain(ends.map(|end| end as u32 + 1))
                .collect()
        })
    }

    /// Counts from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts()
            .partition_point(|&start| start as usize <= offset)
            - 1
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

/// fxc reads bytes, so a comment that ends in Shift-JIS 表 (95 5C) ends in a backslash and takes the
/// next line with it. Naming the encoding must not change what an effect means.
fn restore_continuations(text: &str, bytes: &[u8]) -> String {
    let mut restored = String::with_capacity(text.len());
    for (line, raw) in text
        .split_inclusive('\n')
        .zip(bytes.split_inclusive(|&byte| byte == b'\n'))
    {
        let (content, end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let hidden =
            raw[..raw.len().saturating_sub(end.len())].ends_with(b"\\") && !content.ends_with('\\');
        restored.extend([content, if hidden { "\\" } else { "" }, end]);
    }
    restored
}
