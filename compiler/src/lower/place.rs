//! Variables and their parts: finding, loading and storing them.
//!
//! A place's indices are evaluated once, when it is found. Only the part that an expression names is loaded.

use naga::{Expression, MathFunction, Statement};
use smallvec::SmallVec;

use super::reshape::{Lane, is_own_part};
use super::term::{Objects, Term, has_rows, scalar_of, shape_of, vector};
use super::types::Layout;
use super::{Body, Handle};
use crate::diagnostic::Report;
use crate::ir::{Expr, ExprKind, Global, Id, Local, Scalar, Type, with_stack};
use crate::source::Span;

/// What a local is at the point being lowered.
#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    /// Not met yet.
    Unset,
    /// An unwritten local outside the scope of its declaration.
    OutOfScope,
    /// An unwritten local or argument.
    Value(Term<'a>),
    Variable(Option<Handle>, Objects<'a>),
    /// An unwritten argument that stands for a uniform array.
    Alias(Id<Global>),
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub ty: Type,
    pub route: Route<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Route<'a> {
    /// Not in memory, and so read-only.
    Value(&'a Term<'a>),
    Memory(Memory<'a>),
    /// Several components of a numeric place.
    Swizzle(&'a Place<'a>, &'a [u8]),
    /// A part of a swizzle, by an index that varies.
    Element(&'a Place<'a>, Handle),
}

#[derive(Clone, Copy)]
pub(super) struct Memory<'a> {
    /// Absent for a type without numbers.
    pub pointer: Option<Handle>,
    pub layout: Layout,
    pub objects: Objects<'a>,
    /// The variable that holds the objects, and where they start among its own.
    pub home: Option<(Home, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Local(Id<Local>),
    Static(Id<Global>),
}

impl<'a> Place<'a> {
    pub fn memory(
        ty: Type,
        pointer: Option<Handle>,
        layout: Layout,
        objects: Objects<'a>,
        home: Option<Home>,
    ) -> Self {
        Self {
            ty,
            route: Route::Memory(Memory { pointer, layout, objects, home: home.map(|home| (home, 0)) }),
        }
    }
}

impl<'a> Body<'a> {
    /// Finds what an expression names, without loading it. Any other expression is evaluated.
    pub(super) fn place(&self, id: Id<Expr>) -> Place<'a> {
        let expr = &self.module.expressions[id];
        let place = match expr.kind {
            ExprKind::Local(local) => {
                self.summary.borrow_mut().reads.mark(local, None);
                self.local(local)
            }
            ExprKind::Global(global) => self.global(global),
            ExprKind::Member(base, member) => {
                let whole = if let ExprKind::Local(local) = self.module.expressions[base].kind {
                    self.summary.borrow_mut().reads.mark(local, Some(member));
                    self.local(local)
                } else {
                    with_stack(|| self.place(base))
                };
                self.place_part(whole, member as usize)
            }
            ExprKind::Index(base, index) => with_stack(|| self.place_index(base, index)),
            ExprKind::Swizzle(base, ref picks) => {
                self.place_swizzle(with_stack(|| self.place(base)), expr.ty, picks)
            }
            _ => self.fixed(self.expression(id)),
        };
        Place { ty: expr.ty, ..place }
    }

    pub(super) fn fixed(&self, term: Term<'a>) -> Place<'a> {
        Place { ty: term.ty, route: Route::Value(self.output.arena.alloc(term)) }
    }

    pub(super) fn local(&self, id: Id<Local>) -> Place<'a> {
        let local = &self.source.expect("locals lie in functions").locals[id];
        let slot = self.locals.borrow()[id.index()];
        match slot {
            Slot::Value(term) => self.fixed(term),
            Slot::Alias(global) => self.global(global),
            Slot::Variable(pointer, objects) => {
                Place::memory(local.ty, pointer, Layout::Natural, objects, Some(Home::Local(id)))
            }
            Slot::OutOfScope => {
                self.summary.borrow_mut().escaped.push(id);
                self.fixed(self.filled(local.ty, 0.0))
            }
            Slot::Unset => {
                self.make_variable(id);
                self.local(id)
            }
        }
    }

    pub(super) fn make_variable(&self, id: Id<Local>) {
        let local = &self.source.expect("locals lie in functions").locals[id];
        let pointer = self.unit.has_numbers(local.ty).then(|| self.variable(&local.name, local.ty));
        self.locals.borrow_mut()[id.index()] = Slot::Variable(pointer, self.null_objects(local.ty));
    }

    pub(super) fn null_objects(&self, ty: Type) -> Objects<'a> {
        self.output.spend_many(self.module.objects(ty), Span::NONE);
        Objects::Fixed(self.output.arena.alloc_slice_fill_copy(self.module.objects(ty), 0.0))
    }

    /// Adds a variable of the generated code's own.
    pub(super) fn temporary(&self, name: &str, ty: Type) -> Place<'a> {
        let pointer = self.unit.has_numbers(ty).then(|| self.variable(name, ty));
        Place::memory(ty, pointer, Layout::Natural, Objects::NONE, None)
    }

    fn place_part(&self, whole: Place<'a>, index: usize) -> Place<'a> {
        let part = self.unit.part(whole.ty, index);
        match whole.route {
            _ if is_own_part(whole.ty) => Place { ty: part.ty, ..whole },
            Route::Value(&term) => self.fixed(self.part(term.retyped(whole.ty), index)),
            Route::Memory(memory) => {
                let pointer = (memory.pointer.filter(|_| self.unit.has_numbers(part.ty)))
                    .map(|base| self.emit(Expression::AccessIndex { base, index: part.field }));
                let home = memory.home.filter(|_| !memory.objects.is_empty()).map(|(home, start)| {
                    (home, start + self.unit.extent(whole.ty, index, |ty| self.module.objects(ty)).0)
                });
                let layout = self.part_layout(whole.ty, memory.layout);
                let objects = self.part_objects(whole.ty, memory.objects, index);
                Place { ty: part.ty, route: Route::Memory(Memory { pointer, layout, objects, home }) }
            }
            Route::Swizzle(..) | Route::Element(..) => {
                let width = shape_of(part.ty).components();
                let picks =
                    self.output.arena.alloc_slice_fill_with(width, |lane| (index * width + lane) as u8);
                self.place_swizzle(whole, part.ty, picks)
            }
        }
    }

    fn part_layout(&self, ty: Type, layout: Layout) -> Layout {
        match ty {
            Type::Struct(_) => self.unit.member_layout(layout),
            Type::Numeric(_, shape) if shape.rows() == 1 && layout != Layout::Natural => Layout::Rows,
            _ => layout.of_elements(),
        }
    }

    /// fxc evaluates an index before what it indexes.
    fn place_index(&self, base: Id<Expr>, index: Id<Expr>) -> Place<'a> {
        let (highest, index) = (self.highest_index(index), self.expression(index));
        let whole = self.place(base);
        let last = self.unit.parts(whole.ty).saturating_sub(1);
        if last == 0 || index.known().is_some() {
            return self
                .place_part(whole, index.known().map_or(0, |numbers| (numbers[0] as usize).min(last)));
        }
        // The conversion takes negative numbers to 0.
        let arg = self.cast(self.handle(index), naga::Scalar::U32);
        if let Some(highest) = highest.filter(|&highest| highest <= last) {
            return self.place_element(whole, arg, highest + 1);
        }
        let arg1 = Some(self.unsigned(last as u32));
        let index = self.emit(Expression::Math { fun: MathFunction::Min, arg, arg1, arg2: None, arg3: None });
        self.place_element(whole, index, last + 1)
    }

    /// `index` is below `count`.
    fn place_element(&self, whole: Place<'a>, index: Handle, count: usize) -> Place<'a> {
        let route = match whole.route {
            Route::Value(&term) => return self.fixed(self.element(term.retyped(whole.ty), index, count)),
            Route::Memory(memory) => Route::Memory(Memory {
                pointer: memory.pointer.map(|base| self.emit(Expression::Access { base, index })),
                layout: self.part_layout(whole.ty, memory.layout),
                objects: self.element_objects(whole.ty, memory.objects, index, count),
                home: None,
            }),
            Route::Swizzle(..) | Route::Element(..) => Route::Element(self.output.arena.alloc(whole), index),
        };
        Place { ty: self.unit.part(whole.ty, 0).ty, route }
    }

    fn place_swizzle(&self, whole: Place<'a>, ty: Type, picks: &'a [u8]) -> Place<'a> {
        let (arena, shape) = (self.output.arena, shape_of(whole.ty));
        let columns = shape.columns();
        let row = usize::from(picks[0]) / columns;
        let within =
            |picks: &[u8]| &*arena.alloc_slice_fill_iter(picks.iter().map(|pick| pick % columns as u8));
        match (whole.route, picks) {
            (Route::Swizzle(base, inner), _) => {
                let picks = arena.alloc_slice_fill_iter(picks.iter().map(|&pick| inner[usize::from(pick)]));
                self.place_swizzle(*base, ty, picks)
            }
            (Route::Memory(_), _)
                if shape.rows() > 1 && picks.iter().all(|&pick| usize::from(pick) / columns == row) =>
            {
                self.place_swizzle(self.place_part(whole, row), ty, within(picks))
            }
            (Route::Memory(_), &[pick]) => {
                let row = Place { ty: vector(scalar_of(whole.ty), columns), ..whole };
                Place { ty, ..self.place_part(row, pick.into()) }
            }
            _ => Place { ty, route: Route::Swizzle(arena.alloc(whole), picks) },
        }
    }

    pub(super) fn load(&self, place: Place<'a>) -> Term<'a> {
        match place.route {
            Route::Value(term) => term.retyped(place.ty),
            Route::Memory(Memory { pointer: None, objects, .. }) => {
                Term::from_numbers(place.ty, &[]).holding(objects)
            }
            Route::Memory(Memory { pointer: Some(pointer), layout, objects, .. }) => match place.ty {
                Type::Numeric(scalar, shape) if layout != Layout::Natural => {
                    let stored = layout.stored(shape);
                    let mut value =
                        self.compute(Type::Numeric(Scalar::Float, stored), Expression::Load { pointer });
                    if stored != shape {
                        let columns = shape.columns();
                        let lane = |index| (value, index / columns * stored.columns() + index % columns);
                        let picks: SmallVec<[Lane; 8]> = (0..shape.components()).map(lane).collect();
                        value = self.assemble(Type::Numeric(Scalar::Float, shape), &picks);
                    }
                    if scalar == Scalar::Bool { self.convert(value, scalar) } else { value.retyped(place.ty) }
                }
                _ if layout == Layout::Natural || self.unit.lies_in_rows(place.ty) => {
                    self.compute(place.ty, Expression::Load { pointer }).holding(objects)
                }
                _ => {
                    let parts =
                        (0..self.unit.parts(place.ty)).map(|index| self.load(self.place_part(place, index)));
                    self.compose(place.ty, &with_stack(|| parts.collect::<Vec<_>>())).holding(objects)
                }
            },
            Route::Swizzle(base, picks) => {
                let base = with_stack(|| self.load(*base));
                if base.width() == 1
                    && !has_rows(shape_of(place.ty))
                    && picks.len() > 1
                    && base.known().is_none()
                {
                    return self.spread(base, picks.len()).retyped(place.ty);
                }
                let picks: SmallVec<[Lane; 4]> = picks.iter().map(|&pick| (base, pick.into())).collect();
                self.assemble(place.ty, &picks).pinned(base.is_pinned())
            }
            Route::Element(base, index) => self
                .element(with_stack(|| self.load(*base)), index, self.unit.parts(base.ty))
                .retyped(place.ty),
        }
    }

    pub(super) fn store(&self, place: Place<'a>, value: Term<'a>, span: Span) {
        match place.route {
            Route::Value(_) => unreachable!("only variables are assigned to"),
            Route::Memory(memory) => {
                if let Some(pointer) = memory.pointer {
                    self.push(Statement::Store { pointer, value: self.handle(value) });
                }
                if !memory.objects.is_empty() {
                    self.store_objects(memory, value.objects, span);
                }
            }
            Route::Swizzle(base @ Place { route: Route::Memory(_), .. }, picks)
                if has_rows(shape_of(base.ty)) =>
            {
                for (lane, pick) in picks.iter().enumerate() {
                    let ty = Type::scalar(value.scalar());
                    self.store(
                        self.place_swizzle(*base, ty, std::slice::from_ref(pick)),
                        self.pick(value, [lane]),
                        span,
                    );
                }
            }
            Route::Swizzle(base, picks) => {
                let width = shape_of(base.ty).components();
                // WGSL cannot store through a swizzle, so the whole is rebuilt.
                let old = if picks.len() < width { self.load(*base) } else { value };
                let mut lanes: SmallVec<[Lane; 4]> = (0..width).map(|lane| (old, lane)).collect();
                picks.iter().enumerate().for_each(|(lane, &pick)| lanes[usize::from(pick)] = (value, lane));
                with_stack(|| self.store(*base, self.assemble(base.ty, &lanes), span));
            }
            Route::Element(base, index) => {
                let copy = self.temporary("swizzled", base.ty);
                self.store(copy, self.load(*base), span);
                self.store(self.place_element(copy, index, self.unit.parts(base.ty)), value, span);
                with_stack(|| self.store(*base, self.load(copy), span));
            }
        }
    }

    /// Objects are followed in program order, so a branch may give a variable its first one and no more.
    fn store_objects(&self, memory: Memory<'a>, new: Objects<'a>, span: Span) {
        let settled = match (memory.objects, new) {
            _ if self.nesting.get() == 0 => true,
            (Objects::Fixed(old), Objects::Fixed(new)) if old == new => true,
            (Objects::Fixed(old), _) => old.iter().all(|&handle| handle == 0.0),
            _ => false,
        };
        let Some((home, start)) = memory.home.filter(|_| settled) else {
            let report =
                Report::error("which sampler or texture this holds is not known until the shader runs");
            return self
                .output
                .fail(report.at(span).help("sample in each branch, or choose with `?:` or an index"));
        };
        let arena = self.output.arena;
        let replace = |all: Objects<'a>| {
            let (all, new) = self.to_pair(all, new);
            all.map(arena, &|all| {
                new.map(arena, &|new| {
                    let all = arena.alloc_slice_copy(all);
                    all.iter_mut().skip(start).zip(new).for_each(|(old, new)| *old = *new);
                    Objects::Fixed(all)
                })
            })
        };
        match home {
            Home::Local(local) => {
                if let Slot::Variable(_, objects) = &mut self.locals.borrow_mut()[local.index()] {
                    *objects = replace(*objects);
                }
            }
            Home::Static(global) => self.change_static_objects(global, replace),
        }
    }
}
