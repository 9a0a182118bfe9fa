//! The effects, meshes and textures of a scene, each made once however many draws use it.

use std::collections::BTreeMap;
use std::io;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use fxport_compiler::device::Code;
use fxport_compiler::limits::MAX_RESOURCE_BYTES;
use fxport_compiler::{CompiledEffect, Diagnostics};
use fxport_content::Map;
use fxport_runtime_core::{Effect, Error, Image, Result, Texture};

use super::Scene;
use super::mesh::{MeshSource, Uploaded};
use super::missing::{Missing, Need};
use super::sequence::{gif_frames, is_gif};
use super::texture::{Recipe, TextureSource};

/// For a scene or a mesh.
const MAX_FILE_BYTES: usize = 64 << 20;
/// For all the meshes of a scene, since a few words describe a large shape.
pub(super) const MAX_MESH_BYTES: u64 = 1 << 30;

type Defines = BTreeMap<String, String>;

#[derive(Debug)]
pub(super) struct Assets {
    pub device: wgpu::Device,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostics>,
    effects: Vec<((PathBuf, Defines), Effect)>,
    meshes: Vec<((MeshSource, [u32; 2]), Uploaded)>,
    mesh_bytes: u64,
    /// By file, and by whether the colours are multiplied by alpha.
    images: Vec<((PathBuf, bool), Texture)>,
    /// By model. One that could not be loaded is absent.
    maps: Vec<((PathBuf, Map), Option<Texture>)>,
    generated: Vec<(Recipe, Texture)>,
    /// Of the effects that are drawn with these assets, and with those that they renew.
    drawn: Vec<Code>,
    drawn_before: Vec<Code>,
}

impl Assets {
    pub fn new(device: &wgpu::Device) -> Self {
        let (files, warnings, effects, meshes, mesh_bytes, images, maps, generated) =
            Default::default();
        Self {
            device: device.clone(),
            files,
            warnings,
            effects,
            meshes,
            mesh_bytes,
            images,
            maps,
            generated,
            drawn: Vec::new(),
            drawn_before: Vec::new(),
        }
    }

    /// Assets that read every file anew, but keep the generated textures and the shaders that have not changed.
    pub fn renewed(&self) -> Self {
        Self {
            generated: self.generated.clone(),
            drawn_before: self.drawn.clone(),
            ..Self::new(&self.device)
        }
    }

    /// Wraps an effect that was just compiled.
    pub fn instantiate(&mut self, compiled: CompiledEffect) -> Effect {
        self.warn(compiled.warnings());
        let effect = Effect::new(compiled);
        self.carry_over_shaders(&effect);
        effect
    }

    /// Gives an effect the shaders that its file had before, and keeps its own for the next renewal.
    pub fn carry_over_shaders(&mut self, effect: &Effect) {
        let code = effect.model().code();
        self.drawn_before
            .iter()
            .for_each(|older| code.inherit_shaders(older));
        self.drawn.push(code);
    }

    /// Makes the textures that an effect describes itself, if the scene asks for that.
    pub fn adopt(&mut self, scene: &Scene, mut effect: Effect) -> Result<Effect> {
        self.files
            .extend_from_slice(effect.compiled().dependencies());
        if scene.file.runs_scripts() {
            let (compiled, is_automatic) = (effect.compiled().clone(), scene.file.automatic);
            let keys: &[_] = if is_automatic {
                &["ResourceName", "SasResourceAddress"]
            } else {
                &["ResourceName"]
            };
            let warnings = effect.load_textures_with(&self.device, keys, |parameter, name| {
                let read = |name: &str| compiled.read_resource(name);
                let file = match is_automatic {
                    true if scene.file.textures.contains_key(parameter) => return None,
                    true => nearby(name, read).map_err(|error| {
                        io::Error::other(format!(
                            "{error} (give -I FOLDER or --texture {parameter}=FILE)"
                        ))
                    }),
                    false => read(name),
                };
                Some(file.map(|(path, bytes)| {
                    self.files.push(path);
                    bytes
                }))
            })?;
            self.warn(warnings);
            effect.fill_textures(&self.device)?;
        }
        Ok(effect)
    }

    pub fn effect(
        &mut self,
        scene: &Scene,
        file: &Path,
        defines: &BTreeMap<String, String>,
    ) -> Result<Effect> {
        let key = (scene.resolve(file), defines.clone());
        if let Some((_, effect)) = self.effects.iter().find(|(own, _)| *own == key) {
            return Ok(effect.clone());
        }
        admit_effect(scene, &key.0)?;
        let options = defines
            .iter()
            .fold(scene.options.clone(), |options, (name, value)| {
                options.define(name, value)
            });
        let compiled = fxport_compiler::compile_file(&key.0, &options)?;
        let effect = self.instantiate(compiled);
        let effect = self.adopt(scene, effect)?;
        self.effects.push((key, effect.clone()));
        Ok(effect)
    }

    pub fn mesh(
        &mut self,
        scene: &Scene,
        source: &MeshSource,
        viewport: [u32; 2],
    ) -> Result<Uploaded> {
        let source = match source {
            MeshSource::File(file) => {
                MeshSource::File(self.files.push_mut(scene.resolve(file)).clone())
            }
            _ => source.clone(),
        };
        let size = if source.is_screen() { viewport } else { [0; 2] };
        cached(&mut self.meshes, (source, size), |(source, _)| {
            let mesh = source.upload(&self.device, viewport, scene)?;
            self.warnings.extend(source.warning(&mesh.mesh));
            self.mesh_bytes += mesh.mesh.bytes();
            Error::check_limit(
                || "the size in bytes of the scene's meshes".into(),
                self.mesh_bytes,
                MAX_MESH_BYTES,
            )?;
            Ok(mesh)
        })
    }

