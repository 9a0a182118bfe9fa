//! Names the language of a file that failed to compile because it only looks like HLSL.

use std::path::Path;
use std::sync::Arc;

use fxport_ir::diagnostic::Report;
use fxport_ir::source::{SourceFile, SourceMap, Span};

use super::lexer::Lexer;
use super::{Kind, Token};
use crate::options::Options;

struct Language {
    what: &'static str,
    help: &'static str,
    /// Runs of tokens that give it away. Letter case does not matter, and `*` at the end matches anything.
    marks: &'static [&'static [&'static str]],
}

const LANGUAGES: [Language; 3] = [
    Language {
        what: "a Unity shader (ShaderLab)",
        help: "its program needs Unity's headers; HLSL that needs none can go into a file of its own, for `--entry` and `--profile`",
        marks: &[
            &["Shader", "\"*", "{"],
            &["SubShader", "{"],
            &["include", "\"UnityCG.cginc\""],
        ],
    },
    Language {
        what: "a ReShade effect",
        help: "ReShade FX is a language of its own, with other textures, samplers, annotations and passes",
        marks: &[
            &["include", "\"ReShade.fxh\""],
            &["include", "\"ReShadeUI.fxh\""],
            &["ReShade::*"],
            &["<", "ui_*", "="],
            &["<", "source", "="],
            &["VertexShader", "=", "PostProcessVS", ";"],
        ],
    },
    Language {
        what: "GLSL",
        help: "fxport reads HLSL and Cg; naga and glslang translate GLSL",
        marks: &[
            &["#", "version", "1*"],
            &["#", "version", "3*"],
            &["#", "version", "4*"],
            &["precision", "*", "float", ";"],
            &["layout", "(", "location", "="],
            &["attribute", "vec*", "*", ";"],
            &["void", "mainImage", "(", "out", "vec4"],
            &["gl_FragColor", "="],
            &["gl_FragData", "["],
            &["gl_Position", "="],
        ],
    },
];

const LONGEST_MARK: usize = 5;

/// The one error to give in place of a failed file's own, if it is in another language.
pub(crate) fn other_language(
    path: &Path,
    content: &[u8],
    options: &Options,
    sources: &mut SourceMap,
) -> Option<Report> {
    let file = Arc::new(SourceFile::decode(path.into(), content, options.encoding));
    let mut lexer = Lexer::new(&file.text, sources.add_file(file.clone(), Span::NONE)?);
    let (mut recent, mut found) = ([Token::END; LONGEST_MARK], None);
    loop {
        recent.rotate_left(1);
        recent[LONGEST_MARK - 1] = lexer.next();
        match recent {
            [
                ..,
                Token {
                    kind: Kind::End, ..
                },
            ] => break,
            // An effect that compiles shaders is HLSL, even if it serves other hosts too or has GLSL pasted in.
            [
                ..,
                Token { text: "=", .. },
                Token {
                    text: "compile", ..
                },
            ] => return None,
            // A function with a semantic is HLSL too, unless a mark of Unity or ReShade came first.
            [
                ..,
                Token { text: ")", .. },
                Token { text: ":", .. },
                name,
                Token { text: "{", .. },
            ] if found.is_none() && ["COLOR", "COLOR0", "POSITION"].contains(&name.text) => {
                return None;
            }
            _ => found = found.or_else(|| mark_ending(&recent)),
        }
    }
    let (language, span) = found?;
    let report = Report::error(format!(
        "this is {}, not a Direct3D 9 effect",
        language.what
    ));
    Some(report.at(span).help(language.help))
}

fn mark_ending(recent: &[Token]) -> Option<(&'static Language, Span)> {
    let matches = |(token, pattern): (&Token, &&str)| match pattern.strip_suffix('*') {
        Some(start) => token.text.starts_with(start),
        None => token.text.eq_ignore_ascii_case(pattern),
    };
    LANGUAGES.iter().find_map(|language| {
        language.marks.iter().find_map(|&mark| {
            let run = &recent[recent.len() - mark.len()..];
            run.iter()
                .zip(mark)
                .all(matches)
                .then(|| (language, run[0].span().to(run[run.len() - 1].span())))
        })
    })
}
