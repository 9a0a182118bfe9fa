//! Parsing `Script` annotations.

use insta::assert_snapshot;

use fxport_compiler::{Options, compile};
use fxport_ir::Id;
use fxport_ir::diagnostic::Report;
use fxport_ir::script::*;

const DECLARATIONS: &str = "texture Glow : RENDERCOLORTARGET; texture Z : RENDERDEPTHSTENCILTARGET; \
    float4 Black; int Count, Index;\n";

fn parse(source: &str) -> Scripts {
    let effect = compile(
        "test.fx",
        format!("{DECLARATIONS}{source}"),
        &Options::new(),
    )
    .unwrap();
    assert_eq!(effect.warnings.len(), 0, "{}", effect.warnings());
    Scripts::parse(&effect, &mut Vec::new())
}

fn warnings(source: &str) -> String {
    let effect = compile(
        "test.fx",
        format!("{DECLARATIONS}{source}"),
        &Options::new(),
    )
    .unwrap();
    let line = |report: &Report| {
        format!(
            "{} {}",
            report.message,
            report.help.as_deref().unwrap_or("")
        )
    };
    effect
        .warnings
        .iter()
        .map(|report| line(report).trim().to_owned() + "\n")
        .collect()
}

fn technique(script: &str) -> String {
    format!("technique Main < string Script = \"{script}\"; > {{ pass Blur {{}} }}")
}

#[test]
fn commands_take_any_case_and_spacing() {
    let scripts = parse(&technique(
        "rendercolortarget1 = Glow; RenderDepthStencilTarget=; Clear=color1;\
         LoopByCount=Count; LoopGetIndex=Index; Pass=blur; LoopEnd",
    ));
    let body = vec![Command::LoopIndex(Id::new(4)), Command::Pass(0)];
    let expected = [
        Command::ColorTarget(1, Some(0)),
        Command::DepthTarget(None),
        Command::Clear(Buffer::Color, Some(1)),
        Command::Loop(Operand::Parameter(Id::new(3)), body),
    ];
    assert_eq!(scripts.techniques[0].script.commands, expected);
}

#[test]
fn render_monkey_clears_with_bytes_and_implies_the_draw() {
    let scripts =
        parse(r#"technique { pass < string Script = "ClearColor = (0, 51, 0, 255);"; > {} }"#);
    let color = Command::SetClear(Buffer::Color, Operand::Literal([0.0, 0.2, 0.0, 1.0]));
    let expected = [
        color,
        Command::Clear(Buffer::Color, None),
        Command::DrawGeometry,
    ];
    assert_eq!(scripts.techniques[0].passes[0].commands, expected);
}

#[test]
fn a_choice_of_techniques_may_name_absent_ones() {
    let scripts = parse(
        r#"float Script : STANDARDSGLOBAL < string Script = "Technique=Technique?B:B10;"; >;
        technique A { pass {} } technique B { pass {} }"#,
    );
    assert_eq!(
        scripts.effect.commands,
        [Command::Technique {
            selector: None,
            choices: vec![1]
        }]
    );
}

#[test]
fn targets_have_their_sizes_formats_and_levels() {
    let scripts = parse(&format!(
        r#"texture A : RenderColorTarget < float2 ViewPortRatio = {{0.5, 0.25}}; int MipLevels = 0; >;
        texture B < int Width = 8; int Height = 4; string Format = "D3DFMT_r32f"; >; {}"#,
        technique("RenderColorTarget=B;")
    ));
    let facts = |target: &Target| (target.size, target.format, target.levels, target.is_drawn);
    assert_eq!(
        facts(&scripts.targets[2]),
        (Size::Ratio([0.5, 0.25]), Format::Rgba8, 0, false)
    );
    assert_eq!(
        facts(&scripts.targets[3]),
        (Size::Pixels([8, 4]), Format::R32f, 1, true)
    );
}

#[test]
fn each_mistake_is_one_warning() {
    let script = "Clera=Color; Clear=Colour; Pass=Blurr; RenderColorTarget0=Z; RenderColorTarget0=Count; \
        ClearSetColor=Blak; ClearSetDepth=Glow; Draw=Buffer; LoopEnd=; LoopByCount=Many; Pass=Blur";
    let target = r#"texture T : RENDERCOLORTARGET < string Format = "A8R8G8B9"; >;"#;
    assert_snapshot!(warnings(&format!("{target} {}", technique(script))), @r"
    this target cannot have the format `A8R8G8B9` did you mean `A8R8G8B8`?
    unknown command `Clera` in a script did you mean `Clear`?
    unknown buffer `Colour` in a script did you mean `Color`?
    unknown pass `Blurr` in a script did you mean `Blur`?
    `Z` is not a colour target
    a script cannot draw to `Count`, which is not a texture
    unknown parameter `Blak` in a script did you mean `Black`?
    a script needs a number, which `Glow` is not
    `Draw` belongs in a pass's script
    this script command must follow a `LoopByCount`
    unknown parameter `Many` in a script
    a script's loop has no `LoopEnd`
    ");
}

#[test]
fn a_warning_points_at_its_annotation() {
    let source = "technique Main\n<\nstring Script = \"Jump=1;\";\n> { pass {} }";
    let text = compile("test.fx", source, &Options::new())
        .unwrap()
        .warnings()
        .to_string();
    assert!(text.contains("test.fx:3:"), "{text}");
}

#[test]
fn loops_nest_to_a_limit() {
    let text = warnings(&technique(&"LoopByCount=2;".repeat(17)));
    assert!(
        text.starts_with("a script's loops nest at most 16 deep"),
        "{text}"
    );
}
