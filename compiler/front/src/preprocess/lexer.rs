//! Cuts one file's text into tokens. Space, comments and skipped regions are passed over with `memchr`.
//!
//! Invariant: as in fxc, a backslash at the end of a line joins lines but never two halves of a token.

use fxport_ir::limits::MAX_DIAGNOSTICS;
use fxport_ir::source::Span;
use logos::Logos;
use memchr::{memchr, memchr3, memmem};

use super::{Kind, Token};

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    /// The address of the text's first byte.
    base: u32,
    position: usize,
    at_line_start: bool,
    pub unclosed_comment: Option<Span>,
    /// The backslashes that end comments by accident, each with the line of code that it hides.
    pub swallowed_lines: Vec<[Span; 2]>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, base: u32) -> Self {
        Self {
            text,
            base,
            position: 0,
            at_line_start: true,
            unclosed_comment: None,
            swallowed_lines: Vec::new(),
        }
    }

    pub fn next(&mut self) -> Token<'a> {
        self.token::<true>()
    }

    /// The same within the caller, for the one loop that reads nearly all tokens.
    #[inline(always)]
    pub fn next_inline(&mut self) -> Token<'a> {
        self.token::<true>()
    }

    /// Gives `End` at the end of the line, and stays there.
    pub fn next_in_line(&mut self) -> Token<'a> {
        self.token::<false>()
    }

    /// The address of the next byte.
    pub fn address(&self) -> u32 {
        self.base + self.position as u32
    }

    /// The source text of a span in this file.
    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    /// The span of what is left of the line, without space and comments at its ends.
    pub fn rest_of_line(&mut self) -> Span {
        let mut span = self.next_in_line().span();
        loop {
            match self.next_in_line() {
                Token {
                    kind: Kind::End, ..
                } => return span,
                token => span = span.to(token.span()),
            }
        }
    }

    /// Reads `"name"` or `<name>`, in which a backslash is no escape.
    pub fn header_name(&mut self) -> Option<Token<'a>> {
        self.skip_space::<false>();
        let rest = &self.text.as_bytes()[self.position..];
        let close = match rest.first()? {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let length =
            memchr::memchr2(close, b'\n', &rest[1..]).filter(|&end| rest[end + 1] == close)? + 2;
        Some(self.take(Kind::String, length, true))
    }

    /// Passes over the text of a false conditional, up to and including the `#` of the next directive.
    pub fn skip_to_directive(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        // The end of the last comment that had nothing but space before it on its line.
        let mut blank_until = usize::MAX;
        while let Some(distance) = memchr3(b'#', b'/', b'"', &bytes[self.position..]) {
            self.position += distance;
            match bytes[self.position..] {
                [b'#', ..] if self.is_first_in_line(blank_until) => {
                    return Some(self.take(Kind::Hash, 1, true));
                }
                [b'/', b'/', ..] => self.skip_line_comment(),
                [b'/', b'*', ..] => {
                    let first = self.is_first_in_line(blank_until);
                    self.skip_block_comment();
                    blank_until = if first { self.position } else { usize::MAX };
                }
                [b'"', ..] => self.position += string_length(&bytes[self.position..]).1,
                _ => self.position += 1,
            }
        }
        self.position = bytes.len();
        None
    }

    fn is_first_in_line(&self, blank_until: usize) -> bool {
        let before = self.text[..self.position]
            .trim_end_matches([' ', '\t', '\r', '\x0B', '\x0C'])
            .as_bytes();
        before.len() == blank_until
            || before
                .strip_suffix(b"\n")
                .is_some_and(|line| !is_continued(line))
    }

    #[inline(always)]
    fn token<const ACROSS_LINES: bool>(&mut self) -> Token<'a> {
        let before = self.position;
        // Most tokens follow one space or none.
        match self.text.as_bytes()[before..] {
            [b' ', next, ..] if starts_token(next) => self.position += 1,
            [next, ..] if starts_token(next) => {}
            _ => self.skip_space::<ACROSS_LINES>(),
        }
        let rest = &self.text[self.position..];
        let (kind, length) = match rest.as_bytes().first() {
            None | Some(b'\n') => (Kind::End, 0),
            Some(b'"') => string_length(rest.as_bytes()),
            // These are a third of all tokens, and too short to be worth starting the lexer for.
            Some(b'(') => (Kind::OpenParen, 1),
            Some(b')') => (Kind::CloseParen, 1),
            Some(b',') => (Kind::Comma, 1),
            Some(b';') => (Kind::Semicolon, 1),
            Some(_) => {
                let mut lexer = Kind::lexer(rest);
                match lexer.next() {
                    Some(Ok(kind)) => (kind, lexer.span().end),
                    _ => (Kind::Stray, rest.ceil_char_boundary(1)),
                }
            }
        };
        self.take(kind, length, self.position > before)
    }

    #[inline]
    fn take(&mut self, kind: Kind, length: usize, follows_space: bool) -> Token<'a> {
        let (start, text) = (
            self.address(),
            &self.text[self.position..self.position + length],
        );
        self.position += length;
        Token {
            kind,
            starts_line: std::mem::take(&mut self.at_line_start),
            follows_space,
            start,
            text,
        }
    }

    #[inline]
    fn skip_space<const ACROSS_LINES: bool>(&mut self) {
        let bytes = self.text.as_bytes();
        loop {
            let mut rest = &bytes[self.position..];
            while let [b' ' | b'\t' | b'\r' | 0x0B | 0x0C, after @ ..] = rest {
                rest = after;
            }
            self.position = bytes.len() - rest.len();
            match rest {
                [b'\n', ..] if ACROSS_LINES => {
                    self.position += 1;
                    self.at_line_start = true;
                }
                [b'/', b'/', ..] => self.skip_line_comment(),
                [b'/', b'*', ..] => self.skip_block_comment(),
                [b'\\', b'\n', ..] => self.position += 2,
                [b'\\', b'\r', b'\n', ..] => self.position += 3,
                // A byte-order mark, left where two files were joined.
                [0xEF, 0xBB, 0xBF, ..] => self.position += 3,
                _ => return,
            }
        }
    }

    /// Stops before the line end.
    fn skip_line_comment(&mut self) {
        let bytes = self.text.as_bytes();
        while let Some(distance) = memchr(b'\n', &bytes[self.position..]) {
            self.position += distance;
            if !is_continued(&bytes[..self.position]) {
                return;
            }
            self.note_swallowed_line();
            self.position += 1;
        }
        self.position = bytes.len();
    }

    /// In Shift-JIS, GBK and Big5 the second byte of a character may be a backslash: 表 is 95 5C.
    #[cold]
    fn note_swallowed_line(&mut self) {
        let (comment, rest) = self.text.split_at(self.position);
        let comment = comment.trim_end_matches('\r');
        let next = rest[1..].lines().next().unwrap_or_default().trim_end();
        let code = next.trim_start();
        if matches!(comment.as_bytes(), [.., 0x80..=0xFF, b'\\'])
            && !(code.is_empty() || code.starts_with("//"))
            && self.swallowed_lines.len() < MAX_DIAGNOSTICS
        {
            let ending_at = |end: u32, length: usize| Span::new(end - length as u32, end);
            let backslash = ending_at(self.base + comment.len() as u32, 1);
            self.swallowed_lines.push([
                backslash,
                ending_at(self.address() + 1 + next.len() as u32, code.len()),
            ]);
        }
    }

    fn skip_block_comment(&mut self) {
        match memmem::find(&self.text.as_bytes()[self.position + 2..], b"*/") {
            Some(length) => self.position += length + 4,
            None => {
                self.unclosed_comment = Some(Span::new(self.address(), self.address() + 2));
                self.position = self.text.len();
            }
        }
    }
}

/// Whether a byte is sure to start neither space nor a comment.
#[inline]
fn starts_token(byte: u8) -> bool {
    byte.is_ascii_graphic() && byte != b'/' && byte != b'\\'
}

fn is_continued(line: &[u8]) -> bool {
    matches!(line, [.., b'\\'] | [.., b'\\', b'\r'])
}

/// A string that is not closed runs to the end of its line.
fn string_length(text: &[u8]) -> (Kind, usize) {
    let mut length = 1;
    while let Some(distance) = text
        .get(length..)
        .and_then(|rest| memchr3(b'"', b'\\', b'\n', rest))
    {
        length += distance;
        match text[length..] {
            [b'"', ..] => return (Kind::String, length + 1),
            [b'\n', ..] => return (Kind::UnclosedString, length),
            [b'\\', b'\r', b'\n', ..] => length += 3,
            _ => length += 2,
        }
    }
    (Kind::UnclosedString, text.len())
}
