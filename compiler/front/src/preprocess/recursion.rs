//! What keeps a macro that names itself from expanding for ever.
//!
//! C, and so Cg, expands it once and leaves the inner name alone. fxc looks ahead, and does not expand it
//! at all: after `#define pow(x, y) pow(abs(x), y)`, `pow(a, b)` is still `pow(a, b)`.

use fxport_ir::diagnostic::Report;
use smallvec::SmallVec;

use super::macros::MacroId;
use super::{Preprocessor, Token};

impl Preprocessor<'_, '_> {
    /// Whether this use of a macro stays as it is.
    pub(super) fn is_blocked(&mut self, id: MacroId, name: Token) -> bool {
        if self.is_cg {
            return self.macros[id].active;
        }
        if let Some(known) = self.known_recursion(id) {
            return known;
        }
        let recursive = self.find_recursion(id, name);
        if recursive && !matches!(self.macros[id].body, [only] if only.token.text == name.text) {
            self.report(
                Report::warning(format!("the macro `{}` is not expanded", name.text))
                    .at(name.span())
                    .label(
                        self.macros[id].name,
                        "it leads to a macro that names itself, so fxc leaves it alone",
                    ),
            );
        }
        recursive
    }

    fn known_recursion(&self, id: MacroId) -> Option<bool> {
        let (generation, recursive) = self.macros[id].recursion?;
        (generation == self.macros.generation).then_some(recursive)
    }

    /// A depth-first walk over every name in the bodies, parameters included, as fxc's is. A macro counts
    /// as recursive while it is on the path, so meeting one ends the walk with the whole path marked.
    fn find_recursion(&mut self, start: MacroId, name: Token) -> bool {
        let generation = self.macros.generation;
        let mut path = SmallVec::<[_; 8]>::new();
        let mut entering = Some(start);
        loop {
            if let Some(id) = entering.take() {
                self.macros[id].recursion = Some((generation, true));
                path.push((id, self.macros[id].body.iter()));
                if !self.spend(
                    self.macros[id]
                        .body
                        .iter()
                        .map(|piece| piece.token.weight())
                        .sum(),
                    name.span(),
                ) {
                    return true;
                }
            }
            let Some((id, pieces)) = path.last_mut() else {
                return false;
            };
            let mut names = pieces.filter(|piece| piece.token.is_name());
            match names.find_map(|piece| self.macros.find(piece.token.text)) {
                Some(inner) => match self.known_recursion(inner) {
                    Some(true) => return true,
                    Some(false) => {}
                    None => entering = Some(inner),
                },
                None => {
                    self.macros[*id].recursion = Some((generation, false));
                    path.pop();
                }
            }
        }
    }
}
