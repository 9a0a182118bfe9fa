//! Lets a preshader's values share its temporary registers.

use fxport_bytecode::preshader::{Bank, Cell, Step};

use crate::limits::{Excess, Resource};

/// D3DX loads a preshader with many more, but then lets them overwrite each other.
const MAX_TEMPORARIES: usize = 32;
/// Past this many the count in a message is of no interest.
const MAX_COUNTED: usize = 256;

/// `steps` name `count` temporaries, each of which holds one run of lanes from x on.
pub(super) fn allocate(steps: &mut Vec<Step>, count: usize) -> Result<(), Excess> {
    write_outputs_early(steps, count);
    let (mut widths, mut ends) = (vec![0; count], vec![0; count]);
    for (position, step) in steps.iter().enumerate() {
        for operand in step.inputs.iter().chain([&step.output]) {
            if let Some(own) = temporary(operand.cell) {
                (widths[own], ends[own]) = (
                    widths[own].max(operand.cell.lane + operand.width),
                    position + 1,
                );
            }
        }
    }
    // For each lane of each register, the first step that may write it again.
    let mut free_from: Vec<[usize; 4]> = Vec::new();
    let mut homes = vec![None; count];
    for (position, step) in steps.iter_mut().enumerate() {
        for cell in step
            .inputs
            .iter_mut()
            .chain([&mut step.output])
            .map(|operand| &mut operand.cell)
        {
            let Some(own) = temporary(*cell) else {
                continue;
            };
            let (register, lane) = *homes[own].get_or_insert_with(|| {
                let width = usize::from(widths[own]);
                let gap = |lanes: &[usize; 4]| {
                    lanes
                        .windows(width)
                        .position(|run| run.iter().all(|&free| free <= position))
                };
                let found = free_from
                    .iter()
                    .enumerate()
                    .find_map(|(register, lanes)| Some((register, gap(lanes)?)));
                let (register, lane) = found.unwrap_or((free_from.len(), 0));
                free_from.resize(free_from.len().max(register + 1), [0; 4]);
                free_from[register][lane..lane + width].fill(ends[own]);
                (register, lane)
            });
            *cell = Cell {
                register: register as u32,
                lane: cell.lane + lane as u8,
                ..*cell
            };
        }
        if free_from.len() > MAX_COUNTED {
            break;
        }
    }
    Excess::check(
        Resource::PreshaderTemporaries,
        free_from.len(),
        MAX_TEMPORARIES,
    )
}

/// Moves each copy to an output up to where its source is complete, so that the source need not be kept.
fn write_outputs_early(steps: &mut Vec<Step>, count: usize) {
    let mut completed = vec![0; count];
    let mut timed = Vec::with_capacity(steps.len());
    for (position, step) in steps.drain(..).enumerate() {
        let time = match (temporary(step.output.cell), temporary(step.inputs[0].cell)) {
            (Some(own), _) => {
                completed[own] = position;
                position
            }
            (None, source) => source.map_or(position, |source| completed[source]),
        };
        timed.push((time, step));
    }
    timed.sort_by_key(|(time, _)| *time);
    steps.extend(timed.into_iter().map(|(_, step)| step));
}

fn temporary(cell: Cell) -> Option<usize> {
    (cell.bank == Bank::Temporary).then_some(cell.register as usize)
}
