//! Macro definitions, and the table that holds them.
//!
//! Invariant: parameters, `#` and `##` are worked out once, at the `#define`.

use std::ops::{Index, IndexMut};

use fxport_ir::diagnostic::Report;
use fxport_ir::limits::MAX_MACRO_PARAMETERS;
use fxport_ir::source::Span;
use rustc_hash::FxHashMap;

use super::{Kind, Preprocessor, Token};

#[derive(Clone, Copy)]
pub(super) struct Macro<'a> {
    pub name: Span,
    pub form: Form,
    pub body: &'a [Piece<'a>],
    /// Whether its expansion is being read. Cg uses this to stop a macro from expanding itself.
    pub active: bool,
    /// Whether it leads to a macro that names itself, as of a [`Macros::generation`].
    pub recursion: Option<(usize, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Object,
    /// If it is variadic, the last parameter takes all further arguments.
    Function {
        parameters: usize,
        variadic: bool,
    },
    /// One of fxc's own, with its text.
    Predefined(&'static str),
    Line,
    File,
}

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub token: Token<'a>,
    pub parameter: Option<u16>,
    /// The quote that `#` or `#@` puts around it.
    pub quote: Option<char>,
    /// Whether `##` joins it to the piece before.
    pub pasted: bool,
}

const PREDEFINED: [(&str, Form); 6] = [
    ("__LINE__", Form::Line),
    ("__FILE__", Form::File),
    ("DIRECT3D", Form::Predefined("")),
    ("D3DX", Form::Predefined("")),
    ("D3DX_VERSION", Form::Predefined("0x0A2F")),
    ("HLSL_VERSION", Form::Predefined("2")),
];

#[derive(Clone, Copy)]
pub(super) struct MacroId(usize);

pub(super) struct Macros<'a> {
    /// Old definitions stay, since one may be replaced while its arguments are being read.
    list: Vec<Macro<'a>>,
    by_name: FxHashMap<&'a str, MacroId>,
    /// For each first letter, a bit for each length of name: most identifiers need no hashing.
    lengths: [u64; 64],
    /// Counts every `#define` and `#undef`.
    pub generation: usize,
}

impl<'a> Macros<'a> {
    pub fn new() -> Self {
        let mut macros = Self {
            list: Vec::new(),
            by_name: FxHashMap::default(),
            lengths: [0; 64],
            generation: 0,
        };
        for (name, form) in PREDEFINED {
            macros.define(
                name,
                Macro {
                    name: Span::NONE,
                    form,
                    body: &[],
                    active: false,
                    recursion: None,
                },
            );
        }
        macros
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<MacroId> {
        let (row, bit) = Self::filter_position(name);
        if self.lengths[row] & bit == 0 {
            None
        } else {
            self.by_name.get(name).copied()
        }
    }

    pub fn undefine(&mut self, name: &str) {
        self.generation += 1;
        self.by_name.remove(name);
    }

    /// Returns the definition that this one replaces.
    fn define(&mut self, name: &'a str, definition: Macro<'a>) -> Option<Macro<'a>> {
        let (row, bit) = Self::filter_position(name);
        self.lengths[row] |= bit;
        self.generation += 1;
        self.list.push(definition);
        self.by_name
            .insert(name, MacroId(self.list.len() - 1))
            .map(|id| self[id])
    }

    #[inline]
    fn filter_position(name: &str) -> (usize, u64) {
        (
            name.bytes()
                .next()
                .map_or(0, |first| usize::from(first % 64)),
            1 << (name.len() % 64),
        )
    }
}

impl<'a> Index<MacroId> for Macros<'a> {
    type Output = Macro<'a>;

    fn index(&self, id: MacroId) -> &Macro<'a> {
        &self.list[id.0]
    }
}

impl<'a> IndexMut<MacroId> for Macros<'a> {
    fn index_mut(&mut self, id: MacroId) -> &mut Macro<'a> {
        &mut self.list[id.0]
    }
}

