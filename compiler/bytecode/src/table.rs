//! Reads and writes a constant table: the names and types of what a shader's registers hold.

use fxport_ir::limits::MAX_TABLE_CONSTANTS;
use fxport_ir::{self as ir, Value};

use crate::declared;
use crate::declared::{CLASS_STRUCT, Class, Declared, Form};
use crate::fault::{Place, Result};
use crate::program::{Register, RegisterKind};
use crate::reader::Reader;
use crate::writer::{Writer, halves, terminated};

#[derive(Clone, Debug)]
pub struct Constant {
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

/// The register sets, by their numbers.
const SETS: [RegisterKind; 4] = [
    RegisterKind::Bool,
    RegisterKind::Integer,
    RegisterKind::Float,
    RegisterKind::Sampler,
];

pub fn read(mut table: Reader) -> Result<Vec<Constant>> {
    let _size_creator_and_version = table.bytes(12)?;
    let place = table.place();
    let count = table.word()?;
    if count as usize > MAX_TABLE_CONSTANTS {
        return Err(place.fault(format!(
            "a constant table is limited to {MAX_TABLE_CONSTANTS} entries"
        )));
    }
    table.follow()?.list(count, constant)
}

fn constant(entry: &mut Reader) -> Result<Constant> {
    let place = entry.place();
    let name = entry.follow()?.text()?;
    let set = entry.half()?;
    let kind = *SETS
        .get(set as usize)
        .ok_or_else(|| place.fault(format!("there is no register set {set}")))?;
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
    let (class, ty, rows, columns) = (
        record.half()?,
        record.half()?,
        record.half()?,
        record.half()?,
    );
    let (elements, members) = (record.half()?, record.half()?);
    let form = if class == CLASS_STRUCT {
        let member = |entry: &mut Reader| {
            Ok((
                entry.follow()?.text()?,
                read_type(entry.follow()?, depth + 1)?,
            ))
        };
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
fn read_default(
    numbers: &mut Reader,
    ty: &Declared,
    kind: RegisterKind,
    into: &mut Value,
) -> Result<()> {
    for _ in 0..ty.length() {
        match ty.form {
            Form::Object(_) => into.push(0.0),
            Form::Struct(ref members) => {
                for (_, member) in members {
                    ir::with_stack(|| read_default(numbers, member, kind, into))?;
                }
            }
            Form::Numeric {
                class,
                rows,
                columns,
                ..
            } => {
                let (stored, lanes) = kind.layout();
                let length = (ty.stride(kind) * lanes * 4) as usize;
                let (words, _) = numbers.bytes(length.min(numbers.rest().len()))?.as_chunks();
                for (row, column) in
                    (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)))
                {
                    let position = match (kind, class) {
                        (RegisterKind::Float, Class::ColumnMajor) => column * 4 + row,
                        (RegisterKind::Float, _) => row * 4 + column,
                        (_, Class::ColumnMajor) => (column * rows + row) * lanes,
                        _ => (row * columns + column) * lanes,
                    };
                    let word = words
                        .get(position as usize)
                        .map_or(0, |&bytes| u32::from_le_bytes(bytes));
                    into.push(declared::number(stored, word));
                }
            }
        }
    }
    Ok(())
}

/// `version` is the first token of the table's shader, and `target` names its profile.
pub(crate) fn write(constants: &[Constant], version: u32, target: &str) -> Vec<u8> {
    const HEADER_BYTES: u32 = 28;
    const ENTRY_WORDS: usize = 5;
    // D3DX finds a name by binary search.
    let mut constants: Vec<_> = constants.iter().collect();
    constants.sort_by_key(|constant| &constant.name);
    let mut out = Writer(vec![
        0;
        HEADER_BYTES as usize
            + constants.len() * ENTRY_WORDS * 4
    ]);
    let mut entries = Vec::new();
    for constant in &constants {
        let Register { kind, index } = constant.first;
        let set = SETS.iter().position(|&set| set == kind).unwrap_or(0) as u32;
        let (name, ty) = (
            out.padded(&terminated(&constant.name)),
            write_type(&mut out, &constant.ty),
        );
        // D3DX reads a default for each register of numbers, and refuses the effect if there is none.
        let default = if kind == RegisterKind::Sampler {
            0
        } else {
            out.words(stored_default(constant))
        };
        entries.extend([name, halves(set, index), constant.count, ty, default]);
    }
    let [target, creator] = [target, "fxport"].map(|text| out.padded(&terminated(text)));
    let header = [
        HEADER_BYTES,
        creator,
        version,
        constants.len() as u32,
        HEADER_BYTES,
        0,
        target,
    ];
    for (offset, word) in (0..).step_by(4).zip(header.into_iter().chain(entries)) {
        out.patch(offset, word);
    }
    out.0
}

fn write_type(out: &mut Writer, declared: &Declared) -> u32 {
    let (class, ty) = declared.form.numbers();
    let (shape, members, list) = match declared.form {
        Form::Numeric { rows, columns, .. } => (halves(rows, columns), 0, 0),
        Form::Object(_) => (halves(1, 1), 0, 0),
        Form::Struct(ref members) => {
            let entry = |(name, member): &(String, Declared)| {
                [
                    out.padded(&terminated(name)),
                    ir::with_stack(|| write_type(out, member)),
                ]
            };
            let entries: Vec<_> = members.iter().flat_map(entry).collect();
            (
                halves(1, declared.components() / declared.length()),
                members.len() as u32,
                out.words(entries),
            )
        }
    };
    out.words([
        halves(class, ty),
        shape,
        halves(declared.length(), members),
        list,
    ])
}

/// A default as registers would hold it.
fn stored_default(
    Constant {
        first, ty, default, ..
    }: &Constant,
) -> Vec<u32> {
    let (scalar, lanes) = first.kind.layout();
    let numbers = default
        .iter()
        .flatten()
        .map(|&number| declared::word(scalar, number));
    let mut words = vec![0; (ty.registers(first.kind) * lanes) as usize];
    if first.kind != RegisterKind::Float {
        words
            .iter_mut()
            .step_by(lanes as usize)
            .zip(numbers)
            .for_each(|(word, number)| *word = number);
        // A loop's count is followed by its start and its step.
        words
            .iter_mut()
            .skip(2)
            .step_by(4)
            .filter(|_| lanes == 4)
            .for_each(|step| *step = 1);
    } else if default.is_some() {
        for ((register, lane), number) in ty.float_cells().into_iter().zip(numbers) {
            words[register as usize * 4 + usize::from(lane)] = number;
        }
    }
    words
}
