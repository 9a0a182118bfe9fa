//! Joins narrow instructions that do the same to different lanes of the same registers.
//!
//! This vectorises what the source wrote lane by lane, and packs two pairs of coordinates into one instruction.

use fxport_bytecode::opcodes::Opcode;

use super::{
    Code, Instruction, Mentions, Operand, Place, Read, Write, lanes_in, rearrangements, rules,
};

/// How far back a partner is sought. The later instruction moves up to it, which lengthens its result's life.
const WINDOW: usize = 24;

pub(super) fn merge(code: &mut Code) {
    let mut mentions = code.mentions();
    let mut writers = vec![[0; 4]; code.is_variable.len()];
    let mut start = 0;
    for position in 0..code.instructions.len() {
        let later = &code.instructions[position];
        if later.is_flow()
            || later
                .written()
                .is_some_and(|(register, _)| code.is_variable[register])
        {
            start = position + 1;
            continue;
        }
        let mut home = position;
        if rules::is_lanewise(later.opcode) && later.write.is_some_and(|write| write.mask != 0xF) {
            let ready = later
                .reads()
                .map(|(register, lane)| writers[register][lane] + 1)
                .max()
                .unwrap_or(0);
            let mut candidates =
                (ready.max(start).max(position.saturating_sub(WINDOW))..position).rev();
            home = candidates
                .find(|&earlier| try_to_join(code, &mut mentions, earlier, position))
                .unwrap_or(position);
        }
        if let Some((register, mask)) = code.instructions[home].written() {
            lanes_in(mask).for_each(|lane| writers[register][lane] = home);
        }
    }
}

fn try_to_join(code: &mut Code, mentions: &mut Mentions, earlier: usize, later: usize) -> bool {
    let (first, second) = (&code.instructions[earlier], &code.instructions[later]);
    let Some((kept, moved)) = first.write.zip(second.write) else {
        return false;
    };
    let register = |operand: &Operand| operand.read().copied().map(Read::bare);
    if (first.opcode, kept.saturate) != (second.opcode, moved.saturate)
        || !first
            .sources
            .iter()
            .map(register)
            .eq(second.sources.iter().map(register))
    {
        return false;
    }
    let model = code.model;
    let join = |first: &Instruction, second: &Instruction| {
        joined(first, second).filter(|it| rules::admit(model, it))
    };
    let both = match (kept.place, moved.place) {
        _ if kept.place == moved.place => join(first, second),
        (Place::Virtual(target), Place::Virtual(source))
            if is_alone(code, mentions, target, earlier)
                && is_alone(code, mentions, source, later) =>
        {
            let (first, second) = (first.clone(), second.clone());
            let both = rearrangements(moved.mask).find_map(|order| {
                let both = join(&first, &second.renamed(source, kept.place, order)?)?;
                code.try_to_move(source, &mentions[source], kept.place, order)
                    .then_some(both)
            });
            if both.is_some() {
                let moved = std::mem::take(&mut mentions[source]);
                mentions[target].extend(moved);
                mentions[target].sort_unstable();
                mentions[target].dedup();
            }
            both
        }
        _ => None,
    };
    let Some(both) = both else { return false };
    (code.instructions[earlier], code.instructions[later]) = (both, Instruction::nop());
    true
}

/// Whether one instruction writes all of a register, and no `mov` wants it elsewhere.
fn is_alone(code: &Code, mentions: &Mentions, register: usize, writer: usize) -> bool {
    let is_plain_reader = |other: &Instruction| {
        other.opcode != Opcode::Mov
            && other
                .written()
                .is_none_or(|(written, _)| written != register)
    };
    mentions[register]
        .iter()
        .all(|&position| position == writer || is_plain_reader(&code.instructions[position]))
}

fn joined(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    let (one, other) = first
        .write
        .zip(second.write)
        .filter(|(one, other)| one.mask & other.mask == 0)?;
    let both = |pair: (&Operand, &Operand)| match pair {
        (Operand::Read(one), Operand::Read(other)) => Operand::Read(Read {
            picks: std::array::from_fn(|lane| one.picks[lane].or(other.picks[lane])),
            ..*one
        }),
        (Operand::Fixed(one), Operand::Fixed(other)) => {
            Operand::Fixed(std::array::from_fn(|lane| one[lane].or(other[lane])))
        }
        _ => unreachable!("the sources were compared"),
    };
    let sources = first
        .sources
        .iter()
        .zip(&second.sources)
        .map(both)
        .collect();
    Some(Instruction {
        write: Some(Write {
            mask: one.mask | other.mask,
            ..one
        }),
        sources,
        ..first.clone()
    })
}
