//! What to tell an author who used a name that does not exist.

use fxport_ir::diagnostic::Report;

use crate::syntax::tree::Name;

/// GLSL's names, with what HLSL has in their place.
const GLSL: &[(&str, &str)] = &[
    ("vec2", "`float2`"),
    ("vec3", "`float3`"),
    ("vec4", "`float4`"),
    ("ivec2", "`int2`"),
    ("ivec3", "`int3`"),
    ("ivec4", "`int4`"),
    ("bvec2", "`bool2`"),
    ("bvec3", "`bool3`"),
    ("bvec4", "`bool4`"),
    ("mat2", "`float2x2`"),
    ("mat3", "`float3x3`"),
    ("mat4", "`float4x4`"),
    ("samplerCube", "`samplerCUBE`"),
    ("mix", "`lerp`"),
    ("fract", "`frac`"),
    ("mod", "`fmod`, which differs for negative numbers"),
    ("inversesqrt", "`rsqrt`"),
    ("dFdx", "`ddx`"),
    ("dFdy", "`ddy`"),
    ("texture", "`tex2D`"),
    ("texture2D", "`tex2D`"),
    ("textureCube", "`texCUBE`"),
    ("textureLod", "`tex2Dlod`"),
    ("gl_Position", "an output with the semantic `POSITION`"),
    ("gl_FragColor", "an output with the semantic `COLOR`"),
    ("gl_FragCoord", "an input with the semantic `VPOS`"),
];

/// `what` is the kind of thing that the name was used as.
pub(super) fn unknown<'k>(
    what: &str,
    name: Name,
    known: impl IntoIterator<Item = &'k str>,
) -> Report {
    let report = Report::error(format!("unknown {what} `{}`", name.text)).at(name.span);
    match GLSL.iter().find(|(glsl, _)| *glsl == name.text) {
        Some((glsl, hlsl)) => report.help(format!("`{glsl}` is GLSL; HLSL has {hlsl}")),
        None => match report.suggest(name.text, known) {
            report if report.help.is_none() && looks_like_macro(name.text) => report.help(format!(
                "if the host defines it as a macro, add `-D {}=VALUE`",
                name.text
            )),
            report => report,
        },
    }
}

fn looks_like_macro(name: &str) -> bool {
    name.len() > 2 && !name.contains(|letter: char| letter.is_ascii_lowercase())
}
