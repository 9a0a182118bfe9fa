//! Where Cg differs from HLSL.

use std::path::Path;

use super::{Checked, Checker, Dialect};
use crate::diagnostic::Report;
use crate::effect::{Assignment, Profile, Register, Shader};
use crate::ir::{Expr, Function, Id, Module, Type};
use crate::options::Options;
use crate::source::Span;
use crate::syntax::tree::{self, Name, Specifier};

pub(super) fn dialect_of(_: &Path, _: &Options) -> Dialect {
    Dialect::Hlsl
}
pub(super) fn profile(_: &str) -> Option<Profile> {
    None
}
pub(super) fn state_semantic(_: &tree::Expr) -> String {
    String::new()
}
pub(super) fn texture_unit(_: &str) -> Option<Register> {
    None
}
pub(super) fn sized_lookup(_: &str) -> Option<(Type, &str)> {
    None
}
pub(super) fn shader(
    module: &Module,
    profile: Profile,
    function: Id<Function>,
    uniforms: Vec<Id<Expr>>,
    span: Span,
) -> Result<Shader, Report> {
    Shader::new(module, profile, function, uniforms, span)
}
impl<'a> Checker<'a> {
    pub(super) fn cg_constant(&self, _: Id<Expr>) -> Option<f64> {
        None
    }
    pub(super) fn is_cg_constant(&self, _: &Specifier, _: Option<Id<Expr>>) -> bool {
        false
    }
    pub(super) fn cg_projective_coordinates(&mut self, c: Id<Expr>) -> Checked<Id<Expr>> {
        Ok(c)
    }
    pub(super) fn opengl_sampler_state(
        &mut self,
        _: Name,
        _: &'a tree::Expr<'a>,
        _: &mut Vec<Assignment>,
    ) -> Checked<bool> {
        Ok(false)
    }
    pub(super) fn opengl_pass_state(
        &mut self,
        _: Name,
        _: &'a tree::Expr<'a>,
        _: &mut Vec<Assignment>,
    ) -> Checked<bool> {
        Ok(false)
    }
}
