//! Reorders straight code so that each value is computed just before it is first needed.

use smallvec::SmallVec;

use super::{Code, Instruction, lanes_in};

pub(super) fn schedule(code: &mut Code) {
    let is_fixed = |instruction: &Instruction| {
        instruction.is_flow()
            || instruction
                .written()
                .is_some_and(|(register, _)| code.is_variable[register])
    };
    let mut writers = vec![[None; 4]; code.is_variable.len()];
    let mut order = Vec::with_capacity(code.instructions.len());
    for run in code.instructions.split_inclusive(is_fixed) {
        let start = order.len();
        // For each instruction: those of the run that it reads, and the longest chain that leads to it.
        let (mut inputs, mut heights) = (Vec::<SmallVec<[usize; 4]>>::new(), Vec::<usize>::new());
        let mut is_read = vec![false; run.len()];
        for (position, instruction) in run.iter().enumerate() {
            let writer = |(register, lane): (usize, usize)| {
                usize::checked_sub(writers[register][lane]?, start)
            };
            let mut own: SmallVec<[_; 4]> = instruction.reads().filter_map(writer).collect();
            own.sort_by_key(|&input| heights[input]);
            own.iter()
                .for_each(|&input| is_read[input] |= !is_fixed(instruction));
            heights.push(own.last().map_or(0, |&input| heights[input] + 1));
            inputs.push(own);
            if let Some((register, mask)) = instruction.written() {
                lanes_in(mask).for_each(|lane| writers[register][lane] = Some(start + position));
            }
        }
        // The longest chain goes first, since nothing has to be kept while it runs.
        let mut pending: Vec<_> = (0..run.len())
            .rev()
            .filter(|&position| !is_read[position])
            .collect();
        let mut is_placed = vec![false; run.len()];
        while let Some(&position) = pending.last() {
            match inputs[position].pop() {
                Some(input) => pending.push(input),
                None if std::mem::replace(&mut is_placed[position], true) => drop(pending.pop()),
                None => order.push(run[position].clone()),
            }
        }
    }
    code.instructions = order;
}
