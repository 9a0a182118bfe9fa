//! A program's text with its simpler forms, and the search for the least one that still fails.
//!
//! `«part¦simpler»` marks a part that may give way to a simpler one. Parts nest; the simpler one is plain text.
//! It has the part's type, so a program stays tame, and at worst names something that is gone.

/// A generated effect.
#[derive(Clone, Debug)]
pub struct Program {
    marked: String,
}

pub(super) fn replaceable(part: impl AsRef<str>, simpler: impl AsRef<str>) -> String {
    format!("«{}¦{}»", part.as_ref(), simpler.as_ref())
}

pub(super) fn optional(part: impl AsRef<str>) -> String {
    replaceable(part, "")
}

impl Program {
    pub(super) fn new(marked: String) -> Self {
        Self { marked }
    }

    /// The effect's source text.
    pub fn source(&self) -> String {
        let mut shown = true;
        let is_source = |&letter: &char| {
            shown = letter == '»' || (shown && letter != '¦');
            shown && letter.is_ascii()
        };
        self.marked.chars().filter(is_source).collect()
    }

    /// Simplifies the program for as long as `fails` holds. It must not hold for a source that does not compile.
    pub fn shrink(mut self, mut fails: impl FnMut(&str) -> bool) -> Self {
        loop {
            let before = self.marked.len();
            // A part opens before those inside it, so going forward tries large cuts first.
            let mut from = 0;
            while let Some(start) = self.marked[from..].find('«').map(|offset| from + offset) {
                let candidate = self.without(start);
                if fails(&candidate.source()) {
                    (self, from) = (candidate, start);
                } else {
                    from = start + '«'.len_utf8();
                }
            }
            if self.marked.len() == before {
                return self;
            }
        }
    }

    /// The program with the simpler form of the part that opens at `start`.
    fn without(&self, start: usize) -> Self {
        let (before, rest) = self.marked.split_at(start);
        let mut depth = 0;
        let closes = |letter| {
            depth += i32::from(letter == '«') - i32::from(letter == '¦');
            depth == 0
        };
        let (_, rest) = rest
            .split_once(closes)
            .expect("every part has a simpler form");
        let (simpler, after) = rest.split_once('»').expect("every part is closed");
        Self::new([before, simpler, after].concat())
    }
}
