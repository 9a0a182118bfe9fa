//! The front ends, which read HLSL and Cg source, compiled effects and shader assembly into the same IR.

mod bytecode;
mod check;
mod compile;
mod dialect;
mod options;
mod preprocess;
mod syntax;

pub use compile::{
    compile, compile_file, disassemble, disassemble_file, preprocess, preprocess_file,
};
pub use options::Options;
pub use preprocess::Preprocessed;

/// What a member or an object costs against the limit on data, since each has a record with a name.
const RECORD_COMPONENTS: usize = 32;
