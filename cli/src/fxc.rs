//! Reads fxc's spellings of flags, so that a build script changes little: `/T fx_2_0 /Fo out.fxb`.
//!
//! Invariant: a path stays a path. `/Data/water.fx` is no macro, and neither is the value of another flag.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::Path;

use clap::Command;
use clap::error::ErrorKind;

use crate::response_file;

/// Flags with a value, joined or not, and their own names.
const WITH_VALUE: [(&str, Use); 13] = [
    ("T", Use::As("--profile")),
    ("E", Use::As("--entry")),
    ("D", Use::As("--define")),
    ("I", Use::As("--include")),
    ("Fo", Use::As("--output-file")),
    ("Fc", Use::As("--listing")),
    ("P", Use::As("--output-file")),
    ("Vn", Use::As("--header-name")),
    (
        "Fe",
        Use::Refused("send standard error to the file with `2>`"),
    ),
    ("Fd", NOT_WRITTEN),
    ("Fh", Use::As("--header")),
    ("Fl", NOT_WRITTEN),
    ("Fx", NOT_WRITTEN),
];
/// Flags that are whole words, with spaces between those that fare alike.
const SWITCHES: [(&str, Use); 9] = [
    ("Zpr", Use::As("--row-major")),
    ("WX", Use::As("--deny-warnings")),
    ("? help", Use::As("--help")),
    // These ask for what fxport does anyway, or only for more checks and more talk.
    ("nologo Zpc Gec LD Ges Vd Vi", Use::Ignored),
    // These steer an optimiser. Ours has one setting, and no flag changes a result.
    ("Od Op O0 O1 O2 O3 Gdp Gfa Gfp Gis Gpp", Use::Ignored),
    // These concern the form of bytecode and its listings.
    (
        "Zi Zsb Zss Cc Lx Ni No Qstrip_debug Qstrip_priv Qstrip_reflect Qstrip_rootsignature",
        Use::Ignored,
    ),
    // These concern only a later Direct3D.
    (
        "Gch all_resources_bound enable_unbounded_descriptor_tables res_may_alias",
        Use::Ignored,
    ),
    (
        "dumpbin",
        Use::Refused("`fxport disassemble FILE` lists a compiled effect"),
    ),
    (
        "compress decompress getprivate setprivate extractrootsignature setrootsignature verifyrootsignature \
        force_rootsig_ver shtemplate matchUAVs mergeUAVs",
        NOT_WRITTEN,
    ),
];
const NOT_WRITTEN: Use =
    Use::Refused("fxport writes only Direct3D 9's bytecode, its listing and its header");
/// Ends a response file that names itself.
const MAX_RESPONSE_FILES: usize = 1000;