    pub fn image(
        &mut self,
        scene: &Scene,
        file: impl AsRef<Path>,
        premultiplies: bool,
    ) -> Result<Texture> {
        let path = scene.resolve(file);
        self.files.push(path.clone());
        cached(&mut self.images, (path, premultiplies), |(path, _)| {
            let image = read_image(scene, path)?;
            if premultiplies {
                image.premultiplied()
            } else {
                image
            }
            .with_mips()
            .upload(&self.device)
        })
    }

    /// One of a material's pictures, if it can be found and read.
    pub fn map(&mut self, scene: &Scene, model: &Path, map: &Map) -> Option<Texture> {
        let upload = |bytes: &[u8]| Image::decode(bytes)?.with_mips().upload(&self.device);
        let loaded = cached(&mut self.maps, (model.into(), map.clone()), |_| {
            let name = match map {
                Map::Embedded(bytes) => return Ok(upload(bytes).ok()),
                Map::File(name) => name,
            };
            let sources = scene.options.source_map(model);
            let Ok((path, bytes)) = nearby(name, |name| sources.read_resource(name)) else {
                return Ok(None);
            };
            self.files.push(path.clone());
            Ok(cached(&mut self.images, (path, false), |_| upload(&bytes)).ok())
        });
        loaded.ok().flatten()
    }

    /// The same, but one that cannot be had is listed as missing.
    pub fn needed_map(
        &mut self,
        scene: &Scene,
        model: &Path,
        map: &Map,
        missing: &mut Missing,
    ) -> Option<Texture> {
        let loaded = self.map(scene, model, map);
        match (&loaded, map) {
            (Some(_), _) => {}
            (None, Map::File(name)) => missing.add(Need::File, name),
            (None, Map::Embedded(_)) => missing.add(Need::File, "embedded picture"),
        }
        loaded
    }

    /// For a host that has no targets of the scene's, so that a name is always a file's.
    pub fn texture(&mut self, scene: &Scene, source: &TextureSource) -> Result<Texture> {
        match source {
            TextureSource::Named(file) => self.image(scene, file, false),
            TextureSource::Generated(recipe) => self.generated(recipe.clone()),
        }
    }

    pub fn generated(&mut self, recipe: Recipe) -> Result<Texture> {
        cached(&mut self.generated, recipe, |recipe| {
            recipe.image()?.upload(&self.device)
        })
    }

    pub fn warn(&mut self, warnings: Diagnostics) {
        self.warnings
            .extend((!warnings.is_empty()).then_some(warnings));
    }
}

fn cached<K: PartialEq, V: Clone>(
    list: &mut Vec<(K, V)>,
    key: K,
    make: impl FnOnce(&K) -> Result<V>,
) -> Result<V> {
    if let Some((_, found)) = list.iter().find(|(own, _)| *own == key) {
        return Ok(found.clone());
    }
    let made = make(&key)?;
    list.push((key, made.clone()));
    Ok(made)
}

/// Reads a file by its path on its author's disk: the whole path, and then its last three, two and one names.
///
/// If none is there, the fault is that of the whole path.
pub(super) fn nearby<T>(name: &str, read: impl Fn(&str) -> io::Result<T>) -> io::Result<T> {
    read(name).or_else(|error| {
        let endings = Vec::from_iter(
            name.rmatch_indices(['/', '\\', ':'])
                .take(3)
                .map(|(at, _)| &name[at + 1..]),
        );
        let mut endings = endings
            .into_iter()
            .rev()
            .filter(|ending| !ending.starts_with(['/', '\\', '.']));
        endings.find_map(|ending| read(ending).ok()).ok_or(error)
    })
}

/// Of a GIF, this is the first frame.
pub(super) fn read_image(scene: &Scene, path: &Path) -> Result<Image> {
    let bytes = read_picture_file(scene, path)?;
    if is_gif(path)
        && let Some(first) = gif_frames(path, &bytes)?.next()
    {
        return Ok(first?.0);
    }
    Image::decode(&bytes).map_err(|error| Error::file(path, error))
}

pub(super) fn read_picture_file(scene: &Scene, path: &Path) -> Result<Vec<u8>> {
    scene
        .options
        .read_named(&scene.path, path, MAX_RESOURCE_BYTES)
        .map_err(unreadable(path))
}

/// A `.json` file may lie anywhere, as other models may, unless it is a link to another kind of file.
pub(super) fn read_mesh_or_scene(scene: &Scene, path: &Path) -> Result<Vec<u8>> {
    let is_json = |path: &Path| {
        path.extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
    };
    let real = path
        .canonicalize()
        .ok()
        .filter(|real| is_json(path) && is_json(real));
    let named_by = real.as_ref().unwrap_or(&scene.path);
    scene
        .options
        .read_named(named_by, path, MAX_FILE_BYTES)
        .map_err(unreadable(path))
}

/// A model may name what an effect in its place could include.
pub(super) fn read_beside_model(scene: &Scene, model: &Path, name: &str) -> io::Result<Vec<u8>> {
    scene.options.read_named(
        model,
        &model.with_file_name(name.replace('\\', "/")),
        MAX_FILE_BYTES,
    )
}

/// Fails if the scene may not name this file. The compiler takes any effect as the user's choice, and prints from it.
pub(super) fn admit_effect(scene: &Scene, path: &Path) -> Result<()> {
    match scene.options.read_named(&scene.path, path, MAX_FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(unreadable(path)(error)),
        _ => Ok(()),
    }
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::file(path, error)
}
