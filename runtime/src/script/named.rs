//! Textures whose files the effect names.

use fxport_compiler::effect::Annotations;
use fxport_compiler::ir::{Object, Type};
use fxport_compiler::{Diagnostics, Report};

use crate::effect::Effect;
use crate::error::{Error, Result};
use crate::texture::Image;

impl Effect {
    /// Loads and binds every texture parameter that names a file in a `ResourceName` annotation.
    ///
    /// Files are found as [`read_resource`](fxport_compiler::CompiledEffect::read_resource) finds them, and get
    /// mip levels unless `MipLevels` is 1. One that is missing or damaged leaves its parameter as it was, and
    /// is among the warnings that this returns.
    pub fn load_textures(&mut self, device: &wgpu::Device) -> Result<Diagnostics> {
        let (compiled, mut warnings) = (self.compiled().clone(), Vec::new());
        for (_, parameter) in compiled.parameters.iter() {
            let annotations = Annotations(&compiled, &parameter.annotations);
            let (Type::Object(Object::Texture(_)), Some(name), Some(annotation)) = (
                parameter.ty,
                annotations.text(&["ResourceName"]).filter(|name| !name.is_empty()),
                annotations.find(&["ResourceName"]),
            ) else {
                continue;
            };
            let file = compiled.read_resource(name).map_err(|error| Error::Texture(error.to_string()));
            let one_level = annotations.numbers(&["MipLevels", "Levels"]) == [1.0];
            let image = file.and_then(|(_, bytes)| Image::decode(&bytes));
            match image.and_then(|image| if one_level { image } else { image.with_mips() }.upload(device)) {
                Ok(texture) => self.set_texture(&parameter.name, &texture)?,
                Err(error) => warnings
                    .push(Report::warning(format!("cannot load `{name}`: {error}")).at(annotation.span)),
            }
        }
        Ok(compiled.sources.resolve(warnings))
    }
}
