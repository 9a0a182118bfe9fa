//! The syntax tree. Nodes live in the compilation's arena and borrow their text from the source.

use fxport_ir::source::Span;
use fxport_ir::{BinaryOp, UnaryOp};

use crate::preprocess::Token;

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    /// With its namespaces, if it is qualified.
    pub text: &'a str,
    pub span: Span,
}

/// What stands at the top of a file, in a namespace or in a struct.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Variables(&'a Declaration<'a>),
    Typedef(&'a Declaration<'a>),
    Function(&'a Function<'a>),
    Technique(&'a Technique<'a>),
    Namespace(&'a Name<'a>, &'a [Item<'a>]),
    /// A `cbuffer` or `tbuffer`.
    Buffer(&'a [Item<'a>]),
    Empty,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub specifier: &'a Specifier<'a>,
    pub declarators: &'a [&'a Declarator<'a>],
}

/// A type with its modifiers: `static const float3`.
#[derive(Clone, Copy, Debug)]
pub struct Specifier<'a> {
    pub modifiers: &'a [Name<'a>],
    /// Whether a modifier follows the type, as only Cg allows.
    pub ends_in_modifier: bool,
    pub ty: &'a TypeName<'a>,
    /// What the last `#pragma pack_matrix` chose.
    pub pragma_row_major: Option<bool>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeName<'a> {
    Named(Name<'a>),
    /// `struct Name`.
    Tagged(Name<'a>),
    /// `matrix<float, 2, 3>`.
    Template {
        name: Name<'a>,
        element: &'a Specifier<'a>,
        sizes: &'a [&'a Expr<'a>],
    },
    Struct {
        name: Option<Name<'a>>,
        base: Option<Name<'a>>,
        members: &'a [Item<'a>],
    },
    Interface(Name<'a>),
}

/// `name[2] : SEMANTIC < annotations > = initializer`.
#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    pub name: Name<'a>,
    pub lengths: &'a [Option<&'a Expr<'a>>],
    pub suffixes: &'a [Suffix<'a>],
    pub initializer: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Suffix<'a> {
    /// A semantic, `register(…)` or `packoffset(…)`.
    Colon(&'a Expr<'a>),
    Annotations(Annotations<'a>),
}

pub type Annotations<'a> = &'a [&'a Declaration<'a>];

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub result: &'a Specifier<'a>,
    pub name: Name<'a>,
    pub parameters: &'a [Parameter<'a>],
    pub suffixes: &'a [Suffix<'a>],
    pub body: Option<&'a [Statement<'a>]>,
    /// The last token.
    pub end: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub specifier: &'a Specifier<'a>,
    pub declarator: Option<&'a Declarator<'a>>,
}

/// `[unroll(4)]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: &'a Name<'a>,
    pub arguments: &'a [&'a Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Technique<'a> {
    /// `technique`, `technique10` or `technique11`.
    pub keyword: Name<'a>,
    pub name: Option<Name<'a>>,
    pub annotations: Annotations<'a>,
    pub passes: &'a [&'a Pass<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Pass<'a> {
    pub span: Span,
    pub name: Option<Name<'a>>,
    pub annotations: Annotations<'a>,
    pub states: &'a [&'a StateLine<'a>],
}

/// `Name[index] = value;`, or Direct3D 10's `Name(arguments);`.
#[derive(Clone, Copy, Debug)]
pub enum StateLine<'a> {
    Assign {
        name: Name<'a>,
        index: Option<&'a Expr<'a>>,
        value: &'a Expr<'a>,
    },
    Call {
        name: Name<'a>,
        arguments: &'a [&'a Expr<'a>],
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: &'a StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Empty,
    Block(&'a [Statement<'a>]),
    Variables(&'a Declaration<'a>),
    Typedef(&'a Declaration<'a>),
    Expression(&'a Expr<'a>),
    Attributed(Attribute<'a>, Statement<'a>),
    If {
        condition: &'a Expr<'a>,
        accept: Statement<'a>,
        reject: Option<Statement<'a>>,
    },
    Loop(&'a Loop<'a>),
    Switch {
        selector: &'a Expr<'a>,
        body: &'a [Statement<'a>],
    },
    /// `case value:`, or `default:`.
    Label(Option<&'a Expr<'a>>),
    Break,
    Continue,
    Discard,
    Return(Option<&'a Expr<'a>>),
}

/// `for`, `while` or `do`.
#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    pub start: Option<Statement<'a>>,
    pub condition: Option<&'a Expr<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: Statement<'a>,
    pub test_first: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// A number, a character, `true` or `false`.
    Literal(&'a Token<'a>),
    /// Adjacent strings, which are joined.
    Strings(&'a [Token<'a>]),
    Name(&'a str),
    Parenthesized(&'a Expr<'a>),
    /// `{ a, b }`, as an initialiser or a state's value.
    List(&'a [&'a Expr<'a>]),
    Member(&'a Expr<'a>, Name<'a>),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    /// The `float[]` of Cg's `float[](1, 2)`.
    Unsized(&'a Expr<'a>),
    /// Calls a function, an intrinsic, a method or the constructor of a named type.
    Call(&'a Expr<'a>, &'a [&'a Expr<'a>]),
    /// `vector<float, 2>(x, y)`.
    Construct(&'a Specifier<'a>, &'a [&'a Expr<'a>]),
    Cast {
        specifier: &'a Specifier<'a>,
        lengths: &'a [Option<&'a Expr<'a>>],
        value: &'a Expr<'a>,
    },
    Plus(&'a Expr<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    /// `++` with 1, `--` with -1.
    Step {
        place: &'a Expr<'a>,
        step: i8,
        postfix: bool,
    },
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    Conditional(&'a Expr<'a>, &'a Expr<'a>, &'a Expr<'a>),
    Assign(Option<BinaryOp>, &'a Expr<'a>, &'a Expr<'a>),
    Sequence(&'a Expr<'a>, &'a Expr<'a>),
    /// `sampler_state { … }`.
    SamplerState(&'a [&'a StateLine<'a>]),
    /// `stateblock_state { … }`.
    StateBlock(&'a [&'a StateLine<'a>]),
    /// States in braces straight after a variable's name, as Direct3D 10 writes them.
    BareStates(&'a [&'a StateLine<'a>]),
    Compile {
        profile: &'a Name<'a>,
        function: &'a Name<'a>,
        arguments: &'a [&'a Expr<'a>],
    },
    /// The tokens inside `asm { … }`.
    Assembly(&'a [Token<'a>]),
}

impl<'a> Expr<'a> {
    pub fn without_parentheses(&self) -> &Self {
        let mut inner = self;
        while let ExprKind::Parenthesized(next) = inner.kind {
            inner = next;
        }
        inner
    }

    /// The name that this expression is, if it is no more than one.
    pub fn name(&self) -> Option<Name<'a>> {
        if let ExprKind::Name(text) = self.kind {
            Some(Name {
                text,
                span: self.span,
            })
        } else {
            None
        }
    }
}
