//! The fixed-function stages. Each expected colour is what Wine's Direct3D 9 drew from the same effect and mesh.

use fxport_tests::{Bench, Mesh, device, succeed, texture};

const DECLARATIONS: &str = "
    texture Warm, Cool;
    float4x4 Lean = { 1.5, 0.2, 0.3, 0,  0.2, 1.4, 0.1, 0,  0.3, 0.1, 0.6, 0,  0, 0, 0, 1 };
    float4x4 Grow = { 2, 0, 0.1, 0,  0, 3, 0, 0,  0.1, 0, 0.5, 0,  0, 0, 0, 1 };
    float4x4 Shrink = { 1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 1, 0,  0, 0, 0, 1.25 };
    float4 Clay = { 0.9, 0.6, 0.4, 0.7 }, Dim = { 0.2, 0.3, 0.1, 0 }, Bright = { 0.7, 0.5, 0.8, 0 };
    float3 Lamp = { 0.4, 0.3, -1.5 }, Beam = { -0.1, -0.2, 1 };
    float4 ShowCoordinates(float4 uv : TEXCOORD0) : COLOR { return uv * 0.4 + 0.4; }";

/// A quad whose vertices differ only in position.
fn mesh() -> Mesh {
    let attributes: [(&str, &[[f32; 4]]); 7] = [
        (
            "POSITION0",
            &[
                [-1.0, 1.0, 0.5, 1.0],
                [1.0, 1.0, 0.5, 1.0],
                [-1.0, -1.0, 0.5, 1.0],
                [1.0, -1.0, 0.5, 1.0],
            ],
        ),
        ("NORMAL0", &[[0.0, 0.6, -0.8, 0.0]; 4]),
        ("COLOR0", &[[0.8, 0.6, 1.0, 0.6]; 4]),
        ("COLOR1", &[[0.1, 0.2, 0.3, 0.4]; 4]),
        ("TEXCOORD0", &[[0.3, 0.6, 0.2, 1.0]; 4]),
        ("TEXCOORD1", &[[0.7, 0.1, 0.5, 0.9]; 4]),
        ("BLENDWEIGHT0", &[[0.3, 0.0, 0.0, 0.0]; 4]),
    ];
    succeed(Mesh::new(device(), &attributes, &[0, 1, 2, 2, 1, 3]))
}

/// Draws a pass with the `common` states and then each case's, and checks one pixel to within two steps.
#[track_caller]
fn check(common: &str, cases: &[(&str, [u8; 4])]) {
    for (states, expected) in cases {
        let mut bench = Bench::new(&format!(
            "{DECLARATIONS} technique T {{ pass {{ {common} {states} }} }}"
        ));
        bench.mesh = mesh();
        bench.set_texture("Warm", &texture(1, &[[0.8, 0.6, 0.2, 0.8]]));
        bench.set_texture("Cool", &texture(1, &[[0.6, 0.4, 0.8, 0.4]]));
        let drawn = bench
            .draw()
            .at(5, 2)
            .map(|channel| (channel * 255.0).round() as u8);
        let is_near = drawn
            .iter()
            .zip(expected)
            .all(|(drawn, expected)| drawn.abs_diff(*expected) <= 2);
        assert!(is_near, "`{states}` drew {drawn:?}, not {expected:?}");
    }
}

#[test]
fn lights_shade_a_material() {
    let common = "
        Lighting = true; WorldTransform[0] = <Lean>; Ambient = 0x203040; ColorVertex = false;
        MaterialDiffuse = <Clay>; MaterialAmbient = <Bright>; MaterialSpecular = <Dim>; MaterialPower = 3;
        LightType[2] = Directional; LightEnable[2] = true;
        LightDiffuse[2] = <Dim>; LightSpecular[2] = <Bright>; LightAmbient[2] = <Dim>;
        LightPosition[2] = <Lamp>; LightDirection[2] = <Beam>; LightRange[2] = 10;
        LightAttenuation0[2] = 0.5; LightAttenuation1[2] = 0.2; LightAttenuation2[2] = 0.1;";
    let cases = [
        ("", [104, 108, 82, 178]),
        ("NormalizeNormals = true;", [104, 108, 82, 178]),
        ("LightType[2] = Point;", [62, 65, 67, 178]),
        (
            "LightType[2] = Point; LightRange[2] = 1;",
            [22, 24, 51, 178],
        ),
        (
            "LightType[2] = Spot; LightPhi[2] = 2.6; LightFalloff[2] = 2;",
            [31, 33, 55, 178],
        ),
        (
            "NormalizeNormals = true; SpecularEnable = true;",
            [117, 122, 89, 178],
        ),
        (
            "SpecularEnable = true; LocalViewer = false;",
            [247, 255, 164, 178],
        ),
        (
            "ColorVertex = true; EmissiveMaterialSource = Color2;",
            [124, 159, 174, 153],
        ),
        (
            "VertexBlend = 1; WorldTransform[1] = <Grow>;",
            [89, 93, 79, 178],
        ),
    ];
    check(common, &cases);
}

