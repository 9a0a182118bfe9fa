//! The built-in functions of vectors and matrices, and texture lookups.

use fxport_bytecode::opcodes::Opcode;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::Handle;
use fxport_ir::source::Span;
use fxport_ir::{Dimension, Expr, Level, Math, Sample, Shape, with_stack};
use smallvec::smallvec;

use super::{DISCARD, Evaluator, Outcome};
use crate::graph::{Graph, Lookup, Op, Value, Values};

impl Evaluator<'_> {
    /// `shape` is that of the first operand.
    pub(super) fn math(
        &mut self,
        function: Math,
        shape: Shape,
        operands: &[&[Value]],
        expr: &Expr,
    ) -> Values {
        let (first, second) = (operands[0], operands.get(1).copied().unwrap_or_default());
        let (graph, width) = (&mut *self.graph, first.len());
        let lacks_gradients = graph.model.is_pixel() && !graph.model.has_gradients();
        match function {
            _ if function.is_derivative() && lacks_gradients => {
                smallvec![self.unsupported("gradient instructions", expr.span); width]
            }
            _ if function.is_component_wise() => {
                // Equal lanes become one node.
                let differs = |operand: &&[Value]| operand.iter().any(|&it| it != operand[0]);
                let width = if operands.iter().any(differs) {
                    shape.columns()
                } else {
                    1
                };
                self.each(expr.ty.shape(), operands, |graph, lane| {
                    graph.function(function, lane, width)
                })
            }
            Math::Dot => smallvec![graph.dot(first, second)],
            Math::Length => smallvec![length(graph, first)],
            Math::Distance => {
                let difference =
                    graph.lanes(width, |graph, lane| graph.add(first[lane], -second[lane]));
                smallvec![length(graph, &difference)]
            }
            Math::Normalize => graph.normalize(first),
            Math::Cross => cross(graph, first, second),
            Math::Reflect => {
                let cosine = graph.dot(first, second);
                let double = graph.add(cosine, cosine);
                graph.lanes(width, |graph, lane| {
                    graph.mad(second[lane], -double, first[lane])
                })
            }
            Math::Refract => refract(graph, first, second, operands[2][0]),
            Math::Mul => self.product(first, second, shape.columns()),
            Math::Transpose => (0..shape.columns())
                .flat_map(|at| column(first, shape.columns(), at))
                .collect(),
            Math::Determinant => smallvec![determinant(graph, first, shape.rows())],
            Math::Any => {
                smallvec![first.iter().fold(Value::ZERO, |rest, &it| graph.select(
                    it,
                    Value::ONE,
                    rest
                ))]
            }
            Math::All => {
                smallvec![first.iter().fold(Value::ONE, |rest, &it| graph.select(
                    it,
                    rest,
                    Value::ZERO
                ))]
            }
            Math::Noise => smallvec![self.unsupported("`noise`", expr.span)],
            _ => {
                smallvec![self.unsupported("way to ask a texture's size", expr.span); expr.ty.shape().components()]
            }
        }
    }

    /// The moves that it takes to bring each row, or each column, of a matrix into one register.
    pub(super) fn scatter(&self, matrix: &[Value], columns: usize, by_column: bool) -> usize {
        match by_column {
            true => (0..columns)
                .map(|at| self.graph.homes(&column(matrix, columns, at)) - 1)
                .sum(),
            false => matrix
                .chunks(columns)
                .map(|row| self.graph.homes(row) - 1)
                .sum(),
        }
    }

    /// Takes dot products or sums of scaled vectors, whichever suits the way that the matrices lie.
    fn product(&mut self, left: &[Value], right: &[Value], inner: usize) -> Values {
        let (rows, columns) = (left.len() / inner, right.len() / inner);
        let [left_rows, left_columns] =
            [false, true].map(|by_column| self.scatter(left, inner, by_column));
        let [right_rows, right_columns] =
            [false, true].map(|by_column| self.scatter(right, columns, by_column));
        let by_dots = rows * columns * if inner == 2 { 2 } else { 1 } + left_rows + right_columns;
        let (by_rows, by_columns) = (rows * inner + right_rows, columns * inner + left_columns);
        let is_fixed = left.iter().chain(right).all(|&it| self.graph.is_fixed(it));
        let takes_dots = by_dots <= by_rows.min(by_columns) || is_fixed;
        let entry = |graph: &mut Graph, row: usize, at: usize| {
            let (row, column) = (&left[row * inner..][..inner], column(right, columns, at));
            match takes_dots {
                true => graph.dot(row, &column),
                false => row
                    .iter()
                    .zip(column)
                    .fold(Value::ZERO, |sum, (&x, y)| graph.mad(x, y, sum)),
            }
        };
        let graph = &mut *self.graph;
        if if takes_dots {
            columns == 1
        } else {
            by_columns < by_rows
        } {
            let transposed: Values = (0..columns)
                .flat_map(|at| graph.lanes(rows, |graph, row| entry(graph, row, at)))
                .collect();
            return (0..rows)
                .flat_map(|row| column(&transposed, rows, row))
                .collect();
        }
        (0..rows)
            .flat_map(|row| graph.lanes(columns, |graph, at| entry(graph, row, at)))
            .collect()
    }

    /// A `clip` that always runs is an instruction of its own. The others leave their least number in one cell.
    pub(super) fn clip(&mut self, values: &[Value], span: Span) {
        if !self.graph.model.is_pixel() {
            let fault = self.unsupported("way to discard a pixel", span);
            return self.memory.store(DISCARD, fault);
        }
        let tested: Values = values
            .iter()
            .copied()
            .filter(|&it| self.graph.range(it).low < 0.0)
            .collect();
        if self.nesting == 0 && self.depth == 0 {
            for vector in tested.chunks(4) {
                let lanes: [_; 4] = std::array::from_fn(|lane| vector[lane.min(vector.len() - 1)]);
                self.kills.push(self.graph.node(Op::Kill, &lanes));
            }
            return;
        }
        let earlier = Some(self.known(DISCARD)).filter(|&it| it != Value::UNSET);
        let certain = tested
            .iter()
            .copied()
            .find(|&it| self.graph.range(it).high < 0.0);
        let least = certain.or_else(|| {
            earlier
                .into_iter()
                .chain(tested)
                .reduce(|x, y| self.graph.min(x, y))
        });
        self.memory.store(DISCARD, least.unwrap_or(Value::UNSET));
    }

    pub(super) fn sample(&mut self, sample: &Sample, expr: &Expr) -> Outcome<Values> {
        let (sampler, given) = (
            self.value(sample.sampler)?[0],
            self.value(sample.coordinates)?,
        );
        let (model, count) = (
            self.graph.model,
            usize::from(sample.dimension.coordinates()),
        );
        let mut operands = self.coordinates(&given[..count]);
        let (opcode, last) = match sample.level {
            Level::Exact(level) => (Opcode::TexLdL, self.value(level)?[0]),
            Level::ExactInW => (Opcode::TexLdL, given[3]),
            _ if !model.is_pixel() => (Opcode::TexLdL, Value::ZERO),
            Level::Bias(bias) => (Opcode::TexLdB, self.value(bias)?[0]),
            Level::BiasInW => (Opcode::TexLdB, given[3]),
            Level::Gradient(across, down) => {
                for gradient in [across, down] {
                    let gradient = self.value(gradient)?;
                    operands.extend(self.coordinates(&gradient));
                }
                (Opcode::TexLdD, Value::ANY)
            }
            _ if sample.projective => (Opcode::TexLdP, given[3]),
            _ => (Opcode::TexLd, Value::ANY),
        };
        operands[3] = last;
        if opcode == Opcode::TexLdP {
            // A shadow map compares with z.
            operands[2] = given[2];
        } else if sample.projective {
            let divided = self.graph.lanes(count.max(2), |graph, lane| {
                graph.divide(operands[lane], given[3])
            });
            operands[..divided.len()].copy_from_slice(&divided);
        } else if count == 2 && given.len() > 2 {
            operands[2] = given[2];
        }
        let missing = match (opcode, sample.level) {
            _ if sample.texture.is_some() => Some("methods of textures"),
            _ if sample.offset != [0; 3] => Some("offsets in texels"),
            _ if sample.dimension == Dimension::Rect => Some("rectangle textures"),
            (_, Level::Compare(_) | Level::CompareAtZero(_)) => Some("comparing lookups"),
            (Opcode::TexLdL, _) if !model.is_pixel() && !model.is_model_3() => {
                Some("texture lookups")
            }
            (Opcode::TexLdL, _) if !model.is_model_3() => Some("lookups at a given level"),
            (Opcode::TexLdD, _) if !model.has_gradients() => Some("gradient instructions"),
            _ => None,
        };
        let dimension = if count < 3 {
            Dimension::D2
        } else {
            sample.dimension
        };
        let mut texel = match missing {
            Some(what) => smallvec![self.unsupported(what, expr.span); 4],
            None => self.lookup(sampler, (dimension, opcode), &operands, expr.span)?,
        };
        texel.truncate(expr.ty.shape().components());
        Ok(texel)
    }

    /// Four lanes of coordinates. Direct3D 9 has no 1D textures, so fxc reads a 2D one along its diagonal,
    /// or along whatever follows x in an input.
    fn coordinates(&mut self, given: &[Value]) -> Values {
        let mut lanes = Values::from(given);
        if let [x] = *given {
            lanes.push(match self.graph[x].op {
                Op::Input(register, 0) if !x.is_negated() => {
                    self.graph.node(Op::Input(register, 1), &[])
                }
                _ => x,
            });
        }
        lanes.resize(4, Value::ANY);
        lanes
    }

    /// A sampler that is chosen when the shader runs becomes a choice between lookups.
    fn lookup(
        &mut self,
        sampler: Value,
        kind: (Dimension, Opcode),
        operands: &[Value],
        span: Span,
    ) -> Outcome<Values> {
        self.spend(4)?;
        if let Some([test, first, second]) = self.as_fork(sampler) {
            let [first, second] =
                [first, second].map(|side| with_stack(|| self.lookup(side, kind, operands, span)));
            let (first, second) = (first?, second?);
            return Ok(self.graph.lanes(4, |graph, lane| {
                graph.choose(test, first[lane], second[lane])
            }));
        }
        let Some(number) = self.graph.number(sampler) else {
            let report = Report::error(
                "bytecode cannot change a sampler from one round of a loop to the next",
            );
            return Ok(
                smallvec![self.graph.invalid(report.at(span).help("mark the loop `[unroll]`")); 4],
            );
        };
        let Some(sampler) = Handle::from_component(number.into()) else {
            return Ok(smallvec![Value::ZERO; 4]);
        };
        let texel = self.graph.node(
            Op::Sample(Lookup {
                sampler,
                dimension: kind.0,
                opcode: kind.1,
            }),
            operands,
        );
        Ok(self
            .graph
            .lanes(4, |graph, lane| graph.node(Op::Part(lane as u8), &[texel])))
    }
}

