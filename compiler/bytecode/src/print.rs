//! Writes programs as assembly text, which the assembler reads back as the same instructions.

use std::fmt::{self, Display, Formatter, Write};

use crate::opcodes::{Opcode, Operands};
use crate::preshader::{Bank, Cell, Operand, Preshader};
use crate::program::{
    COMPARISONS, DIMENSIONS, Destination, Detail, Instruction, Modifier, NAMED, PREFIXES, Program,
    Register, RegisterKind, Relative, SHIFTS, SUFFIXES, Source, XYZW, spelling,
};
use crate::table::Constant;

/// Blocks deeper than this are not indented further, so a listing stays in proportion to its binary.
const MAX_INDENT: usize = 16;

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write_table(out, &self.constants)?;
        if let Some(preshader) = &self.preshader {
            write!(out, "// Preshader:\n{preshader}")?;
        }
        writeln!(out, "{}", self.profile)?;
        let mut depth = 0usize;
        for instruction in &self.instructions {
            let opcode = instruction.info.opcode;
            let closes = matches!(
                opcode,
                Opcode::Else | Opcode::EndIf | Opcode::EndRep | Opcode::EndLoop
            );
            depth = depth.saturating_sub(closes.into());
            writeln!(out, "{:1$}{instruction}", "", depth.min(MAX_INDENT) * 2)?;
            depth += usize::from(matches!(
                opcode,
                Opcode::If | Opcode::Else | Opcode::Rep | Opcode::Loop
            ));
        }
        Ok(())
    }
}

fn write_table(out: &mut Formatter, constants: &[Constant]) -> fmt::Result {
    let mut constants: Vec<_> = constants.iter().collect();
    constants.sort_by_key(|constant| constant.first);
    for Constant {
        name,
        first,
        count,
        ty,
        ..
    } in constants
    {
        let last = first.kind.at(first.index + count.saturating_sub(1));
        let registers = if last == *first {
            first.to_string()
        } else {
            format!("{first}-{last}")
        };
        writeln!(out, "// {registers:<10} {}", ty.named(name))?;
    }
    Ok(())
}

/// As comments, since there is no assembly language for it.
impl Display for Preshader {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write_table(out, &self.constants)?;
        for step in &self.steps {
            write!(out, "//   {}", step.name)?;
            for (index, operand) in [&step.output].into_iter().chain(&step.inputs).enumerate() {
                out.write_str(if index == 0 { " " } else { ", " })?;
                self.write_operand(out, operand)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Preshader {
    fn write_operand(&self, out: &mut Formatter, operand: &Operand) -> fmt::Result {
        let Cell { bank, register, .. } = operand.cell;
        if bank == Bank::Literal && operand.indices.is_empty() {
            let literal = |&lane: &u8| {
                self.literals
                    .get(register as usize * 4 + usize::from(lane))
                    .copied()
            };
            return write!(
                out,
                "({})",
                numbers(
                    operand
                        .lanes()
                        .iter()
                        .map(|lane| literal(lane).unwrap_or(0.0))
                )
            );
        }
        let name = |cell: Cell| match (cell.bank, cell.name()) {
            (Bank::Output(_), Some(name)) => format!("o{name}"),
            (_, Some(name)) => name.to_string(),
            (_, None) => format!("literal{}", cell.register),
        };
        out.write_str(&name(operand.cell))?;
        for &cell in operand.indices.iter().rev() {
            write!(out, "[{}", name(cell))?;
        }
        for cell in &operand.indices {
            write!(out, ".{}]", letters(&[cell.lane]))?;
        }
        if operand.width < 4 {
            write!(out, ".{}", letters(&operand.lanes()))
        } else {
            Ok(())
        }
    }
}

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.coissued {
            out.write_str("+ ")?;
        }
        if let Some(predicate) = &self.predicate {
            write!(out, "({predicate}) ")?;
        }
        out.write_str(self.info.name)?;
        match &self.detail {
            Detail::Comparison(comparison) => {
                write_suffix(out, spelling(&COMPARISONS, comparison))?
            }
            Detail::Dimension(dimension) => write_suffix(out, spelling(&DIMENSIONS, dimension))?,
            Detail::Semantic(semantic) if semantic.index == 0 => {
                write!(out, "_{}", semantic.usage.name().to_lowercase())?
            }
            Detail::Semantic(semantic) => write!(out, "_{}", semantic.to_string().to_lowercase())?,
            Detail::None | Detail::Values(_) => {}
        }
        if let Some(destination) = &self.destination {
            write!(out, "{destination}")?;
        }
        for (index, source) in self.sources.iter().enumerate() {
            write!(
                out,
                "{} {source}",
                if index > 0 || self.destination.is_some() {
                    ","
                } else {
                    ""
                }
            )?;
        }
        match (&self.detail, self.info.operands) {
            (Detail::Values(values), Operands::Defines(RegisterKind::Bool)) => {
                write!(out, ", {}", values[0] != 0.0)
            }
            (Detail::Values(values), _) => write!(out, ", {}", numbers(values.iter().copied())),
            _ => Ok(()),
        }
    }
}

/// With the modifiers that go on the instruction's name.
impl Display for Destination {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write_suffix(out, spelling(&SHIFTS, &self.shift))?;
        for (is_set, name) in [
            (self.saturate, "sat"),
            (self.partial_precision, "pp"),
            (self.centroid, "centroid"),
        ] {
            write_suffix(out, is_set.then_some(name))?;
        }
        write!(out, " {}", self.register)?;
        write_relative(out, self.relative)?;
        if self.mask == 0xF {
            Ok(())
        } else {
            write!(out, ".{}", letters(&self.lanes()))
        }
    }
}

