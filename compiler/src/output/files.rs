//! Names output files after techniques and passes, whose names are the user's and may hold anything.
//!
//! Invariant: a name is ASCII letters, digits, `_` and `-`, starts with neither `-` nor a dot, and always holds a
//! hyphen, so it is no path, no option and none of Windows' device names.

use rustc_hash::FxHashMap;

/// Keeps whole paths well inside Windows' limit.
const MAX_PART: usize = 48;

/// `Technique-Pass`, from the name and the position of each.
pub(super) fn stem(technique: (&str, usize), pass: (&str, usize)) -> String {
    format!("{}-{}", part("technique", technique), part("pass", pass))
}

fn part(kind: &str, (name, index): (&str, usize)) -> String {
    if !name.chars().any(|letter| letter.is_ascii_alphanumeric()) {
        return format!("{kind}{index}");
    }
    name.chars()
        .take(MAX_PART)
        .map(|letter| {
            if letter.is_ascii_alphanumeric() {
                letter
            } else {
                '_'
            }
        })
        .collect()
}

/// The stems given out so far, in lower case because many file systems ignore case.
#[derive(Default)]
pub(super) struct Stems(FxHashMap<String, u32>);

impl Stems {
    /// A stem has one hyphen, so one with a number added is unlike any other.
    pub fn unique(&mut self, stem: &str) -> String {
        match self
            .0
            .entry(stem.to_ascii_lowercase())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => stem.into(),
            count => format!("{stem}-{count}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_unique_in_any_case() {
        let mut stems = Stems::default();
        let mut name = |technique, pass| stems.unique(&stem((technique, 3), (pass, 0)));
        assert_eq!(name("../../etc", "a\\b"), "______etc-a_b");
        assert_eq!(name("CON", ""), "CON-pass0");
        assert_eq!(name("con", "影"), "con-pass0-2");
        assert_eq!(name("con", "pass0-2"), "con-pass0_2");
        assert_eq!(
            name("", &"x".repeat(300)).len(),
            "technique3-".len() + MAX_PART
        );
    }
}
