//! What the device model refuses, in the words of the effect at fault.

use fxport_ir::diagnostic::Diagnostics;
use fxport_ir::state::State;

/// The result of a call into the device model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A state cannot be evaluated, or a pass's shaders do not fit together.
    #[error(transparent)]
    Compile(#[from] Diagnostics),

    /// No parameter has this name or path. The suggestion is one spelt nearly alike, or the parameter's type.
    #[error("the effect has no parameter `{name}`{}", parenthesise(.suggestion))]
    UnknownParameter {
        name: String,
        suggestion: Option<String>,
    },

    /// No technique has this name or index.
    #[error("the effect has no technique `{name}`; it has {}", list(.known))]
    UnknownTechnique { name: String, known: Vec<String> },

    /// The current technique has no pass at this index.
    #[error("technique `{technique}` has no pass {index}; it has {count}")]
    UnknownPass {
        technique: String,
        index: usize,
        count: usize,
    },

    /// A value does not fit the parameter or state that it was given to.
    #[error("`{name}` is of type `{expected}` and cannot take {found}")]
    WrongType {
        name: String,
        expected: String,
        found: String,
    },

    /// A parameter or a state does not fit the Rust type that it was read as.
    #[error("`{name}` is of type `{actual}` and cannot be read as `{wanted}`")]
    Unreadable {
        name: String,
        actual: String,
        wanted: String,
    },

    /// A state was given an index beyond its lights, stages, samplers or registers.
    #[error("state `{state:?}` has no index {index}")]
    StateIndex { state: State, index: u32 },
}

fn parenthesise(text: &Option<String>) -> String {
    text.as_ref()
        .map_or_else(String::new, |text| format!(" ({text})"))
}

fn list(names: &[String]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    if quoted.is_empty() {
        "none".into()
    } else {
        quoted.join(", ")
    }
}