fn column(matrix: &[Value], columns: usize, index: usize) -> Values {
    matrix[index..].iter().step_by(columns).copied().collect()
}

fn length(graph: &mut Graph, vector: &[Value]) -> Value {
    if let [only] = *vector {
        return graph.abs(only);
    }
    let square = graph.dot(vector, vector);
    graph.sqrt(square)
}

fn cross(graph: &mut Graph, left: &[Value], right: &[Value]) -> Values {
    let term = |lane: usize, [x, y]: [usize; 2]| (left[(lane + x) % 3], right[(lane + y) % 3]);
    let backward = graph.lanes(3, |graph, lane| {
        graph.mul(term(lane, [2, 1]).0, term(lane, [2, 1]).1)
    });
    graph.lanes(3, |graph, lane| {
        graph.mad(term(lane, [1, 2]).0, term(lane, [1, 2]).1, -backward[lane])
    })
}

fn refract(graph: &mut Graph, ray: &[Value], normal: &[Value], ratio: Value) -> Values {
    let cosine = graph.dot(ray, normal);
    let (sine_squared, ratio_squared) = (
        graph.mad(cosine, -cosine, Value::ONE),
        graph.mul(ratio, ratio),
    );
    let rest = graph.mad(-sine_squared, ratio_squared, Value::ONE);
    let root = graph.sqrt(rest);
    let bend = graph.mad(cosine, ratio, root);
    let along = graph.lanes(ray.len(), |graph, lane| graph.mul(normal[lane], bend));
    graph.lanes(ray.len(), |graph, lane| {
        let refracted = graph.mad(ray[lane], ratio, -along[lane]);
        graph.choose(rest, refracted, Value::ZERO)
    })
}

fn determinant(graph: &mut Graph, matrix: &[Value], size: usize) -> Value {
    let cofactor = |column: usize| {
        let minor: Values = (size..size * size)
            .filter(|at| at % size != column)
            .map(|at| matrix[at])
            .collect();
        determinant(graph, &minor, size - 1).negated_if(column % 2 == 1)
    };
    let cofactors: Values = match size {
        1 => return matrix[0],
        3 => cross(graph, &matrix[3..6], &matrix[6..]),
        _ => (0..size).map(cofactor).collect(),
    };
    graph.dot(&matrix[..size], &cofactors)
}
