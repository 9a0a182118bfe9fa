//! Tests of the preprocessor, through its text and its messages. The quirks are fxc's own answers.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bumpalo::Bump;
use fxport_ir::diagnostic::{DiagnosticFormat, Diagnostics, Report};
use fxport_ir::source::{FileSystem, SourceMap};
use insta::assert_snapshot;

use super::{Kind, Token};
use crate::{Options, compile, preprocess};

struct Memory(Vec<(&'static str, String)>);

impl FileSystem for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| path == *name);
        found
            .map(|(_, text)| text.clone().into())
            .ok_or(io::ErrorKind::NotFound.into())
    }
}

fn with_files(files: &[(&'static str, &str)]) -> Options {
    Options::new().file_system(Arc::new(Memory(
        files
            .iter()
            .map(|&(name, text)| (name, text.into()))
            .collect(),
    )))
}

fn words_with(source: impl AsRef<[u8]>, options: &Options) -> String {
    let text = preprocess("main.fx", source, options).unwrap().text;
    let lines = text.lines().filter(|line| !line.starts_with("#line"));
    lines
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

fn words(source: impl AsRef<[u8]>) -> String {
    words_with(source, &Options::new())
}

fn holds(condition: &str) -> bool {
    words(format!(
        "#define ONE 1\n#define HAS_ONE defined(ONE)\n#if {condition}\nyes\n#endif"
    )) == "yes"
}

fn errors(source: impl AsRef<[u8]>) -> String {
    compile("main.fx", source, &with_files(&[]))
        .unwrap_err()
        .render(DiagnosticFormat::Short)
}

/// Blames the tokens from the first `first` to the next `last`, as a later stage would.
fn blame(source: &str, options: &Options, first: &str, last: &str) -> Diagnostics {
    let (arena, mut sources) = (
        Bump::new(),
        SourceMap::new(Path::new("main.fx"), &options.search),
    );
    let path = Path::new("main.fx");
    let tokens = super::preprocess(
        &arena,
        path,
        source.as_bytes(),
        options,
        &mut sources,
        &mut Vec::new(),
    );
    let rest = &tokens[tokens.iter().position(|token| token.text == first).unwrap()..];
    let end = rest.iter().find(|token| token.text == last).unwrap();
    sources.resolve(vec![
        Report::error("wrong").label(rest[0].span().to(end.span()), "here"),
    ])
}

#[test]
fn macros_expand_and_are_read_again() {
    assert_eq!(
        words("#define A B\n#define B(x, y) y x\nA(1, (2, 3))"),
        "(2, 3) 1"
    );
    assert_eq!(
        words("#define F(x) [x]\nF(F(F(1))) F + F({a, b})"),
        "[[[1]]] F + [{a, b}]"
    );
    assert_eq!(words("#define OPEN F(\n#define F(x) <x>\nOPEN 1)"), "<1>");
    assert_eq!(words("#define A 1\n#undef A\nA"), "A");
}

#[test]
fn a_macro_that_leads_to_itself_is_left_alone_with_a_warning() {
    let source = "#define ONE 1\n#define pow(x, y) pow(abs(x), y)\n#define SQUARE pow\npow(a, ONE) SQUARE pow(b, 2)";
    assert_eq!(words(source), "pow(a, 1) SQUARE pow(b, 2)");
    assert_eq!(
        preprocess("main.fx", source, &Options::new())
            .unwrap()
            .warnings
            .len(),
        2
    );
    assert_eq!(
        words("#define A B + 1\n#define B A\nA\n#undef B\nA"),
        "A B + 1"
    );
    assert_eq!(words("#define F(x) x(1)\nF(F)"), "1(1)");
    assert!(
        preprocess("main.fx", "#define A A\nA", &Options::new())
            .unwrap()
            .warnings
            .is_empty()
    );
}

#[test]
fn in_cg_a_macro_is_expanded_but_not_inside_itself() {
    let source = "#define pow(x, y) pow(abs(x), y)\n#define F(x) x\n#define G F(G) + 1\npow(pow(a, b), c) F(G)";
    let text = preprocess("main.cg", source, &Options::new()).unwrap().text;
    assert!(
        text.ends_with("\npow(abs(pow(abs(a), b)), c) G + 1\n"),
        "{text}"
    );
}

#[test]
fn arguments_are_expanded_before_they_are_pasted_quoted_or_counted() {
    assert_eq!(
        words("#define A x\n#define JOIN(a, b) a ## b\nJOIN(A, 2D) JOIN(., y)"),
        "x2D .y"
    );
    assert_eq!(words("#define A x\n#define Q(a) #a #@a\nQ(A)"), "\"x\" 'x'");
    assert_eq!(
        words("#define Q(a) #a\nQ( a  +/**/\"b\\n\" )"),
        r#""a + \"b\\n\"""#
    );
    assert_eq!(
        words("#define PAIR a, b\n#define SECOND(x, y) y\nSECOND(PAIR)"),
        "b"
    );
    assert_eq!(words("#define F(a) a\nF(x ## y)"), "xy");
}

#[test]
fn what_c_allows_and_fxc_refuses_is_accepted() {
    assert_eq!(
        words("#define PAIR a, b\n#define F(x) g(x)\nF(PAIR)"),
        "g(a, b)"
    );
    assert_eq!(
        words("#define F() 1\n#define G(a, b) a ## b|\nF() G(,x) G(x,)"),
        "1 x| x|"
    );
    assert_eq!(
        words("#define F(a, ...) a(__VA_ARGS__)\nF(g, 1, 2) F(h)"),
        "g(1, 2) h()"
    );
    assert!(holds("(1 << 4) % 5 == 1 && ~0"));
}

#[test]
fn a_call_opens_on_the_line_of_its_name_except_in_cg() {
    let source = "#define F(x) x\nF\n(1)";
    assert_eq!(words(source), "F (1)");
    assert!(
        preprocess("main.cg", source, &Options::new())
            .unwrap()
            .text
            .ends_with("\n1\n")
    );
}

#[test]
fn a_qualified_name_is_one_name() {
    assert_eq!(
        words("#define b 1\n#define c::d 2\na::b c::d a:: b"),
        "a::b 2 a:: 1"
    );
}

#[test]
fn tokens_from_different_places_stay_apart() {
    assert_eq!(
        words("#define NEGATIVE -1\n#define TWO 2\n-NEGATIVE TWO.xx a/**/b"),
        "- -1 2 .xx a b"
    );
}

#[test]
fn predefined_and_given_macros() {
    assert_eq!(
        words("__FILE__\n__LINE__ D3DX_VERSION D3DX\n#line 50 \"x.fx\"\n__LINE__ __FILE__"),
        "\"main.fx\" 2 0x0A2F 50 \"x.fx\""
    );
    assert!(holds("defined DIRECT3D && HLSL_VERSION == 2"));
    assert_eq!(
        words_with(
            "A F(2) B",
            &Options::new()
                .define("A", "1 \\")
                .define("F(x)", "-x")
                .define("B", "")
        ),
        "1 \\ -2"
    );
}

#[test]
fn conditions_are_unsigned_32_bit() {
    for condition in [
        "-1 > 0",
        "4294967297 == 1",
        "010 + 0x10 == 24",
        "'a' == 97",
        "2 + 3 * 4 == 14",
        "8 - 4 - 2 == 2",
    ] {
        assert!(holds(condition), "{condition}");
    }
    assert!(holds(
        "HAS_ONE && defined ONE && !defined(TWO) && ONE ? 1 : 1 / 0"
    ));
    assert!(!holds("true || unknown"));
}

#[test]
fn only_the_first_true_branch_is_kept() {
    assert_eq!(
        words("#if 0\n#if 1\na\n#else\nb\n#endif\n#elif 1\nc\n#elif 1\nd\n#else\ne\n#endif\nf"),
        "c f"
    );
}

#[test]
fn skipped_text_hides_directives_as_live_text_does() {
    for hidden in [
        "/*\n#endif\n*/",
        "// \\\n#endif",
        "x \\\r\n#endif",
        "x #endif",
        "\"/*\" it's",
        "x /**/ #endif",
    ] {
        assert_eq!(
            words(format!("#if 0\n{hidden}\nno\n /**/ # endif\nyes")),
            "yes",
            "{hidden}"
        );
    }
}

#[test]
fn a_backslash_continues_a_comment_in_any_encoding() {
    let shift_jis = b"// \x95\x5C\r\nswallowed\r\nkept \"\x82\xA0\"";
    assert_eq!(
        words_with(
            shift_jis,
            &Options::new().encoding("shift_jis".parse().unwrap())
        ),
        "kept \"あ\""
    );
    assert!(words(shift_jis).starts_with("kept"));
    assert_eq!(words("// \\ \nkept"), "kept");
}

#[test]
fn files_are_read_as_people_saved_them() {
    let text = "#define A \\\n\"é\" // comment\nA\n";
    let utf_16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(order)
            .collect::<Vec<_>>()
    };
    let variants = [
        format!("\u{FEFF}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("{text}\x1A"),
        format!("{text}\0\0"),
    ];
    for bytes in variants
        .map(Vec::from)
        .into_iter()
        .chain([utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes)])
    {
        assert_eq!(words(&bytes), "\"é\"", "{bytes:?}");
    }
}

#[test]
fn bad_bytes_get_a_warning_only_in_a_string() {
    let warnings = |bytes: &[u8]| {
        preprocess("main.fx", bytes, &Options::new())
            .unwrap()
            .warnings
            .len()
    };
    assert_eq!(
        (
            warnings(b"// caf\xE9\n\"x\""),
            warnings(b"\"caf\xE9\" \"\xE9\"")
        ),
        (0, 1)
    );
}

#[test]
fn includes_are_sought_from_the_innermost_file_outwards() {
    let options = with_files(&[
        ("a/one.h", "#include \"b\\two.h\""),
        (
            "a/b/two.h",
            "#include \"near.h\"\n#include \"outer.h\"\n#include <library.h>",
        ),
        ("a/near.h", "near"),
        ("near.h", "wrong"),
        ("outer.h", "outer"),
        ("lib/outer.h", "wrong"),
        ("lib/library.h", "library"),
    ]);
    assert_eq!(
        words_with("#include \"a/one.h. \"", &options.include_folder("lib")),
        "near outer library"
    );
}

#[test]
fn guards_and_pragma_once_hold_only_as_far_as_they_reach() {
    let options = with_files(&[
        ("once.h", "#pragma once\nonce"),
        ("guarded.h", "#ifndef G\n#define G\nguarded\n#endif // G"),
        ("tail.h", "#ifndef T\n#define T\n#endif\ntail"),
        ("else.h", "#ifndef E\n#define E\n#else\nelse\n#endif"),
    ]);
    let all =
        "#include \"once.h\"\n#include \"guarded.h\"\n#include \"tail.h\"\n#include \"else.h\"\n";
    let source = format!("{all}{all}#undef G\n#include \"guarded.h\"");
    assert_eq!(
        words_with(source, &options),
        "once guarded tail tail else guarded"
    );
}

#[test]
fn a_failure_lists_the_files_read_and_sought() {
    let options = with_files(&[("a.h", "#include \"missing.h\"")]);
    let failure = compile("main.fx", "#include \"a.h\"\n#include \"a.h\"", &options).unwrap_err();
    assert_eq!(
        failure.dependencies(),
        ["main.fx", "a.h", "missing.h"].map(Path::new)
    );
}

#[test]
fn resources_come_through_the_same_file_system() {
    let options = with_files(&[
        ("sub/a.h", "technique {}"),
        ("sub/maps/near.dds", "near"),
        ("lib/far.dds", "far"),
    ]);
    let effect = compile(
        "main.fx",
        "#include \"sub/a.h\"",
        &options.include_folder("lib"),
    )
    .unwrap();
    assert_eq!(
        effect.sources.read_resource(r"maps\near.dds").unwrap(),
        ("sub/maps/near.dds".into(), "near".into())
    );
    assert_eq!(effect.sources.read_resource("far.dds").unwrap().1, b"far");
    assert_eq!(
        effect.sources.read_resource("none.dds").unwrap_err().kind(),
        io::ErrorKind::NotFound
    );
}

#[test]
fn assembly_keeps_its_lines_and_strays() {
    let (arena, source) = (
        Bump::new(),
        "#define NONE\n#define OP mov\nNONE OP r0 ; it's é\nOP\n#pragma pack_matrix(row_major)",
    );
    let (options, mut sources) = (Options::new(), SourceMap::default());
    let tokens = super::preprocess(
        &arena,
        Path::new("a"),
        source.as_bytes(),
        &options,
        &mut sources,
        &mut Vec::new(),
    );
    let texts = |wanted: fn(&&Token) -> bool| {
        tokens
            .iter()
            .filter(wanted)
            .map(|token| token.text)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        texts(|token| token.starts_line),
        ["mov", "mov", "row_major"]
    );
    assert_eq!(texts(|token| token.kind == Kind::Stray), ["'", "é"]);
    assert_eq!(tokens.last().unwrap().kind, Kind::PackRowMajor);
}

#[test]
fn text_points_back_into_its_sources() {
    let options = with_files(&[("a.h", "\nfloat a;")]);
    let source = "#include \"a.h\"\n#pragma pack_matrix(row_major)\n\n  float b; // comment";
    let text = preprocess("main.fx", source, &options).unwrap().text;
    assert_eq!(
        text,
        "#line 2 \"a.h\"\nfloat a;\n#line 2 \"main.fx\"\n#pragma pack_matrix(row_major)\n\n  float b;\n"
    );
}

#[test]
fn mistakes_are_reported_together() {
    assert_snapshot!(errors(
        "#inclde \"a.h\"\n#include a\n#define F(a, b) a\nF(1)\n#if 1 +\n#else\n#else\n#endif\n#endif\n\
         #if 1 / 0\n#endif\n#define G(1)\n#error stop here\n#pragma def(ps, c0, 1, 1, 1, 1)\n\"open\n#ifdef F\n/* open"
    ));
}

#[test]
fn a_fault_in_a_macro_is_blamed_on_its_use() {
    let options = with_files(&[
        (
            "light.h",
            "#define HALF(x) (x * hlaf)\n#define DIM(x) HALF(x)\n",
        ),
        ("use.h", "\nDIM(tint);"),
    ]);
    let diagnostics = blame(
        "#include \"light.h\"\n#include \"use.h\"",
        &options,
        "hlaf",
        "hlaf",
    );
    assert_snapshot!(diagnostics);
    assert_snapshot!(diagnostics.render(DiagnosticFormat::Json));
}

#[test]
fn a_span_may_end_in_another_expansion_or_file() {
    let options = with_files(&[("b.h", "b")]);
    let columns = |source, first, last| {
        let diagnostics = blame(source, &options, first, last);
        let location = diagnostics.iter().next().unwrap().location().unwrap();
        (location.line(), location.column(), location.end_column())
    };
    assert_eq!(
        columns("#define A a\n#define B b\nA + B;", "a", "b"),
        (3, 1, 6)
    );
    assert_eq!(
        columns("#define SWAP(x, y) y x\nSWAP(a, b)", "b", "a"),
        (2, 6, 10)
    );
    assert_eq!(columns("#define F(x) x\n\"é\" F(a)", "a", "a"), (2, 7, 8));
    assert_eq!(columns(" a\n#include \"b.h\"", "a", "b"), (1, 2, 3));
    assert_eq!(columns("#line 40\n\na", "a", "a"), (41, 1, 2));
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let text = compile("main.fx", "#error \x1B[2J", &Options::new())
        .unwrap_err()
        .to_string();
    assert!(text.contains("[2J") && !text.contains('\x1B'), "{text:?}");
}

#[test]
fn each_limit_is_an_error_that_names_it_even_on_a_small_stack() {
    let doubling = |body: &str| {
        (0..40)
            .map(|n| {
                format!(
                    "#define M{n} {}\n",
                    body.replace('@', &format!("M{}", n + 1))
                )
            })
            .collect::<String>()
    };
    let cases = [
        (
            doubling("@ @") + "#define M40\nM0",
            "macro expansion is limited",
        ),
        (
            format!(
                "#define D(x) x ## x\n{}a{}",
                "D(".repeat(60),
                ")".repeat(60)
            ),
            "macro expansion is limited",
        ),
        (
            format!("#define F(x) x\n{}", "F(".repeat(10_000)),
            "macro calls are limited",
        ),
        (
            format!(
                "#define F({}a)",
                (0..300).map(|n| format!("a{n},")).collect::<String>()
            ),
            "256 parameters",
        ),
        (
            format!("#if {}\n#endif", "(".repeat(10_000)),
            "a condition is limited",
        ),
        (
            format!("#if {}\n#endif", "1 ? 1 : ".repeat(10_000)),
            "a condition is limited",
        ),
        ("#include \"self.h\"".into(), "depth of 64"),
        ("#include \"empty.h\"\n".repeat(5000), "4096 includes"),
        ("#include \"large.h\"\n".repeat(100), "64 MiB"),
        (format!("#include <{}>", "a/".repeat(600)), "1024 bytes"),
        (
            "#define J(a, b) a ## b\n#define AB J(A, B)\nAB".into(),
            "macro expansion is limited",
        ),
        (
            format!("#define B {}\n{}", "a".repeat(1 << 16), "B ".repeat(10_000)),
            "macro expansion is limited",
        ),
        ("a::".repeat(100_000) + "\n#error read", "#error read"),
        (";".repeat(2_000_001), "2000000 tokens"),
        (" ".repeat((16 << 20) + 1), "16 MiB"),
        ("#x\n".repeat(10_000), "the limit is 100 messages"),
    ];
    let large = format!("//{}", " ".repeat(1 << 20));
    let options = with_files(&[
        ("self.h", "#include \"self.h\""),
        ("empty.h", ""),
        ("large.h", &large),
    ]);
    let check = move || {
        for (source, wanted) in cases {
            let said = compile("main.fx", source, &options)
                .unwrap_err()
                .to_string();
            assert!(said.contains(wanted), "{wanted}: {said}");
        }
    };
    std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

/// Text without structure: every span must resolve and render, and nothing may panic.
#[test]
fn token_soup_is_survived() {
    const WORDS: [&str; 48] = [
        "\n#define ",
        "\n#define A ",
        "\n#define F(a) ",
        "\n#define G(a,b) ",
        "\n#define V(...) ",
        "\n#undef ",
        "\n#if ",
        "\n#ifndef ",
        "\n#elif ",
        "\n#else",
        "\n#endif",
        "\n#line ",
        "\n#include ",
        "\n#pragma ",
        "\n",
        "\n",
        " ",
        "A",
        "F",
        "G",
        "F(",
        "G(",
        "V(",
        "a",
        "b",
        "(",
        ")",
        ")",
        ",",
        "#",
        "##",
        "@",
        "1",
        "\"",
        "\"i\"",
        "'",
        "\\",
        "/*",
        "*/",
        "/",
        "é",
        "::",
        "defined",
        "__LINE__",
        "__FILE__",
        "__VA_ARGS__",
        "\r",
        "pack_matrix(row_major)",
    ];
    let (options, mut seed) = (with_files(&[("i", "F(A\n#if 1")]), 1_u64);
    let mut word = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        WORDS[(seed >> 33) as usize % WORDS.len()]
    };
    for _ in 0..1000 {
        let source: String = (0..40).map(|_| word()).collect();
        let (arena, mut sources, mut reports) = (Bump::new(), SourceMap::default(), Vec::new());
        let tokens = super::preprocess(
            &arena,
            Path::new("a"),
            source.as_bytes(),
            &options,
            &mut sources,
            &mut reports,
        );
        let spans = tokens
            .iter()
            .zip(tokens.iter().rev())
            .take(5)
            .map(|(one, other)| one.span().to(other.span()));
        let blamed = sources.resolve(spans.map(|span| Report::error("here").at(span)).collect());
        assert!(
            blamed
                .iter()
                .all(|diagnostic| diagnostic.location().is_some()),
            "{source:?}"
        );
        let _ = (
            blamed.to_string(),
            sources.resolve(reports).to_string(),
            preprocess("a", &source, &options),
        );
    }
}
