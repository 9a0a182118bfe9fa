//! Textures whose files the effect names.

use std::io;

use fxport_compiler::Diagnostics;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::Annotations;
use fxport_ir::{Object, Type};

use crate::effect::Effect;
use crate::error::{Error, Result};
use crate::texture::Image;

/// The limit on all of an effect's named textures together, since it can name one file thousands of times.
const MAX_NAMED_BYTES: u64 = 1 << 30;

impl Effect {
    /// Loads and binds every texture parameter that names a file in a `ResourceName` annotation.
    ///
    /// Files are found as [`read_resource`](fxport_compiler::CompiledEffect::read_resource) finds them, and get
    /// mip levels unless `MipLevels` is 1. One that is missing or damaged leaves its parameter as it was, and
    /// is among the warnings that this returns.
    pub fn load_textures(&mut self, device: &wgpu::Device) -> Result<Diagnostics> {
        let compiled = self.compiled().clone();
        self.load_textures_with(device, &["ResourceName"], |_, name| {
            Some(compiled.read_resource(name).map(|file| file.1))
        })
    }

    /// The same for any of these annotations. `read` gets a parameter's name and its file's, and may pass it over.
    pub fn load_textures_with(
        &mut self,
        device: &wgpu::Device,
        keys: &[&str],
        mut read: impl FnMut(&str, &str) -> Option<io::Result<Vec<u8>>>,
    ) -> Result<Diagnostics> {
        let (compiled, mut warnings, mut total) = (self.compiled().clone(), Vec::new(), 0);
        for (_, parameter) in compiled.parameters.iter() {
            let annotations = Annotations(&compiled, &parameter.annotations);
            let (Type::Object(Object::Texture(_)), Some(name), Some(annotation)) = (
                parameter.ty,
                annotations.text(keys).filter(|name| !name.is_empty()),
                annotations.find(keys),
            ) else {
                continue;
            };
            let Some(file) = read(&parameter.name, name) else {
                continue;
            };
            let one_level = annotations.numbers(&["MipLevels", "Levels"]) == [1.0];
            let image = file
                .map_err(|error| Error::texture(error.to_string()))
                .and_then(|bytes| Image::decode(&bytes));
            total += image.as_ref().map_or(0, Image::bytes);
            Error::check_limit(
                || "the size in bytes of the effect's textures".into(),
                total,
                MAX_NAMED_BYTES,
            )?;
            match image
                .and_then(|image| if one_level { image } else { image.with_mips() }.upload(device))
            {
                Ok(texture) => self.set_texture(&parameter.name, &texture)?,
                Err(error) => warnings.push(
                    Report::warning(format!("cannot load `{name}`: {error}")).at(annotation.span),
                ),
            }
        }
        Ok(compiled.sources.resolve(warnings))
    }
}
