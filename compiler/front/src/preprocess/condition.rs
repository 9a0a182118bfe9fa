//! The expression of an `#if`.
//!
//! Invariant: all arithmetic is unsigned and wraps at 32 bits, as fxc's does: `#if -1 < 0` is false.

use fxport_ir::diagnostic::Report;
use fxport_ir::limits::MAX_CONDITION_DEPTH;
use fxport_ir::source::Span;
use fxport_ir::with_stack;

use super::macros::Macros;
use super::{Kind, Token};

/// `tokens` have had their macros expanded; the names that are left count as 0.
pub(super) fn evaluate(tokens: &[Token], directive: Span, macros: &Macros) -> Result<bool, Report> {
    let mut parser = Parser {
        tokens,
        last: directive,
        macros,
        depth: 0,
    };
    let value = parser.choice(true)?;
    if parser.tokens.is_empty() {
        Ok(value != 0)
    } else {
        Err(parser.expected("an operator"))
    }
}

/// `live` is false in an operand that cannot affect the result, where dividing by zero is no fault.
struct Parser<'a> {
    tokens: &'a [Token<'a>],
    last: Span,
    macros: &'a Macros<'a>,
    depth: usize,
}

type Outcome = Result<u32, Report>;

impl<'a> Parser<'a> {
    fn choice(&mut self, live: bool) -> Outcome {
        let condition = self.binary(0, live)?;
        if self.accept(|token| token.kind == Kind::Question).is_none() {
            return Ok(condition);
        }
        let accept = self.nested(|parser| parser.choice(live && condition != 0))?;
        self.expect(Kind::Colon, "`:`")?;
        let reject = self.nested(|parser| parser.choice(live && condition == 0))?;
        Ok(if condition != 0 { accept } else { reject })
    }

    fn binary(&mut self, above: u8, live: bool) -> Outcome {
        let mut left = self.nested(|parser| parser.operand(live))?;
        while let Some(operator) = self.accept(|token| precedence(token.kind) > above) {
            let decided = matches!(
                (operator.kind, left),
                (Kind::AmpAmp, 0) | (Kind::PipePipe, 1..)
            );
            let right = with_stack(|| self.binary(precedence(operator.kind), live && !decided))?;
            left = match apply(operator.kind, left, right) {
                None if live => {
                    return Err(
                        Report::error("division by zero in a condition").at(operator.span())
                    );
                }
                value => value.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Outcome {
        use Kind::*;
        let starts_value = |token: &Token| {
            matches!(
                token.kind,
                Integer | Character | Frozen | OpenParen | Plus | Minus | Bang | Tilde
            ) || token.is_name()
        };
        let token = self
            .accept(starts_value)
            .ok_or_else(|| self.expected("a whole number"))?;
        Ok(match token.kind {
            Integer => integer(token.text),
            Character => character(token.text),
            OpenParen => {
                let value = self.choice(live)?;
                self.expect(CloseParen, "`)`")?;
                value
            }
            Plus | Minus | Bang | Tilde => {
                let value = self.nested(|parser| parser.operand(live))?;
                match token.kind {
                    Minus => value.wrapping_neg(),
                    Bang => (value == 0).into(),
                    Tilde => !value,
                    _ => value,
                }
            }
            _ if token.text == "defined" => self.defined()?,
            _ => 0,
        })
    }

    fn defined(&mut self) -> Outcome {
        let enclosed = self.accept(|token| token.kind == Kind::OpenParen).is_some();
        let name = self
            .accept(Token::is_name)
            .ok_or_else(|| self.expected("the name of a macro"))?;
        if enclosed {
            self.expect(Kind::CloseParen, "`)`")?;
        }
        Ok(self.macros.find(name.text).is_some().into())
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth == MAX_CONDITION_DEPTH {
            let message =
                format!("a condition is limited to {MAX_CONDITION_DEPTH} levels of nesting");
            return Err(Report::error(message).at(self.last));
        }
        self.depth += 1;
        let value = with_stack(|| parse(self));
        self.depth -= 1;
        value
    }

    fn accept(&mut self, wanted: impl FnOnce(&Token<'a>) -> bool) -> Option<Token<'a>> {
        let (token, rest) = self
            .tokens
            .split_first()
            .filter(|(token, _)| wanted(token))?;
        (self.tokens, self.last) = (rest, token.span());
        Some(*token)
    }

    fn expect(&mut self, kind: Kind, name: &str) -> Result<Token<'a>, Report> {
        self.accept(|token| token.kind == kind)
            .ok_or_else(|| self.expected(name))
    }

    fn expected(&self, wanted: &str) -> Report {
        match self.tokens.first() {
            Some(token) => Report::error(format!(
                "expected {wanted} in the condition, found `{}`",
                token.text
            ))
            .at(token.span()),
            None => Report::error(format!("expected {wanted}, but the condition ends here"))
                .at(self.last),
        }
    }
}

/// How tightly a binary operator binds, or 0 if the token is not one.
fn precedence(kind: Kind) -> u8 {
    match kind {
        Kind::PipePipe => 1,
        Kind::AmpAmp => 2,
        Kind::Pipe => 3,
        Kind::Caret => 4,
        Kind::Amp => 5,
        Kind::EqualEqual | Kind::BangEqual => 6,
        Kind::Less | Kind::LessEqual | Kind::Greater | Kind::GreaterEqual => 7,
        Kind::ShiftLeft | Kind::ShiftRight => 8,
        Kind::Plus | Kind::Minus => 9,
        Kind::Star | Kind::Slash | Kind::Percent => 10,
        _ => 0,
    }
}

fn apply(operator: Kind, left: u32, right: u32) -> Option<u32> {
    Some(match operator {
        Kind::PipePipe => (left != 0 || right != 0).into(),
        Kind::AmpAmp => (left != 0 && right != 0).into(),
        Kind::Pipe => left | right,
        Kind::Caret => left ^ right,
        Kind::Amp => left & right,
        Kind::EqualEqual => (left == right).into(),
        Kind::BangEqual => (left != right).into(),
        Kind::Less => (left < right).into(),
        Kind::LessEqual => (left <= right).into(),
        Kind::Greater => (left > right).into(),
        Kind::GreaterEqual => (left >= right).into(),
        Kind::ShiftLeft => left.unbounded_shl(right),
        Kind::ShiftRight => left.unbounded_shr(right),
        Kind::Plus => left.wrapping_add(right),
        Kind::Minus => left.wrapping_sub(right),
        Kind::Star => left.wrapping_mul(right),
        Kind::Slash => left.checked_div(right)?,
        _ => left.checked_rem(right)?,
    })
}

fn integer(text: &str) -> u32 {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let digits = digits.chars().map_while(|digit| digit.to_digit(16));
    digits.fold(0, |value: u32, digit| {
        value.wrapping_mul(radix).wrapping_add(digit)
    })
}

fn character(text: &str) -> u32 {
    match &text[1..text.len() - 1] {
        r"\0" => 0,
        r"\t" => 9,
        r"\n" => 10,
        r"\r" => 13,
        other => other.chars().next_back().map_or(0, u32::from),
    }
}