#[test]
fn coordinates_are_generated_and_transformed() {
    let common = "
        PixelShader = compile ps_2_0 ShowCoordinates();
        WorldTransform[0] = <Lean>; NormalizeNormals = true; TextureTransform[0] = <Lean>;";
    let cases = [
        ("TexCoordIndex[0] = 1;", [173, 112, 153, 194]),
        ("TexCoordIndex[0] = CameraSpaceNormal;", [117, 133, 6, 204]),
        (
            "TexCoordIndex[0] = CameraSpacePosition;",
            [128, 153, 137, 204],
        ),
        (
            "TexCoordIndex[0] = CameraSpacePosition; ViewTransform = <Shrink>;",
            [128, 153, 131, 204],
        ),
        (
            "TexCoordIndex[0] = CameraSpaceReflectionVector;",
            [107, 126, 104, 204],
        ),
        ("TexCoordIndex[0] = SphereMap;", [149, 156, 102, 204]),
        ("TextureTransformFlags[0] = Count2;", [166, 196, 130, 204]),
    ];
    check(common, &cases);
}

#[test]
fn fog_follows_its_formula() {
    let common = "
        FogEnable = true; FogColor = 0xFF2040; FogStart = 0.2; FogEnd = 1.8; FogDensity = 1.5;";
    let cases = [
        ("FogVertexMode = None;", [235, 80, 140, 153]),
        ("FogVertexMode = Linear;", [214, 130, 219, 153]),
        ("FogVertexMode = Exp;", [231, 89, 154, 153]),
        ("FogVertexMode = Exp2;", [226, 101, 173, 153]),
        (
            "FogVertexMode = Linear; RangeFogEnable = true;",
            [245, 55, 100, 153],
        ),
        (
            "FogVertexMode = Linear; FogStart = 0.7; FogEnd = 0.7;",
            [255, 32, 64, 153],
        ),
        (
            "FogVertexMode = Linear; FogStart = 0.3; FogEnd = 0.3;",
            [255, 32, 64, 153],
        ),
        (
            "FogTableMode = Linear; FogStart = 0.7; FogEnd = 0.7;",
            [204, 153, 255, 153],
        ),
        (
            "FogTableMode = Linear; FogStart = 0.3; FogEnd = 0.3;",
            [255, 32, 64, 153],
        ),
        ("FogTableMode = Exp2;", [226, 101, 173, 153]),
    ];
    check(common, &cases);
}

#[test]
fn texture_stages_combine() {
    let common = "
        Texture[0] = <Warm>; Texture[1] = <Cool>; TextureFactor = 0x60C04080; ColorArg0[1] = TFactor;";
    let cases = [
        ("ColorOp[0] = Disable;", [204, 153, 255, 153]),
        ("Texture[0] = NULL;", [204, 153, 255, 153]),
        ("AlphaOp[0] = Modulate;", [163, 92, 51, 122]),
        ("ColorOp[1] = Modulate2x;", [196, 73, 82, 204]),
        ("ColorOp[1] = AddSigned;", [189, 66, 128, 204]),
        ("ColorOp[1] = Subtract;", [0, 10, 153, 204]),
        ("ColorOp[1] = AddSmooth;", [218, 157, 214, 204]),
        ("ColorOp[1] = BlendFactorAlpha;", [159, 96, 109, 204]),
        ("ColorOp[1] = BlendTextureAlphaPm;", [251, 157, 235, 204]),
        (
            "ColorOp[1] = ModulateInvAlpha_AddColor;",
            [251, 157, 235, 204],
        ),
        ("ColorOp[1] = DotProduct3;", [0, 0, 0, 0]),
        ("ColorOp[1] = MultiplyAdd;", [255, 101, 169, 204]),
        ("ColorOp[1] = Lerp;", [156, 94, 128, 204]),
        (
            "ColorOp[1] = Modulate; ColorArg1[1] = Texture | Complement;",
            [65, 55, 10, 204],
        ),
        (
            "ResultArg[0] = Temp; ColorOp[1] = Subtract; ColorArg2[1] = Temp;",
            [0, 10, 153, 153],
        ),
    ];
    check(common, &cases);
}
