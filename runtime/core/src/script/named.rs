//! Textures whose files the effect names.

use std::path::PathBuf;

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
        self.load_and_list_textures(device, &mut Vec::new())
    }

    /// Also adds the files that were read to `files`.
    pub fn load_and_list_textures(
        &mut self,
        device: &wgpu::Device,
        files: &mut Vec<PathBuf>,
    ) -> Result<Diagnostics> {
        let (compiled, mut warnings, mut total) = (self.compiled().clone(), Vec::new(), 0);
        for (_, parameter) in compiled.parameters.iter() {
            let annotations = Annotations(&compiled, &parameter.annotations);
            let (Type::Object(Object::Texture(_)), Some(name), Some(annotation)) = (
                parameter.ty,
                annotations.text(&["ResourceName"]).filter(|name| !name.is_empty()),
                annotations.find(&["ResourceName"]),
            ) else {
                continue;
            };
            let file = compiled.read_resource(name).map_err(|error| Error::texture(error.to_string()));
            let one_level = annotations.numbers(&["MipLevels", "Levels"]) == [1.0];
            let image = file.and_then(|(path, bytes)| {
                files.push(path);
                Image::decode(&bytes)
            });
            total += image.as_ref().map_or(0, Image::bytes);
            Error::check_limit(
                || "the size in bytes of the effect's textures".into(),
                total,
                MAX_NAMED_BYTES,
            )?;
            match image.and_then(|image| if one_level { image } else { image.with_mips() }.upload(device)) {
                Ok(texture) => self.set_texture(&parameter.name, &texture)?,
                Err(error) => warnings
                    .push(Report::warning(format!("cannot load `{name}`: {error}")).at(annotation.span)),
            }
        }
        Ok(compiled.sources.resolve(warnings))
    }
}
