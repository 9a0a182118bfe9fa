//! The values of numbers, characters and strings.

use fxport_ir::effect::Resource;
use fxport_ir::source::Span;
use fxport_ir::{Expr, Id, Object, Scalar, Type};

use super::{Checked, Checker};
use crate::preprocess::{Kind, Token};

impl Checker<'_> {
    pub(super) fn literal(&mut self, token: &Token) -> Checked<Id<Expr>> {
        let parsed = match token.kind {
            Kind::Integer => integer(token.text),
            Kind::Float => float(token.text),
            Kind::Character => unescape(token.text)
                .chars()
                .next()
                .map(|letter| (u32::from(letter).into(), Scalar::Int)),
            _ => Some(((token.text == "true").into(), Scalar::Bool)),
        };
        match parsed {
            Some((number, scalar)) => Ok(self.number(number, Type::scalar(scalar), token.span())),
            None => self.error(
                token.span(),
                format!("`{}` is not a valid number", token.text),
            ),
        }
    }

    /// fxc reads bytes, so each is taken for a letter of its own.
    fn encoded(&self, token: &Token) -> Vec<u8> {
        let bytes = self
            .sources
            .original_bytes(token.span())
            .unwrap_or(token.text.as_bytes());
        unescape(&String::from_iter(bytes.iter().copied().map(char::from)))
            .chars()
            .map(|letter| letter as u8)
            .collect()
    }

    pub(super) fn strings(&mut self, tokens: &[Token], span: Span) -> Id<Expr> {
        let text: String = tokens.iter().map(|token| unescape(token.text)).collect();
        let encoded = (!text.is_ascii()).then(|| {
            tokens
                .iter()
                .flat_map(|token| self.encoded(token))
                .collect()
        });
        let handle = self.effect.add_object(Resource::String(text));
        self.effect
            .encoded_strings
            .extend(encoded.map(|bytes| (handle, bytes)));
        self.number(handle.component(), Type::Object(Object::String), span)
    }
}

fn integer(text: &str) -> Option<(f64, Scalar)> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let number = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    // As in fxc, hexadecimal is unsigned, and a decimal number too large for `int` wraps around.
    let bits = number.ok()? as u32;
    let unsigned = text.contains(['u', 'U', 'x', 'X']);
    Some(if unsigned {
        (bits.into(), Scalar::Uint)
    } else {
        ((bits as i32).into(), Scalar::Int)
    })
}

fn float(text: &str) -> Option<(f64, Scalar)> {
    if text.contains("#INF") {
        return Some((f32::MAX.into(), Scalar::Float));
    }
    let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let scalar = match &text[digits.len()..] {
        "h" | "H" => Scalar::Half,
        "l" | "L" => Scalar::Double,
        _ => Scalar::Float,
    };
    Some((digits.parse::<f64>().ok()?.min(f32::MAX.into()), scalar))
}

/// The text between a literal's quotes. An unknown escape stands for its letter, as in `"maps\wood.dds"`.
fn unescape(quoted: &str) -> String {
    let mut text = String::with_capacity(quoted.len());
    let mut rest = &quoted[1..quoted.len() - 1];
    while let Some((plain, escape)) = rest.split_once('\\') {
        text += plain;
        let mut letters = escape.chars();
        let (letter, after) = match letters.next() {
            Some('0'..='7') => code_point(escape, 8, 3),
            Some('x')
                if letters
                    .as_str()
                    .starts_with(|digit: char| digit.is_ascii_hexdigit()) =>
            {
                code_point(&escape[1..], 16, 2)
            }
            Some('\r' | '\n') => (
                None,
                letters
                    .as_str()
                    .strip_prefix('\n')
                    .unwrap_or(letters.as_str()),
            ),
            letter => (letter.map(control_character), letters.as_str()),
        };
        text.extend(letter);
        rest = after;
    }
    text + rest
}

fn code_point(text: &str, radix: u32, most_digits: usize) -> (Option<char>, &str) {
    let (digits, rest) = text.split_at(
        text.chars()
            .take(most_digits)
            .take_while(|digit| digit.is_digit(radix))
            .count(),
    );
    (
        u32::from_str_radix(digits, radix)
            .ok()
            .and_then(char::from_u32),
        rest,
    )
}

fn control_character(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0C',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0B',
        other => other,
    }
}
