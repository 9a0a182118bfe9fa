//! Reads a constant table: the names and types of what a shader's registers hold.

use fxport_ir::limits::MAX_TABLE_CONSTANTS;
use fxport_ir::{self as ir, Scalar, Value};

use super::declared;
use super::declared::{CLASS_STRUCT, Class, Declared, Form};
use super::fault::{Place, Result};
use super::program::{Register, RegisterKind};
use super::reader::Reader;

#[derive(Clone, Debug)]
pub(super) struct Constant {
    pub name: String,
    pub first: Register,
    /// Fewer than its type takes if the shader never reads the last ones.
    pub count: u32,
    pub ty: Declared,
    /// Every component in order, matrices row by row.
    pub default: Option<Value>,
    pub place: Place,
}

impl Constant {
    /// Which of this constant's registers `register` is.
    pub fn offset_of(&self, register: Register) -> Option<u32> {
        let offset = register.index.checked_sub(self.first.index)?;
        (register.kind == self.first.kind && offset < self.count).then_some(offset)
    }
}

pub(super) fn read(mut table: Reader) -> Result<Vec<Constant>> {
    let _size_creator_and_version = table.bytes(12)?;
    let place = table.place();
    let count = table.word()?;
    if count as usize > MAX_TABLE_CONSTANTS {
        return Err(place.fault(format!("a constant table is limited to {MAX_TABLE_CONSTANTS} entries")));
    }
    table.follow()?.list(count, constant)
}

fn constant(entry: &mut Reader) -> Result<Constant> {
    let place = entry.place();
    let name = entry.follow()?.text()?;
    let kind = match entry.half()? {
        0 => RegisterKind::Bool,
        1 => RegisterKind::Integer,
        2 => RegisterKind::Float,
        3 => RegisterKind::Sampler,
        set => return Err(place.fault(format!("there is no register set {set}"))),
    };
    let (index, count, _reserved) = (entry.half()?, entry.half()?, entry.half()?);
    let ty = read_type(entry.follow()?, 0)?;
    // A bare shader's parameters are made from these types, whether or not numbers follow.
    entry.spend(ty.components() as usize)?;
    let mut default = None;
    if let Some(mut numbers) = entry.follow_optional()? {
        // Some compilers store only the registers that are in use, so what follows those may be missing.
        let mut value = Value::new();
        read_default(&mut numbers, &ty, kind, &mut value)?;
        default = Some(value);
    }
    Ok(Constant {
        name,
        first: Register { kind, index },
        count: count.min(ty.registers(kind)),
        ty,
        default,
        place,
    })
}

fn read_type(mut record: Reader, depth: usize) -> Result<Declared> {
    let place = record.place();
    declared::check_depth(depth, place)?;
    let (class, ty, rows, columns) = (record.half()?, record.half()?, record.half()?, record.half()?);
    let (elements, members) = (record.half()?, record.half()?);
    let form = if class == CLASS_STRUCT {
        let member =
            |entry: &mut Reader| Ok((entry.follow()?.text()?, read_type(entry.follow()?, depth + 1)?));
        Form::Struct(ir::with_stack(|| record.follow()?.list(members, member))?)
    } else {
        Form::leaf(class, ty, rows, columns, place)?
    };
    if matches!(form, Form::Numeric { .. }) && rows.max(columns) > 4 {
        return Err(place.fault(format!("a constant cannot be {rows} by {columns}")));
    }
    Declared::new(form, (elements > 1).then_some(elements), place)
}

/// Defaults are stored as the registers would hold them.
fn read_default(numbers: &mut Reader, ty: &Declared, kind: RegisterKind, into: &mut Value) -> Result<()> {
    for _ in 0..ty.length() {
        match ty.form {
            Form::Object(_) => into.push(0.0),
            Form::Struct(ref members) => {
                for (_, member) in members {
                    ir::with_stack(|| read_default(numbers, member, kind, into))?;
                }
            }
            Form::Numeric { class, rows, columns, .. } => {
                let (stored, lanes) = match kind {
                    RegisterKind::Float => (Scalar::Float, 4),
                    RegisterKind::Integer => (Scalar::Int, 4),
                    _ => (Scalar::Bool, 1),
                };
                let length = (ty.stride(kind) * lanes * 4) as usize;
                let (words, _) = numbers.bytes(length.min(numbers.rest().len()))?.as_chunks();
                for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                    let position = match (kind, class) {
                        (RegisterKind::Float, Class::ColumnMajor) => column * 4 + row,
                        (RegisterKind::Float, _) => row * 4 + column,
                        (_, Class::ColumnMajor) => (column * rows + row) * lanes,
                        _ => (row * columns + column) * lanes,
                    };
                    let word = words.get(position as usize).map_or(0, |&bytes| u32::from_le_bytes(bytes));
                    into.push(declared::number(stored, word));
                }
            }
        }
    }
    Ok(())
}
