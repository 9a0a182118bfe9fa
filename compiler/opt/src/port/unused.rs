//! Keeps what the effect's own file declares and no pass uses. Its author may still want it.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Parameter, Resource, Stage, StateValue};
use fxport_ir::{Builder, ExprKind, Function, Global, Id, Math, Storage, Type, for_each_statement};
use rustc_hash::FxHashSet;

use super::{Keeps, Porter};
use crate::lookups::Setting;
use crate::work::Work;

/// Declarations of the effect's own file, in the port's module. Only the functions are surely unused.
#[derive(Default)]
pub(super) struct Unused {
    pub functions: Vec<Id<Function>>,
    pub globals: Vec<Id<Global>>,
    pub structs: Vec<Type>,
}

impl Porter<'_, '_> {
    pub(super) fn keep_unused(&mut self) -> Result<Unused, Report> {
        let (effect, work, mut unused) = (self.effect, Work::default(), Unused::default());
        let (module, is_own) = (&effect.module, |span| effect.sources.is_in_main_file(span));
        let steering = steering_parameters(effect);
        let (unit, mut import) = self.linker.importer(effect, &work);
        for (id, global) in module
            .globals
            .iter()
            .filter(|(_, it)| is_own(it.span) && module.objects(it.ty) == 0)
        {
            let is_kept = match global.storage {
                Storage::Uniform { parameter, .. } if steering.contains(&parameter) => false,
                // A parameter with this semantic only carries the annotations of the whole effect.
                Storage::Uniform { parameter, .. } => effect.parameters[parameter]
                    .semantic
                    .as_ref()
                    .is_none_or(|it| !it.eq_ignore_ascii_case("STANDARDSGLOBAL")),
                Storage::Static(value) => {
                    value.is_some_and(|value| module.constant(value).is_some())
                }
                ref storage => matches!(storage, Storage::Constant(_)),
            };
            unused
                .globals
                .extend((is_kept && module.rows(global.ty) > 0).then(|| import.global(id)));
        }
        let structs = module
            .structs
            .iter()
            .filter(|(_, it)| it.members.first().is_some_and(|it| is_own(it.span)));
        let structs = structs
            .map(|(id, _)| Type::Struct(id))
            .filter(|&ty| module.objects(ty) == 0);
        if self.keeps == Keeps::Everything {
            unused.structs.extend(structs.map(|ty| import.ty(ty)));
            let (unsound, samplers) = (self.unsound_functions(), self.samplers.of(effect));
            // A caller comes after its callees, and brings them along.
            for (id, _) in module
                .functions
                .iter()
                .rev()
                .filter(|(id, it)| is_own(it.span) && !unsound.contains(id))
            {
                let mut import = self.linker.importer(effect, &work).1;
                if import.imported.functions.contains_key(&id) {
                    continue;
                }
                let (copy, linker) = (import.function(id), &mut self.linker);
                let samplers = Some((&samplers.0[..], &samplers.1[..]));
                let setting = Setting {
                    effect,
                    unit,
                    stage: Stage::Pixel,
                    samplers,
                    style: &linker.style,
                    work: &work,
                };
                let code = Builder::new(&mut linker.module, "", Type::Void, Default::default());
                unused
                    .functions
                    .extend(linker.specialiser.alone(&code, &setting, copy));
            }
        }
        work.finish().map(|_| unused)
    }

    /// Those that no shader could call: they have a fault or fill a texture, or call one that does.
    fn unsound_functions(&self) -> FxHashSet<Id<Function>> {
        let module = &self.effect.module;
        let mut unsound = FxHashSet::from_iter(self.effect.unsound_functions.iter().copied());
        for (id, function) in module.functions.iter() {
            let mut is_unsound = false;
            for_each_statement(&function.body, &mut |statement| {
                is_unsound |= statement.expression().is_some_and(|root| {
                    module.any(root, &mut |_, expr| match expr.kind {
                        ExprKind::Call(callee, _) => callee == id || unsound.contains(&callee),
                        ref kind => matches!(kind, ExprKind::Math(Math::Noise, _)),
                    })
                });
            });
            unsound.extend(is_unsound.then_some(id));
        }
        unsound
    }
}

/// Those that states are computed from. Unless a shader reads them too, they belong in the manifest alone.
fn steering_parameters(effect: &EffectData) -> FxHashSet<Id<Parameter>> {
    let of_passes = effect
        .techniques
        .iter()
        .flat_map(|it| &it.passes)
        .flat_map(|pass| &pass.states);
    let of_samplers = effect.objects.iter().flat_map(|it| {
        if let Resource::Sampler(own) = it {
            &own.states[..]
        } else {
            &[]
        }
    });
    let inputs = of_passes
        .chain(of_samplers)
        .flat_map(|assignment| match &assignment.value {
            StateValue::Formula { inputs, .. } => &inputs[..],
            StateValue::Constant(_) => &[],
        });
    inputs.copied().collect()
}
