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
const WITHOUT_EFFECT: [&str; 18] = [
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
    "Qstrip_reflect",
    "Qstrip_priv",
];
const SWITCHES: [(&str, &str); 4] =
    [("Zpr", "--row-major"), ("WX", "--deny-warnings"), ("?", "--help"), ("help", "--help")];
/// A value may be joined to these.
const UNSUPPORTED_WITH_VALUE: [&str; 7] = ["Fc", "Fd", "Fe", "Fh", "Fl", "Fx", "Vn"];
const UNSUPPORTED: [&str; 9] = ["P", "Ges", "Gis", "Gch", "Cc", "Ni", "No", "Lx", "dumpbin"];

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
    if !arguments.iter().skip(1).any(|argument| argument.to_str().and_then(recognize).is_some()) {
        return Ok(arguments);
    }
    command.build();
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
                let message = format!(
                    "fxc's `{text}` has no counterpart; fxport takes /T /E /D /I /Fo /Zpr /WX /nologo"
                );
                return Err(command.error(ErrorKind::UnknownArgument, message));
            }
        }
    }
    if found && is_verbless {
        // Such a command line comes from a script for Windows.
        rewritten[1..].iter_mut().for_each(respell_path);
        rewritten.insert(1, "convert".into());
    }
    Ok(rewritten)
}

fn respell_path(argument: &mut OsString) {
    if let Some(text) = argument.to_str().filter(|text| !text.contains('"')) {
        *argument = text.replace('\\', "/").into();
    }
}

fn recognize(argument: &str) -> Option<Spelling<'_>> {
    let flag = argument.strip_prefix(['/', '-'])?;
    // fxc ignores letter case. After `-` we cannot, since `-t` and `-o` are flags of our own.
    let is =
        |text: &str, name: &str| text == name || argument.starts_with('/') && text.eq_ignore_ascii_case(name);
    let after = |name: &str| {
        flag.split_at_checked(name.len()).filter(|(head, _)| is(head, name)).map(|split| split.1)
    };
    let switch = SWITCHES.iter().find(|(name, _)| is(flag, name));
    let spelling = match switch {
        Some(&(_, name)) => Spelling::Switch(Some(name)),
        _ if WITHOUT_EFFECT.iter().any(|name| is(flag, name)) => Spelling::Switch(None),
        _ if UNSUPPORTED.iter().any(|name| is(flag, name)) => Spelling::Unsupported,
        _ if UNSUPPORTED_WITH_VALUE
            .iter()
            .any(|name| after(name).is_some_and(|value| !value.contains('/'))) =>
        {
            Spelling::Unsupported
        }
        _ => {
            let (name, value) =
                WITH_VALUE.iter().find_map(|&(letters, name)| Some((name, after(letters)?)))?;
            let value = value.strip_prefix([':', '=']).unwrap_or(value);
            let word = value.split('=').next().unwrap_or_default();
            let is_path = argument.starts_with('/') && word.contains(['/', '.']);
            // In lower case, `/images/a.fx` is far likelier a path than a flag.
            (!is_path || matches!(name, "--include" | "--output-file") && flag.starts_with(['I', 'F']))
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
