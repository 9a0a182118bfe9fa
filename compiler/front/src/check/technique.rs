//! Techniques and their passes.

use std::path::Path;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Pass, Technique};

use super::scope::redefinition;
use super::{Checked, Checker};
use crate::syntax::tree;
use crate::syntax::tree::{ExprKind, StateLine};

impl<'a> Checker<'a> {
    pub(super) fn technique(&mut self, syntax: &'a tree::Technique<'a>) -> Checked<()> {
        let annotations = self.annotations(syntax.annotations)?;
        if !syntax.keyword.text.eq_ignore_ascii_case("technique") {
            return self.later_technique(syntax);
        }
        if self.options.entry.is_some() {
            return Ok(());
        }
        if let Some(name) = syntax.name
            && let Some(first) = self.technique_names.insert(name.text, name.span)
        {
            return self.fail(redefinition(name, first));
        }
        let passes = syntax
            .passes
            .iter()
            .filter_map(|pass| self.pass(pass).ok())
            .collect();
        let name = syntax.name.unwrap_or(tree::Name {
            text: "",
            ..syntax.keyword
        });
        self.effect.techniques.push(Technique {
            name: name.text.into(),
            annotations,
            passes,
            span: name.span,
        });
        Ok(())
    }

    fn pass(&mut self, syntax: &'a tree::Pass<'a>) -> Checked<Pass> {
        let mut states = Vec::new();
        let annotations = self.annotations(syntax.annotations);
        self.pass_states(syntax.states, &mut states);
        let name = syntax.name.unwrap_or(tree::Name {
            text: "",
            span: syntax.span,
        });
        Ok(Pass {
            name: name.text.into(),
            annotations: annotations?,
            states,
            span: name.span,
            ..Pass::default()
        })
    }

    /// Checks the names in a `technique10` or `technique11`, and leaves it out.
    fn later_technique(&mut self, syntax: &'a tree::Technique<'a>) -> Checked<()> {
        for pass in syntax.passes {
            self.annotations(pass.annotations)?;
            for line in pass.states {
                let StateLine::Call { name, arguments } = **line else {
                    continue;
                };
                self.state_call(name)?;
                for argument in arguments {
                    match argument.kind {
                        ExprKind::Call(
                            _,
                            [
                                _,
                                tree::Expr {
                                    kind: ExprKind::Call(entry, _),
                                    ..
                                },
                            ],
                        ) => {
                            entry
                                .name()
                                .map(|entry| self.entry_overloads(entry))
                                .transpose()?;
                        }
                        ExprKind::Compile { function, .. } => {
                            drop(self.entry_overloads(*function)?)
                        }
                        _ => drop(self.expression(argument)?),
                    }
                }
            }
        }
        let name = syntax
            .name
            .map(|name| format!(" `{}`", name.text))
            .unwrap_or_default();
        self.warn(
            syntax.keyword.span,
            format!(
                "the {}{name} is for a later Direct3D, and is left out",
                syntax.keyword.text
            ),
        );
        Ok(())
    }

    pub(super) fn no_technique(&mut self, path: &Path) {
        let mut report =
            Report::no_effect(format!("{} has no Direct3D 9 technique", path.display()));
        if !self.functions.is_empty() {
            report = report
                .help("to compile one function as a bare shader, name it: `--entry main --profile ps_2_0`");
        }
        self.report(report);
    }
}
