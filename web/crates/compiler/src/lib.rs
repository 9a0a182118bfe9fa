//! The compiler and the device model, for the npm package. Only that package calls these functions.
//!
//! Records cross as JSON text. A rejected effect is thrown as the JSON of [`messages`], and any other fault as
//! an `Error`.

mod compile;
mod effect;
mod program;
mod states;

use fxport_compiler::{DiagnosticFormat, Diagnostics, device};
use serde_json::Value;
use wasm_bindgen::prelude::*;

type Result<T> = std::result::Result<T, JsValue>;

/// A list of what `--message-format json` prints, each with the `rendered` text too.
fn messages(diagnostics: &Diagnostics) -> Value {
    let records = diagnostics.iter().map(|diagnostic| {
        let mut record: Value = diagnostic
            .render(DiagnosticFormat::Json)
            .parse()
            .expect("the format is JSON");
        record["rendered"] = diagnostic.to_string().into();
        record
    });
    records.collect()
}

fn rejected(diagnostics: Diagnostics) -> JsValue {
    messages(&diagnostics).to_string().into()
}

fn refused(error: device::Error) -> JsValue {
    match error {
        device::Error::Compile(diagnostics) => rejected(diagnostics),
        other => failed(other),
    }
}

fn failed(reason: impl ToString) -> JsValue {
    JsError::new(&reason.to_string()).into()
}
