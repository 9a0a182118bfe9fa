//! Turns a [`Program`] into the tokens of shader models 1 to 3.

use fxport_ir::effect::{Profile, Stage};

use crate::decode::{COMMENT, END};
use crate::fault::{Place, Result};
use crate::opcodes::{self, Opcode, Operands};
use crate::program::{
    COMPARISONS, DIMENSIONS, Destination, Detail, Instruction, MODIFIERS, Modifier, Program,
    Register, RegisterKind, Relative, Source, USAGES,
};
use crate::writer::{Writer, halves};
use crate::{declared, preshader, table};

/// Marks a token as an operand.
const OPERAND: u32 = 1 << 31;
/// A comment's length has 15 bits.
const MAX_COMMENT_WORDS: u32 = 0x7FFF;

/// Fails if the constant table or the preshader is too long for the format.
pub fn shader(program: &Program) -> Result<Vec<u8>> {
    let Program { profile, place, .. } = *program;
    let kind = if profile.stage == Stage::Vertex {
        0xFFFE
    } else {
        0xFFFF
    };
    // Direct3D 9 dropped the versions 1.0, which are subsets of 1.1.
    let minor = if profile.major == 1 {
        profile.minor.max(1)
    } else {
        profile.minor
    };
    let version = halves(u32::from(profile.major) << 8 | u32::from(minor), kind);
    let mut out = Writer::default();
    out.word(version);
    if program.has_table {
        comment(
            &mut out,
            b"CTAB",
            &table::write(&program.constants, version, &profile.to_string()),
            place,
        )?;
    }
    if let Some(preshader) = &program.preshader {
        comment(
            &mut out,
            b"PRES",
            &preshader::write_for_shader(preshader, place)?,
            place,
        )?;
    }
    for instruction in &program.instructions {
        Encoder {
            out: &mut out,
            profile,
        }
        .instruction(instruction);
    }
    out.word(END);
    Ok(out.0)
}

pub(crate) fn comment(out: &mut Writer, tag: &[u8; 4], content: &[u8], place: Place) -> Result<()> {
    let words = content.len().div_ceil(4) + 1;
    if words > MAX_COMMENT_WORDS as usize {
        let part = if tag == b"CTAB" {
            "constant table"
        } else {
            "preshader"
        };
        return Err(place.fault(format!(
            "the {part} takes {words} words, and is limited to {MAX_COMMENT_WORDS}"
        )));
    }
    out.word(halves(COMMENT, words as u32));
    out.padded(tag);
    out.padded(content);
    Ok(())
}

fn position<T>(table: &[T], test: impl FnMut(&T) -> bool) -> u32 {
    table
        .iter()
        .position(test)
        .expect("a program holds only what the tables name") as u32
}

struct Encoder<'a> {
    out: &'a mut Writer,
    profile: Profile,
}

impl Encoder<'_> {
    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction {
            info,
            ref detail,
            destination,
            ..
        } = *instruction;
        // Only ps_1_x has a `sub` of its own. Elsewhere Microsoft's assembler writes it as a sum.
        if info.opcode == Opcode::Sub && !opcodes::is_pixel_1(self.profile) {
            let mut sum = Instruction {
                info: opcodes::find(Opcode::Add, 2),
                ..instruction.clone()
            };
            sum.sources[1].negate ^= true;
            return self.instruction(&sum);
        }
        let start = self.out.words([0]);
        if let (Operands::Declares, Some(destination)) = (info.operands, destination) {
            self.out
                .word(OPERAND | declaration(detail, destination.register, self.profile));
        }
        destination
            .into_iter()
            .for_each(|destination| self.destination(destination));
        if let (Operands::Defines(kind), Detail::Values(values)) = (info.operands, detail) {
            let (scalar, count) = kind.layout();
            self.out.words(
                values[..count as usize]
                    .iter()
                    .map(|&value| declared::word(scalar, value)),
            );
        }
        instruction
            .predicate
            .iter()
            .chain(&instruction.sources)
            .for_each(|&source| self.source(source));

        let comparison = match detail {
            Detail::Comparison(wanted) => position(&COMPARISONS, |(_, it)| it == wanted) + 1,
            _ => 0,
        };
        let length = if self.profile.major > 1 {
            (self.out.offset() - start) / 4 - 1
        } else {
            0
        };
        let flags = u32::from(instruction.predicate.is_some()) << 28
            | u32::from(instruction.coissued) << 30;
        self.out
            .patch(start, info.number | comparison << 16 | length << 24 | flags);
    }

    fn destination(&mut self, destination: Destination) {
        let Destination {
            mask,
            saturate,
            partial_precision,
            centroid,
            shift,
            ..
        } = destination;
        let modifiers =
            u32::from(saturate) | u32::from(partial_precision) << 1 | u32::from(centroid) << 2;
        let fields = u32::from(mask) | modifiers << 4 | u32::from(shift.cast_unsigned() & 0xF) << 8;
        self.operand(destination.register, destination.relative, fields);
    }

    fn source(&mut self, source: Source) {
        let negate =
            source.negate && !matches!(source.modifier, Modifier::Complement | Modifier::Not);
        let modifier = MODIFIERS
            .iter()
            .position(|&it| it == (source.modifier, negate));
        let modifier = modifier.map_or_else(
            || position(&MODIFIERS, |it| it.0 == source.modifier),
            |it| it as u32,
        );
        self.operand(
            source.register,
            source.relative,
            swizzle(source.swizzle) | modifier << 8,
        );
    }

    /// `fields` is the token's high half, without the register's type.
    fn operand(&mut self, register: Register, relative: Option<Relative>, fields: u32) {
        self.out
            .word(token(register) | u32::from(relative.is_some()) << 13 | fields << 16);
        // Model 1 indexes only by `a0.x`, and has no token for it.
        if let Some(Relative { register, lane }) = relative.filter(|_| self.profile.major > 1) {
            self.out.word(token(register) | swizzle([lane; 4]) << 16);
        }
    }
}

fn declaration(detail: &Detail, register: Register, profile: Profile) -> u32 {
    match detail {
        Detail::Dimension(wanted) => (position(&DIMENSIONS, |(_, it)| it == wanted) + 2) << 27,
        Detail::Semantic(semantic) if profile.stage == Stage::Vertex || profile.major == 3 => {
            halves(
                position(&USAGES, |usage| *usage == semantic.usage),
                semantic.index,
            )
        }
        _ if register.kind == RegisterKind::Sampler => 2 << 27,
        _ => 0,
    }
}

fn swizzle(lanes: [u8; 4]) -> u32 {
    lanes
        .iter()
        .rev()
        .fold(0, |bits, &lane| bits << 2 | u32::from(lane))
}

fn token(Register { kind, index }: Register) -> u32 {
    // Constants from c2048 on lie in three further banks.
    let number = if index >> 11 > 0 {
        10 + (index >> 11)
    } else {
        kind.number()
    };
    OPERAND | (number & 7) << 28 | (number >> 3) << 11 | index & 0x7FF
}
