//! Lets an instruction write where a `mov` would take its result, with that `mov`'s sign and saturation.

use fxport_bytecode::opcodes::Opcode;

use super::{Code, Instruction, Place, Read, lanes_in, mask_of, rules};

pub(super) fn forward(code: &mut Code) {
    let mut readers = vec![[0_u32; 4]; code.is_variable.len()];
    for instruction in &code.instructions {
        let mut reads: smallvec::SmallVec<[_; 12]> = instruction.reads().collect();
        reads.sort_unstable();
        reads.dedup();
        reads
            .into_iter()
            .for_each(|(register, lane)| readers[register][lane] += 1);
    }
    let mut writers = vec![[0; 4]; code.is_variable.len()];
    for position in 0..code.instructions.len() {
        for lane in 0..4 {
            let mov = &code.instructions[position];
            let Some((source, read)) = movable_source(code, mov) else {
                break;
            };
            let Some(pick) = read.picks[lane] else {
                continue;
            };
            let at = writers[source][usize::from(pick)];
            let (writer, Some((_, written))) =
                (&code.instructions[at], code.instructions[at].written())
            else {
                continue;
            };
            let is_only_moved =
                |lane| readers[source][lane] == 1 && read.picks.contains(&Some(lane as u8));
            if let Some(new) = lanes_in(written)
                .all(is_only_moved)
                .then(|| joined(writer, mov, read, written))
                .flatten()
                && let Some(write) = new.write.filter(|_| rules::admit(code.model, &new))
            {
                if let Place::Virtual(register) = write.place {
                    lanes_in(write.mask).for_each(|lane| writers[register][lane] = at);
                }
                code.instructions[at] = new;
                code.instructions[position].keep_lanes(mask_of(&read.picks) & !write.mask);
            }
        }
        if let Some((register, mask)) = code.instructions[position].written() {
            lanes_in(mask).for_each(|lane| writers[register][lane] = position);
        }
    }
}

/// A variable changes, so neither a read nor a write of one can be moved.
fn movable_source(code: &Code, mov: &Instruction) -> Option<(usize, Read)> {
    let read = *mov
        .sources
        .first()?
        .read()
        .filter(|read| mov.opcode == Opcode::Mov && !read.abs)?;
    let is_settled = |register: usize| !code.is_variable[register];
    match (read.place, mov.write?.place) {
        (Place::Virtual(source), Place::Virtual(target))
            if is_settled(source) && is_settled(target) =>
        {
            Some((source, read))
        }
        // Below model 3, a pixel shader writes its outputs last.
        (Place::Virtual(source), Place::Real(_))
            if is_settled(source) && (code.model.is_model_3() || !code.model.is_pixel()) =>
        {
            Some((source, read))
        }
        _ => None,
    }
}

fn joined(writer: &Instruction, mov: &Instruction, read: Read, written: u8) -> Option<Instruction> {
    let target = mov.write?;
    let mut new = writer.redirected(
        target.place,
        read.picks
            .map(|pick| pick.filter(|pick| written >> pick & 1 != 0)),
    )?;
    let write = new.write.as_mut()?;
    let negated: &[usize] = match new.opcode {
        _ if !read.negate => &[],
        _ if write.saturate => return None,
        Opcode::Mov | Opcode::Mul | Opcode::Dp3 | Opcode::Dp4 | Opcode::Rcp | Opcode::Nrm => &[0],
        Opcode::Add => &[0, 1],
        Opcode::Mad | Opcode::Dp2Add => &[0, 2],
        Opcode::Cmp | Opcode::Lrp => &[1, 2],
        _ => return None,
    };
    write.saturate |= target.saturate;
    negated
        .iter()
        .for_each(|&at| new.sources[at] = new.sources[at].negated());
    Some(new)
}
