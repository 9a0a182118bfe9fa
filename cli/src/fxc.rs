//! Reads fxc's spellings of flags, so that a build script changes little: `/T ps_2_0 /E main /Fo out.wgsl`.
//!
//! Invariant: a path stays a path. `/Data/water.fx` is no macro, and neither is the value of another flag.

use std::ffi::OsString;
use std::path::Path;

use clap::Command;
use clap::error::ErrorKind;

/// Flags with a value, joined or not, and their own names.
const WITH_VALUE: [(&str, &str); 5] =
    [("T", "--profile"), ("E", "--entry"), ("D", "--define"), ("I", "--include"), ("Fo", "--output-file")];
/// These ask for what fxport does anyway, or steer an optimiser, which here is the driver's.
const WITHOUT_EFFECT: [&str; 16] = [
    "nologo",
    "Zpc",
    "Gec",
    "Gfa",
    "Gfp",
    "Gpp",
    "LD",
    "Od",
    "Op",
    "O0",
    "O1",
    "O2",
    "O3",
    "Vd",
    "Zi",
    "Qstrip_debug",
];
const UNSUPPORTED: [&str; 9] = ["Fc", "Fd", "Fe", "Fh", "Fx", "Ges", "P", "Vn", "WX"];

enum Spelling<'a> {
    /// The flag's own name, and the value if that is joined to it.
    WithValue(&'static str, &'a str),
    Switch(Option<&'static str>),
    Unsupported,
}

/// Rewrites a command line, program name first. One with fxc's flags and no verb is a `convert`.
pub(crate) fn translate(
    arguments: Vec<OsString>,
    command: &mut Command,
) -> Result<Vec<OsString>, clap::Error> {
    let verb = arguments.get(1).and_then(|verb| command.find_subcommand(verb));
    let is_verbless = verb.is_none();
    let verb = verb.or(command.find_subcommand("convert")).expect("there is a `convert` verb");
    let (mut rewritten, mut found, mut rest) = (Vec::new(), false, arguments.into_iter());
    rewritten.extend(rest.next());
    while let Some(argument) = rest.next() {
        let text = argument.to_str().unwrap_or_default();
        let Some(spelling) = recognize(text) else {
            let untouched = if text == "--" { usize::MAX } else { takes_value(verb, text).into() };
            rewritten.extend([argument].into_iter().chain(rest.by_ref().take(untouched)));
            continue;
        };
        found = true;
        match spelling {
            Spelling::WithValue(name, "") => rewritten.extend([name.into()].into_iter().chain(rest.next())),
            Spelling::WithValue(name, value) => rewritten.push(format!("{name}={value}").into()),
            Spelling::Switch(name) => rewritten.extend(name.map(OsString::from)),
            Spelling::Unsupported => {
                let message =
                    format!("fxc's `{text}` has no counterpart; fxport takes /T /E /D /I /Fo /Zpr /nologo");
                return Err(command.error(ErrorKind::UnknownArgument, message));
            }
        }
    }
    if found && is_verbless {
        rewritten.insert(1, "convert".into());
    }
    Ok(rewritten)
}

fn recognize(argument: &str) -> Option<Spelling<'_>> {
    let flag = argument.strip_prefix(['/', '-'])?;
    let spelling = match flag {
        "Zpr" => Spelling::Switch(Some("--row-major")),
        _ if WITHOUT_EFFECT.contains(&flag) => Spelling::Switch(None),
        _ if UNSUPPORTED.contains(&flag) => Spelling::Unsupported,
        _ => {
            let (name, value) =
                WITH_VALUE.iter().find_map(|&(letters, name)| Some((name, flag.strip_prefix(letters)?)))?;
            let value = value.strip_prefix([':', '=']).unwrap_or(value);
            let word = value.split('=').next().unwrap_or_default();
            let is_path = argument.starts_with('/') && word.contains(['/', '.']);
            (!is_path || matches!(name, "--include" | "--output-file"))
                .then_some(Spelling::WithValue(name, value))?
        }
    };
    let top_folder = &argument[..1 + flag.find('/').unwrap_or(flag.len())];
    (argument.starts_with('-') || !Path::new(top_folder).exists()).then_some(spelling)
}

/// Whether the next argument is this one's value.
fn takes_value(verb: &Command, argument: &str) -> bool {
    let Some(name) = argument.strip_prefix('-') else { return false };
    verb.get_arguments().filter(|flag| flag.get_action().takes_values()).any(|flag| {
        match name.strip_prefix('-') {
            Some(long) => flag.get_long() == Some(long),
            None => flag.get_short().is_some_and(|short| name.chars().eq([short])),
        }
    })
}
