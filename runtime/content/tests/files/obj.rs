//! The materials of OBJ files.

use fxport_content::Result;
use glam::Vec4;

use crate::{decode, decode_with, named};

pub const SAMPLE: &str = "mtllib my things.mtl\nmtllib absent.mtl b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0
    usemtl unused\nusemtl dark red\nf 1 2 3\nusemtl blue\nf 1 3 2\nusemtl dark red\nf 2 3 1";

#[test]
fn faces_are_gathered_by_material() -> Result<()> {
    let red =
        b"newmtl dark red\nd 0.5\nKd 1 0 0\nNs 20\nKs 0.25\nmap_Kd -s 2 2 1 -clamp on old brick.png # new";
    let model = decode_with(
        "a.obj",
        SAMPLE,
        &[("my things.mtl", red), ("b.mtl", b"newmtl blue\nKd 0 0 1")],
    )?;
    assert_eq!(
        Vec::from_iter(model.subsets.iter().map(|subset| subset.indices.clone())),
        [0..6, 6..9]
    );
    let [red, blue] = [0, 1].map(|subset| &model.subsets[subset].material);
    assert_eq!(
        (red.diffuse, red.power, red.specular.y),
        (Vec4::new(1., 0., 0., 0.5), 20.0, 0.25)
    );
    assert_eq!(
        (&red.texture, blue.diffuse),
        (&named("old brick.png"), Vec4::new(0., 0., 1., 1.))
    );
    Ok(())
}

#[test]
fn materials_that_are_absent_are_white_and_keep_their_names() -> Result<()> {
    let material = &decode("a.obj", SAMPLE)?.subsets[1].material;
    assert_eq!((&*material.name, material.diffuse), ("blue", Vec4::ONE));
    Ok(())
}
