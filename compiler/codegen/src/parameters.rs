//! How an effect's parameters lie in constant registers, and which registers the source gives them.

use std::ops::Range;

use fxport_bytecode::declared::{Declared, Matrices};
use fxport_bytecode::fault::{Place, Result};
use fxport_bytecode::program::{PREFIXES, Register, RegisterKind, spelling};
use fxport_bytecode::table::Constant;
use fxport_ir::effect::{EffectData, Parameter};
use fxport_ir::{Global, Id};

use crate::evaluate::acting_statics;
use crate::model::Model;

pub(crate) struct Parameters<'a> {
    pub effect: &'a EffectData,
    /// See [`acting_statics`].
    pub acting_statics: Vec<Id<Global>>,
    layouts: Vec<Declared>,
    /// Those that name a register.
    with_registers: Vec<Id<Parameter>>,
}

impl<'a> Parameters<'a> {
    pub fn new(effect: &'a EffectData) -> Result<Self> {
        let layout = |(
            _,
            &Parameter {
                ty,
                row_major,
                span,
                ..
            },
        )| {
            Declared::of(
                &effect.module,
                ty,
                Matrices::AsDeclared { row_major },
                Place::Text(span),
            )
        };
        let with_registers = effect
            .parameters
            .iter()
            .filter(|(_, it)| !it.registers.is_empty())
            .map(|(id, _)| id);
        let layouts = effect
            .parameters
            .iter()
            .map(layout)
            .collect::<Result<_>>()?;
        Ok(Self {
            effect,
            acting_statics: acting_statics(&effect.module),
            layouts,
            with_registers: with_registers.collect(),
        })
    }

    pub fn layout(&self, parameter: Id<Parameter>) -> &Declared {
        &self.layouts[parameter.index()]
    }

    /// The register of some kind that the source gives a parameter. One for the stage wins over one for both.
    pub fn pinned(
        &self,
        parameter: Id<Parameter>,
        model: &Model,
        kind: RegisterKind,
    ) -> Option<u32> {
        let set = spelling(&PREFIXES, &kind)?;
        let own = self.effect.parameters[parameter]
            .registers
            .iter()
            .filter(|register| {
                set.starts_with(register.set)
                    && register
                        .stage
                        .is_none_or(|stage| stage == model.profile.stage)
            });
        own.max_by_key(|register| register.stage.is_some())
            .map(|register| register.index.min(u16::MAX.into()))
    }

    /// A host may set such a parameter's register by its number, which a preshader would not see.
    pub fn is_pinned(&self, parameter: Id<Parameter>, model: &Model) -> bool {
        let kinds = [
            RegisterKind::Float,
            RegisterKind::Integer,
            RegisterKind::Bool,
        ];
        kinds
            .into_iter()
            .any(|kind| self.pinned(parameter, model, kind).is_some())
    }

    /// The registers that the source names. Other parameters keep out of them even where they go unused.
    pub fn reserved(&self, model: &Model, kind: RegisterKind) -> Vec<Range<u32>> {
        let run = |&id| {
            self.pinned(id, model, kind)
                .map(|first| first..first + self.layout(id).registers(kind))
        };
        self.with_registers.iter().filter_map(run).collect()
    }

    /// A parameter's entry in a constant table.
    pub fn constant(&self, id: Id<Parameter>, first: Register, count: u32) -> Constant {
        let Parameter { name, default, .. } = &self.effect.parameters[id];
        let ty = self.layout(id).clone();
        let default = default.clone().filter(|_| ty.objects() == 0);
        Constant {
            name: name.clone(),
            first,
            count,
            ty,
            default,
            place: Place::NONE,
        }
    }
}
