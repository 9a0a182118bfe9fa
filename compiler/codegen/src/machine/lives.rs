//! Finds when each lane of each virtual register holds something that is still needed.
//!
//! Time counts in halves of an instruction, which reads in its first half and writes in its second.

use fxport_bytecode::opcodes::Opcode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Code, Place, lanes_in};

/// A virtual register and a lane.
type Cell = (usize, usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct Life {
    pub lane: usize,
    pub first: usize,
    pub last: usize,
    /// The cell that first held the number. Two lives of one number may share a lane.
    pub origin: Cell,
}

/// For each virtual register.
pub(super) type Lives = Vec<SmallVec<[Life; 4]>>;

pub(super) fn lives(code: &Code) -> Lives {
    let mut origins: Vec<[Cell; 4]> = (0..code.is_variable.len())
        .map(|register| std::array::from_fn(|lane| (register, lane)))
        .collect();
    for instruction in &code.instructions {
        if let Some((read, (target, mask))) = instruction.copied().zip(instruction.written())
            && let Place::Virtual(source) = read.place
            && !code.is_variable[source]
            && !code.is_variable[target]
        {
            for lane in lanes_in(mask) {
                origins[target][lane] = origins[source][usize::from(read.picks[lane].unwrap_or(0))];
            }
        }
    }
    let mut scan = Scan {
        origins,
        live: FxHashMap::default(),
        lives: Vec::new(),
        heads: FxHashMap::default(),
    };
    // What a loop needs from its last round is known only once it has been scanned.
    let has_loop = code
        .instructions
        .iter()
        .any(|instruction| instruction.opcode == Opcode::Rep);
    (0..=usize::from(has_loop)).for_each(|_| scan.run(code));
    scan.lives
}

struct Scan {
    origins: Vec<[Cell; 4]>,
    /// The end of each life under way.
    live: FxHashMap<Cell, usize>,
    lives: Lives,
    /// What is live as each loop starts, by the position of its end.
    heads: FxHashMap<usize, Vec<Cell>>,
}

impl Scan {
    /// Goes backward through the code.
    fn run(&mut self, code: &Code) {
        self.lives = vec![SmallVec::new(); code.is_variable.len()];
        let (mut branches, mut loops) = (Vec::<Vec<Cell>>::new(), Vec::<(usize, Vec<Cell>)>::new());
        for (position, instruction) in code.instructions.iter().enumerate().rev() {
            let (reads, writes) = (2 * position, 2 * position + 1);
            match instruction.opcode {
                Opcode::EndIf => branches.push(self.cells()),
                Opcode::Else => {
                    let after = std::mem::replace(
                        branches.last_mut().expect("blocks are nested"),
                        self.cells(),
                    );
                    self.cells()
                        .into_iter()
                        .for_each(|cell| self.begin(cell, writes));
                    self.need(after, reads);
                }
                Opcode::If => self.need(branches.pop().expect("blocks are nested"), reads),
                Opcode::EndRep => {
                    loops.push((position, self.cells()));
                    self.need(
                        self.heads.get(&position).cloned().unwrap_or_default(),
                        reads,
                    );
                }
                Opcode::Break => {
                    self.need(loops.last().expect("blocks are nested").1.clone(), reads)
                }
                Opcode::Rep => {
                    let (end, after) = loops.pop().expect("blocks are nested");
                    self.need(after, reads);
                    self.heads.insert(end, self.cells());
                }
                _ => {}
            }
            if let Some((register, mask)) = instruction.written() {
                lanes_in(mask).for_each(|lane| self.begin((register, lane), writes));
            }
            self.need(instruction.reads(), reads);
        }
        self.cells()
            .into_iter()
            .for_each(|cell| self.begin(cell, 0));
    }

    fn cells(&self) -> Vec<Cell> {
        self.live.keys().copied().collect()
    }

    fn need(&mut self, cells: impl IntoIterator<Item = Cell>, time: usize) {
        for cell in cells {
            self.live.entry(cell).or_insert(time);
        }
    }

    fn begin(&mut self, (register, lane): Cell, first: usize) {
        let last = self.live.remove(&(register, lane)).unwrap_or(first);
        self.lives[register].push(Life {
            lane,
            first,
            last,
            origin: self.origins[register][lane],
        });
    }
}
