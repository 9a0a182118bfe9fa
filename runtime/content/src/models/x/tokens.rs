//! The tokens of the text form and the binary form, which share one grammar.

use std::borrow::Cow;

use super::invalid;
use crate::Result;
use crate::models::text::{self, before_nul};
use crate::reader::Reader;

pub(super) enum Token<'a> {
    /// A name. In text it may be a number too, since names may start with a digit.
    Word(Cow<'a, str>),
    Number(f64),
    String(String),
    Open,
    Close,
    /// Exporters are careless with commas and semicolons, so only counts give data its shape.
    Separator,
}

pub(super) trait Tokens<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>>;

    /// For a message: where the latest token was.
    fn place(&self) -> String;
}

pub(super) struct Text<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Text<'a> {
    pub fn new(whole: &'a str) -> Self {
        Self { whole, rest: whole }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    /// What lies between the next byte and `end`.
    fn enclosed(&mut self, end: char) -> Result<&'a str> {
        let length = self.rest[1..].find(end);
        let length = length.ok_or_else(|| {
            invalid(format_args!(
                "{}, a closing `{end}` is missing",
                self.place()
            ))
        })?;
        Ok(&self.take(length + 2)[1..=length])
    }
}

impl<'a> Tokens<'a> for Text<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            let (length, token) = match self.rest.as_bytes() {
                [] => return Ok(None),
                [..=b' ', ..] => (1, None),
                [b'#', ..] | [b'/', b'/', ..] => (
                    self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()),
                    None,
                ),
                [b'{', ..] => (1, Some(Token::Open)),
                [b'}', ..] => (1, Some(Token::Close)),
                [b',' | b';', ..] => (1, Some(Token::Separator)),
                [b'<', ..] => self.enclosed('>').map(|_guid| (0, None))?,
                // Some exporters double the backslashes of a path, and some do not.
                [b'"', ..] => (
                    0,
                    Some(Token::String(self.enclosed('"')?.replace(r"\\", r"\"))),
                ),
                bytes => {
                    let ends = |&at: &usize| {
                        matches!(
                            bytes[at..],
                            [..=b' ' | b'{' | b'}' | b',' | b';' | b'"', ..] | [b'/', b'/', ..]
                        )
                    };
                    (
                        0,
                        Some(Token::Word(
                            self.take((1..bytes.len()).find(ends).unwrap_or(bytes.len()))
                                .into(),
                        )),
                    )
                }
            };
            self.take(length);
            if token.is_some() {
                return Ok(token);
            }
        }
    }

    fn place(&self) -> String {
        format!(
            "on line {}",
            self.whole[..self.whole.len() - self.rest.len()]
                .split('\n')
                .count()
        )
    }
}

pub(super) struct Binary<'a> {
    reader: Reader<'a>,
    length: usize,
    has_doubles: bool,
    /// What is left of a list of numbers.
    integers: u32,
    floats: u32,
}

impl<'a> Binary<'a> {
    pub fn new(reader: Reader<'a>, has_doubles: bool) -> Self {
        Self {
            reader,
            length: reader.rest.len(),
            has_doubles,
            integers: 0,
            floats: 0,
        }
    }

    fn text(&mut self) -> Result<Cow<'a, str>> {
        Ok(text::decode(before_nul(self.reader.counted(1)?)))
    }

    fn float(&mut self) -> Result<f64> {
        if self.has_doubles {
            self.reader.array().map(f64::from_le_bytes)
        } else {
            self.reader.float().map(f64::from)
        }
    }
}

impl<'a> Tokens<'a> for Binary<'a> {
    fn next(&mut self) -> Result<Option<Token<'a>>> {
        const NAME: u16 = 1;
        const STRING: u16 = 2;
        const INTEGER: u16 = 3;
        const GUID: u16 = 5;
        const INTEGER_LIST: u16 = 6;
        const FLOAT_LIST: u16 = 7;
        const OPEN_BRACE: u16 = 10;
        const CLOSE_BRACE: u16 = 11;
        const TEMPLATE: u16 = 31;
        Ok(Some(loop {
            if self.integers > 0 {
                self.integers -= 1;
                break Token::Number(self.reader.dword()?.into());
            } else if self.floats > 0 {
                self.floats -= 1;
                break Token::Number(self.float()?);
            } else if self.reader.rest.len() < 2 {
                return Ok(None);
            }
            match self.reader.word()? {
                NAME => break Token::Word(self.text()?),
                STRING => break Token::String(self.text()?.into()),
                INTEGER => self.integers = 1,
                GUID => _ = self.reader.take(16)?,
                INTEGER_LIST => self.integers = self.reader.dword()?,
                FLOAT_LIST => self.floats = self.reader.dword()?,
                OPEN_BRACE => break Token::Open,
                CLOSE_BRACE => break Token::Close,
                TEMPLATE => break Token::Word("template".into()),
                // Padding, other punctuation, and the types of a template's members.
                0 | 12..=20 | 40..=53 => {}
                other => {
                    return Err(invalid(format_args!(
                        "{}, {other} is not a token",
                        self.place()
                    )));
                }
            }
        }))
    }

    fn place(&self) -> String {
        format!("at byte {}", 16 + self.length - self.reader.rest.len())
    }
}