impl Display for Source {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self.modifier {
            Modifier::Complement => "1-",
            Modifier::Not => "!",
            _ if self.negate => "-",
            _ => "",
        })?;
        write!(out, "{}", self.register)?;
        write_suffix(out, spelling(&SUFFIXES, &self.modifier))?;
        write_relative(out, self.relative)?;
        match self.swizzle {
            XYZW => Ok(()),
            [first, ..] if self.swizzle == [first; 4] => write!(out, ".{}", letters(&[first])),
            _ => write!(out, ".{}", letters(&self.swizzle)),
        }
    }
}

impl Display for Register {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match (spelling(&NAMED, self), spelling(&PREFIXES, &self.kind)) {
            (Some(name), _) => out.write_str(name),
            (None, Some(prefix)) => write!(out, "{prefix}{}", self.index),
            (None, None) => write!(out, "{}+{}", self.kind.at(0), self.index),
        }
    }
}

fn write_suffix(out: &mut Formatter, suffix: Option<&str>) -> fmt::Result {
    suffix.map_or(Ok(()), |suffix| write!(out, "_{suffix}"))
}

fn write_relative(out: &mut Formatter, relative: Option<Relative>) -> fmt::Result {
    match relative {
        Some(Relative { register, .. }) if register.kind == RegisterKind::Counter => {
            write!(out, "[{register}]")
        }
        Some(Relative { register, lane }) => write!(out, "[{register}.{}]", letters(&[lane])),
        None => Ok(()),
    }
}

fn letters(lanes: &[u8]) -> impl Display {
    fmt::from_fn(move |out| {
        lanes
            .iter()
            .try_for_each(|&lane| out.write_char(['x', 'y', 'z', 'w'][usize::from(lane)]))
    })
}

/// With commas between them, each in the fewest digits that give the same `float` again.
pub fn numbers(values: impl Iterator<Item = f64>) -> String {
    let text = |value: f64| match value as f32 {
        single if single.is_infinite() => format!("{}1.#INF", if single < 0.0 { "-" } else { "" }),
        _ if value.fract() == 0.0 && value.abs() <= u32::MAX.into() => value.to_string(),
        single => format!("{single:?}"),
    };
    values.map(text).collect::<Vec<_>>().join(", ")
}
