//! The tokens of source text.

use fxport_ir::source::Span;
use logos::Logos;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    /// Whether this is the first token of an output line. Shader assembly is line based.
    pub starts_line: bool,
    pub follows_space: bool,
    pub start: u32,
    pub text: &'a str,
}

impl Token<'_> {
    pub(super) const END: Self = Self {
        kind: Kind::End,
        starts_line: false,
        follows_space: false,
        start: 0,
        text: "",
    };

    /// The token's cost against the limit on macros. A long name costs more, as each copy of it takes time.
    pub(super) fn weight(&self) -> usize {
        1 + self.text.len() / 32
    }

    pub(super) fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Identifier | Kind::Qualified)
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + self.text.len() as u32)
    }
}

/// Keywords are identifiers here: `syntax` tells them apart by their context.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")] Identifier,
    /// Decimal, octal or hexadecimal, with its suffix.
    #[regex("([0-9]+|0[xX][0-9a-fA-F]+)([uU][lL]?[lL]?|[lL][lL]?[uU]?)?")] Integer,
    #[regex(r"(([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+)[fFhHlL]?|[0-9]+[fFhH]|1\.#INF[fF]?")] Float,
    /// With its quotes and escapes.
    String,
    #[regex(r"'([^'\\\n]|\\.)'")] Character,
    #[token("(")] OpenParen, #[token(")")] CloseParen,
    #[token("[")] OpenBracket, #[token("]")] CloseBracket,
    #[token("{")] OpenBrace, #[token("}")] CloseBrace,
    #[token(",")] Comma, #[token(";")] Semicolon, #[token(".")] Dot,
    #[token(":")] Colon, #[token("::")] ColonColon, #[token("?")] Question,
    #[token("+")] Plus, #[token("-")] Minus, #[token("*")] Star, #[token("/")] Slash, #[token("%")] Percent,
    #[token("++")] PlusPlus, #[token("--")] MinusMinus,
    #[token("<")] Less, #[token("<=")] LessEqual, #[token(">")] Greater, #[token(">=")] GreaterEqual,
    #[token("==")] EqualEqual, #[token("!=")] BangEqual,
    #[token("!")] Bang, #[token("&&")] AmpAmp, #[token("||")] PipePipe,
    #[token("~")] Tilde, #[token("&")] Amp, #[token("|")] Pipe, #[token("^")] Caret,
    #[token("<<")] ShiftLeft, #[token(">>")] ShiftRight,
    #[token("=")] Equal,
    #[token("+=")] PlusEqual, #[token("-=")] MinusEqual, #[token("*=")] StarEqual,
    #[token("/=")] SlashEqual, #[token("%=")] PercentEqual,
    #[token("&=")] AmpEqual, #[token("|=")] PipeEqual, #[token("^=")] CaretEqual,
    #[token("<<=")] ShiftLeftEqual, #[token(">>=")] ShiftRightEqual,
    #[token("#")] Hash, #[token("##")] HashHash,
    /// `#pragma pack_matrix(...)`, left in the stream because it acts on the declarations after it.
    PackRowMajor, PackColumnMajor,
    /// A character that starts no token. It is an error only if it reaches the parser.
    Stray,

    // The rest never leave the preprocessor.
    /// `a::b`, which fxc takes as one name when it looks for macros. The bound keeps the lexer from recursing.
    #[regex("([A-Za-z_][A-Za-z0-9_]*)?(::[A-Za-z_][A-Za-z0-9_]*){1,4}")] Qualified,
    /// A macro's name that was not expanded, and never will be.
    Frozen,
    UnclosedString,
    /// The end of a directive's line, or of all input.
    End,
}
