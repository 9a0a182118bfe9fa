//! Variables and their parts, which an index may pick only when the shader runs.

use fxport_ir::{Expr, ExprKind, Global, Id, Module, Scalar, Storage, Type, with_stack};
use smallvec::{SmallVec, smallvec};

use super::memory::Address;
use super::{Evaluator, Outcome};
use crate::graph::{Bank, Cell, Op, Range, Value, Values};

/// Some cells of a variable.
#[derive(Clone)]
pub(super) struct Place {
    /// The first cell, for each combination of the indices.
    starts: SmallVec<[Address; 1]>,
    /// Each index that is not known yet, with the length of its array, the outermost first.
    indices: SmallVec<[(Value, usize); 1]>,
    /// The cells' distances from the first, if they do not simply follow it.
    picks: Option<SmallVec<[u8; 16]>>,
    length: usize,
    columns: usize,
}

impl Place {
    fn offset(&self, component: usize) -> usize {
        self.picks
            .as_ref()
            .map_or(component, |picks| picks[component].into())
    }

    fn addresses(&self, start: Address) -> impl Iterator<Item = Address> {
        (0..self.length).map(move |component| start + self.offset(component))
    }

    /// The parts of some length that begin at these components.
    fn narrow(self, firsts: impl Iterator<Item = usize> + Clone, length: usize) -> Self {
        let of = |&start: &Address| {
            firsts
                .clone()
                .map(|first| start + self.offset(first))
                .collect::<SmallVec<[_; 1]>>()
        };
        // Only a vector is picked from, so any part of a swizzle is one component.
        Self {
            starts: self.starts.iter().flat_map(of).collect(),
            picks: None,
            length,
            ..self
        }
    }
}