/// What becomes of one of fxc's flags.
#[derive(Clone, Copy)]
enum Use {
    As(&'static str),
    Ignored,
    /// With the reason, or the way to do without it.
    Refused(&'static str),
}

struct Flag<'a> {
    /// As fxc's manual spells it.
    name: &'static str,
    usage: Use,
    /// Absent for a switch, and empty if the value is the next argument.
    value: Option<&'a str>,
}

/// Rewrites a command line, program name first. One with fxc's flags and no verb is a `convert`.
pub(crate) fn translate(
    arguments: Vec<OsString>,
    command: &mut Command,
) -> Result<Vec<OsString>, clap::Error> {
    let is_fxc = |text: &str| text.starts_with('@') || recognize(text).is_some();
    if !arguments
        .iter()
        .skip(1)
        .any(|argument| argument.to_str().is_some_and(is_fxc))
    {
        return Ok(arguments);
    }
    command.build();
    let mut rest = VecDeque::from(arguments);
    let mut rewritten = Vec::from_iter(rest.pop_front());
    let (mut found, mut response_files) = (Vec::new(), 0);
    while let Some(argument) = rest.pop_front() {
        let text = argument.to_str().unwrap_or_default();
        if let Some(file) = text.strip_prefix('@').filter(|_| !Path::new(text).exists()) {
            response_files += 1;
            let words = match response_files {
                ..=MAX_RESPONSE_FILES => response_file::read(file),
                _ => Err(format!("the response file {file} leads back to itself")),
            };
            let words = words.map_err(|message| command.error(ErrorKind::Io, message))?;
            words
                .into_iter()
                .rev()
                .for_each(|word| rest.push_front(word.into()));
            continue;
        }
        let Some(flag) = recognize(text) else {
            let verb = rewritten
                .get(1)
                .and_then(|verb| command.find_subcommand(verb));
            let verb = verb
                .or(command.find_subcommand("convert"))
                .expect("there is a `convert` verb");
            let untouched = if text == "--" {
                usize::MAX
            } else {
                takes_value(verb, text).into()
            };
            rewritten.extend(
                [argument]
                    .into_iter()
                    .chain(rest.drain(..untouched.min(rest.len()))),
            );
            continue;
        };
        found.push(flag.name);
        let next = if flag.value == Some("") {
            rest.pop_front()
        } else {
            None
        };
        match (flag.usage, flag.value) {
            (Use::As(name), None | Some("")) => {
                rewritten.extend([name.into()].into_iter().chain(next))
            }
            (Use::As(name), Some(value)) => rewritten.push(format!("{name}={value}").into()),
            (Use::Ignored, _) => {}
            (Use::Refused(reason), _) => {
                let message = format!("fxc's `/{}` has no counterpart: {reason}", flag.name);
                return Err(command.error(ErrorKind::UnknownArgument, message));
            }
        }
    }
    for [one, other] in [["Zpr", "Zpc"], ["P", "Fo"], ["P", "Fc"], ["P", "Fh"]] {
        if found.contains(&one) && found.contains(&other) {
            let message = format!("`/{one}` and `/{other}` cannot be used together");
            return Err(command.error(ErrorKind::ArgumentConflict, message));
        }
    }
    if !found.is_empty()
        && rewritten
            .get(1)
            .is_none_or(|verb| command.find_subcommand(verb).is_none())
    {
        // Such a command line comes from a script for Windows.
        rewritten[1..].iter_mut().for_each(respell_path);
        rewritten.insert(
            1,
            if found.contains(&"P") {
                "preprocess"
            } else {
                "convert"
            }
            .into(),
        );
        if found.contains(&"Fo") || found.contains(&"Fc") {
            rewritten.insert(2, "--as-fxc".into());
        }
    }
    Ok(rewritten)
}

fn respell_path(argument: &mut OsString) {
    if let Some(text) = argument.to_str().filter(|text| !text.contains('"')) {
        *argument = text.replace('\\', "/").into();
    }
}

fn recognize(argument: &str) -> Option<Flag<'_>> {
    let flag = argument.strip_prefix(['/', '-'])?;
    // fxc ignores letter case. After `-` we cannot, since `-t` and `-o` are flags of our own.
    let is = |text: &str, name: &str| {
        text == name || argument.starts_with('/') && text.eq_ignore_ascii_case(name)
    };
    let after = |name: &str| {
        flag.split_at_checked(name.len())
            .filter(|(head, _)| is(head, name))
            .map(|split| split.1)
    };
    let switch = SWITCHES.iter().find_map(|&(names, usage)| {
        Some(Flag {
            name: names.split(' ').find(|name| is(flag, name))?,
            usage,
            value: None,
        })
    });
    let spelling = switch.or_else(|| {
        let (name, usage, joined) = WITH_VALUE
            .iter()
            .find_map(|&(name, usage)| Some((name, usage, after(name)?)))?;
        let value = joined.strip_prefix([':', '=']).unwrap_or(joined);
        let word = value.split('=').next().unwrap_or_default();
        let is_path = match name {
            // In lower case, `/images/a.fx` is far likelier a path than a flag.
            "I" | "Fo" | "Fc" | "Fh" => !flag.starts_with(['I', 'F']) && word.contains('/'),
            "T" | "E" | "D" | "Vn" => word.contains(['/', '.']),
            // The others take a file, but `/Projects/a.fx` is a path all the same.
            _ => word.contains('/') && !joined.starts_with([':', '.', '/']),
        };
        (argument.starts_with('-') || !is_path).then_some(Flag {
            name,
            usage,
            value: Some(value),
        })
    })?;
    let top_folder = &argument[..1 + flag.find('/').unwrap_or(flag.len())];
    (argument.starts_with('-') || !Path::new(top_folder).exists()).then_some(spelling)
}

/// Whether the next argument is this one's value.
fn takes_value(verb: &Command, argument: &str) -> bool {
    let Some(name) = argument.strip_prefix('-') else {
        return false;
    };
    verb.get_arguments()
        .filter(|flag| flag.get_action().takes_values())
        .any(|flag| match name.strip_prefix('-') {
            Some(long) => flag.get_long() == Some(long),
            None => flag
                .get_short()
                .is_some_and(|short| name.chars().eq([short])),
        })
}
