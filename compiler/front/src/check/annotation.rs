//! Annotations: named constants on parameters, techniques and passes.

use fxport_ir::effect::Annotation;
use fxport_ir::{Object, Type};
use rustc_hash::FxHashMap;

use super::modifiers::Declares;
use super::scope::redefinition;
use super::{Checked, Checker, Dialect};
use crate::syntax::tree::Annotations;

impl<'a> Checker<'a> {
    pub(super) fn annotations(
        &mut self,
        declarations: Annotations<'a>,
    ) -> Checked<Vec<Annotation>> {
        let (mut annotations, mut names) = (Vec::new(), FxHashMap::default());
        for declaration in declarations {
            self.check_modifiers(declaration.specifier, Declares::Annotation)?;
            let element = self.specifier(declaration.specifier)?.ty;
            if !matches!(element, Type::Numeric(..) | Type::Object(Object::String)) {
                return self.error(
                    declaration.specifier.span,
                    "an annotation is a string, a number, a vector or a matrix",
                );
            }
            for declarator in declaration.declarators {
                let name = declarator.name;
                if let Some(first) = names.insert(name.text, name.span) {
                    return self.fail(redefinition(name, first));
                }
                if self.dialect == Dialect::Hlsl && !declarator.suffixes.is_empty() {
                    return self.error(
                        name.span,
                        "an annotation cannot have a semantic or annotations",
                    );
                }
                let (ty, Some(value)) = self.declared_value(element, declarator)? else {
                    return self.error(
                        name.span,
                        format!("the annotation `{}` has no value", name.text),
                    );
                };
                if self.dialect == Dialect::Hlsl && self.constant(value).is_none() {
                    return self.error(
                        self.expr(value).span,
                        "an annotation's value must be a constant",
                    );
                }
                annotations.push(Annotation {
                    name: name.text.into(),
                    ty,
                    value: self.default_value(value)?,
                    span: name.span,
                });
            }
        }
        Ok(annotations)
    }
}