impl Evaluator<'_> {
    /// Makes the cells of a variable that is not set yet.
    pub(super) fn variable(&mut self, ty: Type) -> Outcome<Address> {
        self.spend(self.module.components(ty))?;
        Ok(self.memory.allocate(self.module, ty, &[]))
    }

    pub(super) fn place(&mut self, id: Id<Expr>) -> Outcome<Place> {
        let (module, expr) = (self.module, &self.module.expressions[id]);
        let (length, columns) = (
            module.components(expr.ty),
            expr.ty.numeric().map_or(4, |it| it.1.columns()),
        );
        let whole = |start| Place {
            starts: smallvec![start],
            indices: SmallVec::new(),
            picks: None,
            length,
            columns,
        };
        let place = match expr.kind {
            ExprKind::Local(local) if local.index() < self.frame.len() => {
                whole(self.frame[local.index()])
            }
            ExprKind::Global(global) => whole(self.global(global)?),
            ExprKind::Member(base, member) => {
                let first = module.part_offset(
                    module.expressions[base].ty,
                    member as usize,
                    Module::components,
                );
                with_stack(|| self.place(base))?.narrow(first..=first, length)
            }
            ExprKind::Index(base, index) => {
                let index = self.index(index)?;
                let mut place = with_stack(|| self.place(base))?;
                let count = place.length / length.max(1);
                match self.graph.number(index).map(|number| number as isize) {
                    Some(at) if (0..count as isize).contains(&at) => {
                        place.narrow(std::iter::once(at as usize * length), length)
                    }
                    Some(at) => {
                        if at >= 0 {
                            self.overrun =
                                Some(self.overrun.map_or(self.nesting, |it| it.min(self.nesting)));
                        }
                        whole(self.variable(expr.ty)?)
                    }
                    None => {
                        self.spend(place.starts.len() * place.length / 8)?;
                        place.indices.push((index, count));
                        place.narrow((0..count).map(|at| at * length), length)
                    }
                }
            }
            ExprKind::Swizzle(base, ref picks) => {
                let place = with_stack(|| self.place(base))?;
                let picks = picks
                    .iter()
                    .map(|&pick| place.offset(pick.into()) as u8)
                    .collect();
                Place {
                    picks: Some(picks),
                    length,
                    ..place
                }
            }
            _ => {
                let value = self.value(id)?;
                whole(self.memory.allocate(module, expr.ty, &value))
            }
        };
        Ok(Place { columns, ..place })
    }

    /// An index, which may still have a fraction. fxc rounds it down, and not toward zero.
    fn index(&mut self, id: Id<Expr>) -> Outcome<Value> {
        let ExprKind::Convert(number) = self.module.expressions[id].kind else {
            return Ok(self.value(id)?[0]);
        };
        Ok(self.value(number)?[0])
    }

    fn global(&mut self, id: Id<Global>) -> Outcome<Address> {
        if let Some(&address) = self.globals.get(&id) {
            return Ok(address);
        }
        let global = &self.module.globals[id];
        let values: Values = match &global.storage {
            Storage::Constant(numbers) => self.literals(numbers),
            &Storage::Uniform {
                parameter,
                ref objects,
                ..
            } => {
                let is_free =
                    !self.is_shader || !self.parameters.is_pinned(parameter, self.graph.model);
                let mut cells = self.parameters.layout(parameter).float_cells().into_iter();
                let (mut objects, mut values) = (self.literals(objects).into_iter(), Values::new());
                self.module.for_each_leaf(global.ty, &mut |leaf| {
                    let Some((scalar, shape)) = leaf.numeric() else {
                        return values.extend(objects.next());
                    };
                    values.extend(cells.by_ref().take(shape.components()).map(
                        |(register, lane)| {
                            let cell = Cell {
                                bank: Bank::Parameter(parameter),
                                register,
                                lane,
                            };
                            self.graph.parameter(cell, range_of(scalar), is_free)
                        },
                    ));
                });
                values
            }
            _ => {
                smallvec![self.unsupported("way to read device state", global.span); self.module.components(global.ty)]
            }
        };
        self.spend(values.len())?;
        let address = self.memory.allocate(self.module, global.ty, &values);
        self.globals.insert(id, address);
        Ok(address)
    }

    pub(super) fn literals(&mut self, numbers: &[f64]) -> Values {
        numbers
            .iter()
            .map(|&number| self.graph.literal(number as f32))
            .collect()
    }

    pub(super) fn load(&mut self, place: &Place) -> Values {
        let addresses = place
            .starts
            .iter()
            .flat_map(|&start| place.addresses(start));
        let mut values: Values = addresses.map(|address| self.known(address)).collect();
        for &(index, count) in place.indices.iter().rev() {
            let arrays = values.chunks((count * place.length).max(1));
            values = arrays
                .flat_map(|array| self.element(array, index, place))
                .collect();
        }
        values
    }

    pub(super) fn store(&mut self, place: &Place, values: &[Value]) {
        if place.indices.is_empty() {
            let stores = place.addresses(place.starts[0]).zip(values);
            return stores.for_each(|(address, &value)| self.memory.store(address, value));
        }
        let mut conditions = vec![Value::ONE];
        for &(index, count) in &place.indices {
            let whole = self.graph.floor(index);
            let distances = self.distances(whole, count);
            let misses: Vec<_> = distances
                .iter()
                .map(|&distance| self.graph.is_nonzero(distance))
                .collect();
            let pairs = conditions
                .iter()
                .flat_map(|&outer| misses.iter().map(move |&miss| (outer, miss)));
            conditions = pairs
                .map(|(outer, miss)| self.graph.select(miss, Value::ZERO, outer))
                .collect();
        }
        for (&start, condition) in place.starts.iter().zip(conditions) {
            let addresses: Vec<_> = place.addresses(start).collect();
            for (addresses, new) in addresses
                .chunks(place.columns)
                .zip(values.chunks(place.columns))
            {
                let old: Values = addresses
                    .iter()
                    .map(|&address| self.known(address))
                    .collect();
                let chosen = self.graph.lanes(old.len(), |graph, lane| {
                    graph.select(condition, new[lane], old[lane])
                });
                addresses
                    .iter()
                    .zip(chosen)
                    .for_each(|(&address, value)| self.memory.store(address, value));
            }
        }
    }

    /// An index less each number from 0 on, computed four at a time.
    fn distances(&mut self, index: Value, count: usize) -> Vec<Value> {
        let four = |first: usize| {
            self.graph.lanes((count - first).min(4), |graph, lane| {
                graph.offset(index, -((first + lane) as f32))
            })
        };
        (0..count).step_by(4).flat_map(four).collect()
    }

    /// Picks an element: through `a0` where that can be done, or else by a chain of choices.
    fn element(&mut self, array: &[Value], index: Value, place: &Place) -> Values {
        if let Some(element) = self.addressed(array, index, place) {
            return element;
        }
        let zeros = vec![Value::ZERO; place.length];
        let distances = self.distances(index, array.len() / place.length + 1);
        array
            .chunks(place.length)
            .chain([&zeros[..]])
            .zip(distances)
            .fold(zeros[..].into(), |chosen, (element, distance)| {
                let rows = element
                    .chunks(place.columns)
                    .zip(chosen.chunks(place.columns));
                rows.flat_map(|(new, old)| {
                    self.graph.lanes(new.len(), |graph, lane| {
                        graph.choose(distance, new[lane], old[lane])
                    })
                })
                .collect()
            })
    }

    fn addressed(&mut self, array: &[Value], index: Value, place: &Place) -> Option<Values> {
        if self.graph.model.is_pixel() || array.len() <= place.length {
            return None;
        }
        let (cells, stride, base) = self
            .spaced(array, place.length)
            .or_else(|| self.table(array, place))?;
        let whole = self.graph.floor(index);
        let offset = self.graph.scale(whole, stride as f32);
        let address = self.graph.add(offset, base);
        let read = |(at, cell): (usize, Cell)| {
            let is_whole = array[at..]
                .iter()
                .step_by(place.length)
                .all(|&it| self.graph.range(it).is_whole);
            let value = self.graph.node(Op::Constant(cell), &[address]);
            self.graph
                .narrowed(value, if is_whole { Range::WHOLE } else { Range::ANY })
        };
        Some(cells.into_iter().enumerate().map(read).collect())
    }

    /// For an array that lies evenly in constant registers: its first element's cells, its stride and its address.
    fn spaced(&self, array: &[Value], length: usize) -> Option<(Vec<Cell>, u32, Value)> {
        let address = |value: Value| {
            self.graph[value]
                .operands
                .first()
                .copied()
                .unwrap_or(Value::ZERO)
        };
        let cell = |&value: &Value| match self.graph[value].op {
            Op::Constant(cell) if !value.is_negated() && address(value) == address(array[0]) => {
                Some(cell)
            }
            _ => None,
        };
        let cells: Vec<_> = array.iter().map(cell).collect::<Option<_>>()?;
        let stride = cells[length].register.checked_sub(cells[0].register)?;
        let follows = |(one, next): (&Cell, &Cell)| {
            *next
                == Cell {
                    register: one.register + stride,
                    ..*one
                }
        };
        cells
            .iter()
            .zip(&cells[length..])
            .all(follows)
            .then(|| (cells[..length].into(), stride, address(array[0])))
    }

    /// The same for an array of literals, which is given registers.
    fn table(&mut self, array: &[Value], place: &Place) -> Option<(Vec<Cell>, u32, Value)> {
        let numbers: Vec<_> = array
            .iter()
            .map(|&value| self.graph.number(value))
            .collect::<Option<_>>()?;
        let row = |row: &[f32]| std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(0.0));
        let table: Vec<_> = numbers
            .chunks(place.length)
            .flat_map(|it| it.chunks(place.columns))
            .map(row)
            .collect();
        let tables = &mut self.graph.tables;
        self.graph.work += tables.len();
        let bank = Bank::Table(
            tables
                .iter()
                .position(|known| *known == table)
                .unwrap_or_else(|| {
                    tables.push(table);
                    tables.len() - 1
                }),
        );
        let cell = |at: usize| Cell {
            bank,
            register: (at / place.columns) as u32,
            lane: (at % place.columns) as u8,
        };
        Some((
            (0..place.length).map(cell).collect(),
            place.length.div_ceil(place.columns) as u32,
            Value::ZERO,
        ))
    }
}

fn range_of(scalar: Scalar) -> Range {
    match scalar {
        Scalar::Bool => Range::BOOL,
        Scalar::Int | Scalar::Uint => Range::WHOLE,
        _ => Range::ANY,
    }
}