impl Macro<'_> {
    /// The body's place in the `#define`.
    pub fn spelling(&self) -> Span {
        match (self.body.first(), self.body.last()) {
            (Some(first), Some(last)) => first.token.span().to(last.token.span()),
            _ => Span::NONE,
        }
    }

    fn means_the_same(&self, other: &Macro) -> bool {
        let meaning = |piece: &Piece<'_>| (piece.parameter, piece.quote, piece.pasted);
        let same = |(one, other): (&Piece, &Piece)| {
            meaning(one) == meaning(other)
                && (one.parameter.is_some() || one.token.text == other.token.text)
        };
        (self.form, self.body.len()) == (other.form, other.body.len())
            && self.body.iter().zip(other.body).all(same)
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn define(&mut self, directive: Span) {
        let Some(name) = self.macro_name(directive) else {
            return;
        };
        let line = self.raw_line();
        if !self.spend(line.len() + 2, name.span()) {
            return;
        }
        let (form, body) = match &line[..] {
            [
                Token {
                    kind: Kind::OpenParen,
                    follows_space: false,
                    ..
                },
                rest @ ..,
            ] => {
                let Some((names, variadic, body)) = self.parameters(name, rest) else {
                    return;
                };
                let body = self.arena.alloc_slice_copy(&function_body(&names, body));
                (
                    Form::Function {
                        parameters: names.len(),
                        variadic,
                    },
                    body,
                )
            }
            // Without parameters, fxc leaves `#` and `##` as they are.
            body => (
                Form::Object,
                self.arena
                    .alloc_slice_fill_iter(body.iter().map(|&token| plain(token))),
            ),
        };
        let definition = Macro {
            name: name.span(),
            form,
            body,
            active: false,
            recursion: None,
        };
        if let Some(earlier) = self.macros.define(name.text, definition)
            && !earlier.means_the_same(&definition)
        {
            let origin = if earlier.name == Span::NONE {
                "fxc predefines it"
            } else {
                "it was defined here"
            };
            self.report(
                Report::warning(format!("the macro `{}` is redefined", name.text))
                    .label(name.span(), "this definition holds from here on")
                    .label(earlier.name, origin),
            );
        }
    }

    /// Reads `a, b)`, and returns the names, whether the last is `...`, and the tokens that follow.
    fn parameters<'t>(
        &mut self,
        name: Token,
        tokens: &'t [Token<'a>],
    ) -> Option<(Vec<&'a str>, bool, &'t [Token<'a>])> {
        let close = tokens
            .iter()
            .position(|token| token.kind == Kind::CloseParen);
        let (list, mut names, mut variadic) = (&tokens[..close.unwrap_or(0)], Vec::new(), false);
        let mut valid = close.is_some();
        for parameter in list
            .split(|token| token.kind == Kind::Comma)
            .filter(|_| !list.is_empty())
        {
            if names.len() == MAX_MACRO_PARAMETERS {
                let message = format!("a macro is limited to {MAX_MACRO_PARAMETERS} parameters");
                self.report(Report::error(message).at(name.span()));
                return None;
            }
            match parameter {
                [token] if token.is_name() && !variadic => {
                    if names.contains(&token.text) {
                        self.slip(
                            Report::error(format!("two parameters are named `{}`", token.text))
                                .at(token.span()),
                        );
                    }
                    names.push(token.text);
                }
                [_, _, _] if !variadic && parameter.iter().all(|token| token.kind == Kind::Dot) => {
                    variadic = true;
                    names.push("__VA_ARGS__");
                }
                _ => valid = false,
            }
        }
        if !valid {
            self.report(
                Report::error(format!(
                    "the parameters of `{}` must be names between commas",
                    name.text
                ))
                .at(name.span())
                .help("if the parenthesis starts the macro's text, put a space before it"),
            );
            return None;
        }
        Some((names, variadic, &tokens[list.len() + 1..]))
    }
}

fn plain(token: Token) -> Piece {
    Piece {
        token,
        parameter: None,
        quote: None,
        pasted: false,
    }
}

fn function_body<'a>(parameters: &[&str], mut tokens: &[Token<'a>]) -> Vec<Piece<'a>> {
    let (mut pieces, mut pasted) = (Vec::with_capacity(tokens.len()), false);
    while let [first, rest @ ..] = tokens {
        // fxc quotes whatever follows `#`, be it a parameter or not.
        let (token, quote, rest) = match (first.kind, rest) {
            (Kind::HashHash, [_, ..]) if !pieces.is_empty() => {
                (tokens, pasted) = (rest, true);
                continue;
            }
            (Kind::Hash, [Token { text: "@", .. }, token, rest @ ..]) => (token, Some('\''), rest),
            (Kind::Hash, [token, rest @ ..]) => (token, Some('"'), rest),
            _ => (first, None, rest),
        };
        let parameter = token
            .is_name()
            .then(|| parameters.iter().position(|name| *name == token.text))
            .flatten();
        pieces.push(Piece {
            token: Token {
                follows_space: first.follows_space,
                ..*token
            },
            parameter: parameter.map(|index| index as u16),
            quote,
            pasted: std::mem::take(&mut pasted),
        });
        tokens = rest;
    }
    pieces
}
