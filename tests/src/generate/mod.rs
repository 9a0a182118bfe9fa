//! Writes a random effect from a seed, for comparing ways to run it.
//!
//! Invariants:
//! - The effect is well typed, ends, and indexes within range.
//! - It is numerically tame: comparisons, rounding, `%` and conversions to `int` see only short binary
//!   fractions, on which every implementation agrees. See `Kind`.
//! - Every variable is added to the output when its scope ends.

mod access;
mod expression;
mod function;
mod operations;
mod shrink;
mod statement;
mod types;

use fastrand::Rng;

use self::function::Function;
pub use self::shrink::Program;
use self::shrink::optional;
use self::types::{Kind, Numeric, Shape, Type};

/// The effect of a seed. Its one pass reads `TEXCOORD0` and `TEXCOORD1`, which should hold small halves.
pub fn program(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    let mut text = generator.structs();
    text += &generator.globals();
    for _ in 0..generator.random.usize(0..=2) {
        text += &generator.function();
    }
    Program::new(text + &generator.stages())
}

/// A parameter of a random type, without an initial value.
pub struct Layout {
    /// Declares the parameter and the structs that it needs.
    pub declaration: String,
    /// Its name.
    pub name: String,
    /// An expression for each of its numbers, in order, with a value that it can hold.
    pub numbers: Vec<(String, f32)>,
}

/// The parameter of a seed.
pub fn layout(seed: u64) -> Layout {
    let mut generator = Generator::new(seed);
    let structs = generator.structs();
    let (name, ty) = (generator.name("Parameter"), generator.any_type(3));
    let declaration = format!(
        "{structs}{};\n",
        generator.declarator_with_packing(&name, &ty)
    );
    let mut numbers = Vec::new();
    for (row, Numeric { kind, shape }) in generator.rows(&name, &ty) {
        for lane in &["x", "y", "z", "w"][..shape.components()] {
            let value = match kind {
                Kind::Bool => generator.random.bool().into(),
                Kind::Int => -(numbers.len() as f32) - 1.0,
                Kind::Exact | Kind::Rough => numbers.len() as f32 + 0.5,
            };
            numbers.push((format!("{row}.{lane}"), value));
        }
    }
    Layout {
        declaration: Program::new(declaration).source(),
        name,
        numbers,
    }
}

#[derive(Default)]
struct Generator {
    random: Rng,
    /// The members of each struct.
    structs: Vec<Vec<Type>>,
    functions: Vec<Function>,
    /// The names of those that have overloads, the one being written included.
    overloaded: Vec<String>,
    /// The variables in scope.
    variables: Vec<Variable>,
    /// The loop counters in scope that fxc can unroll, each with its number of rounds.
    counters: Vec<(String, usize)>,
    /// The result of the function being written.
    result: Option<Type>,
    /// Whether that function may write to globals.
    has_effects: bool,
    /// How many indices the expression being written lies within.
    open_indices: usize,
    names: usize,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Small and never written, so multiplying by it costs few bits.
    Input,
    Constant,
    Global,
    Local,
}

impl Generator {
    fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            ..Self::default()
        }
    }

    fn structs(&mut self) -> String {
        let mut text = String::new();
        for index in 0..self.pick(&[0, 0, 1, 1, 2]) {
            let members: Vec<_> = (0..self.random.usize(1..=3))
                .map(|_| self.any_type(1))
                .collect();
            let mut body = String::new();
            for (position, member) in members.iter().enumerate() {
                body += &format!(
                    " {};",
                    self.declarator_with_packing(&format!("m{position}"), member)
                );
            }
            text += &optional(format!("struct S{index} {{{body} }};\n"));
            self.structs.push(members);
        }
        text
    }

    fn globals(&mut self) -> String {
        let mut text = String::from("static float4 sum = 0;\n");
        for _ in 0..self.random.usize(1..=3) {
            let (name, ty) = (self.name("Uniform"), self.any_type(2));
            let (declarator, value) = (
                self.declarator_with_packing(&name, &ty),
                self.initializer(&ty, None),
            );
            text += &optional(format!("{declarator} = {value};\n"));
            let role = if self.one_in(5) {
                Role::Global
            } else {
                Role::Input
            };
            self.variables.push(Variable { name, ty, role });
        }
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            let (name, ty) = (self.name("global"), self.any_type(1));
            let (prefix, role, depth) = self.pick(&[
                ("static", Role::Global, Some(1)),
                ("static", Role::Global, None),
                ("static const", Role::Input, None),
            ]);
            let (declarator, value) = (self.declarator(&name, &ty), self.initializer(&ty, depth));
            text += &optional(format!("{prefix} {declarator} = {value};\n"));
            self.variables.push(Variable { name, ty, role });
        }
        text
    }

    /// Both shaders and the technique. One shader does the work, and the other passes values on.
    fn stages(&mut self) -> String {
        let attribute = Type::Numeric(Numeric {
            kind: Kind::Exact,
            shape: Shape::Vector(4),
        });
        let (mut members, mut copies, mut varyings) = (String::new(), String::new(), Vec::new());
        for (index, semantic) in ["TEXCOORD0", self.pick(&["TEXCOORD4", "NORMAL", "COLOR0"])]
            .iter()
            .enumerate()
        {
            let shapes = [
                Shape::Scalar,
                Shape::Vector(2),
                Shape::Vector(3),
                Shape::Vector(4),
                Shape::Matrix(2, 2),
            ];
            let ty = Numeric {
                kind: Kind::Exact,
                shape: self.pick(&shapes),
            };
            members += &format!(" {ty} v{index} : {semantic};");
            copies += &format!("    output.v{index} = ({ty})a{index};\n");
            varyings.push((format!("input.v{index}"), Type::Numeric(ty)));
        }
        let (scale, argument) = (self.any_numeric(), "scale".to_owned());
        let (uniform, value) = (format!(", uniform {scale} scale"), self.literal(scale));
        let in_vertex = self.one_in(4);
        let mut inputs = if in_vertex {
            ["a0", "a1"]
                .map(|name| (name.into(), attribute.clone()))
                .into()
        } else {
            varyings
        };
        inputs.push((argument, Type::Numeric(scale)));
        let work = self.work(&inputs);
        let arguments: Vec<_> = inputs.iter().map(|(name, _)| name.as_str()).collect();
        let globals = self
            .variables
            .clone()
            .into_iter()
            .filter(|variable| variable.role == Role::Global);
        let folds: String = globals.map(|variable| self.fold(&variable, 1)).collect();
        let call = format!("    work({});\n{folds}", arguments.join(", "));
        let [vertex, pixel] = [in_vertex, !in_vertex].map(|works| {
            if works {
                [&*uniform, &call, &value]
            } else {
                [""; 3]
            }
        });
        format!(
            "{work}struct Varyings {{{members} float4 sum : TEXCOORD7; }};
Varyings vertex(inout float4 position : POSITION, float4 a0 : TEXCOORD0, float4 a1 : TEXCOORD1{}) {{
    Varyings output;
{copies}{}    output.sum = sum;
    return output;
}}
float4 pixel(Varyings input{}) : COLOR {{
{}    return sum + input.sum;
}}
technique Main {{ pass {{ VertexShader = compile vs_3_0 vertex({}); PixelShader = compile ps_3_0 pixel({}); }} }}
",
            vertex[0], vertex[1], pixel[0], pixel[1], vertex[2], pixel[2]
        )
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.random.usize(..odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn pick_if_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }
}
