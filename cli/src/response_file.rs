//! Reads the arguments in a response file, which `@FILE` stands for on fxc's command line.

use fxport_compiler::Options;
use fxport_compiler::limits::MAX_FILE_BYTES;

/// The file is found as on Windows, and may be in UTF-16, which is what Windows' build tools write.
pub(crate) fn read(name: &str) -> Result<Vec<String>, String> {
    let path = std::path::PathBuf::from(name.replace('\\', "/"));
    let bytes = Options::new().read_named(&path, &path, MAX_FILE_BYTES);
    let bytes = bytes.map_err(|error| format!("cannot read the response file {name}: {error}"))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let lines = text.trim_end_matches('\x1A').split(['\r', '\n']);
    Ok(lines
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(words)
        .collect())
}

/// Splits a line as Windows does: quotes keep spaces in a word, and a backslash is special only before a quote.
fn words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut backslashes = 0_usize;
    for letter in line.chars() {
        match letter {
            ' ' | '\t' if !is_quoted => words.extend(word.take()),
            '"' => {
                let word = word.get_or_insert_default();
                word.truncate(word.len() - backslashes.div_ceil(2));
                if backslashes % 2 == 1 {
                    word.push('"')
                } else {
                    is_quoted = !is_quoted
                }
            }
            _ => word.get_or_insert_default().push(letter),
        }
        backslashes = if letter == '\\' { backslashes + 1 } else { 0 };
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_and_backslashes_mean_what_they_do_on_windows() {
        let line = r#" /I"my effects\\"  /DNAME=\"sky\" "" \\server\a.fx"#;
        assert_eq!(
            super::words(line),
            [r"/Imy effects\", r#"/DNAME="sky""#, "", r"\\server\a.fx"]
        );
    }
}
