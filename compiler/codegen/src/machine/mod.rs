//! Vector instructions, on virtual registers at first, and the passes that bring them to real ones.
//!
//! ```text
//! select ─ forward ─ merge ─ schedule ─ coalesce ─ allocate ─ finish
//! ```
//!
//! Invariants:
//! - Every instruction keeps to the model's [`rules`]. A pass changes one only if it still would.
//! - Until `coalesce`, each lane of a virtual register is written once, unless the register is a variable.

mod allocate;
mod coalesce;
mod constants;
mod finish;
mod forward;
mod gather;
mod lives;
mod merge;
mod rules;
mod schedule;
mod select;

use fxport_bytecode::opcodes::Opcode;
use fxport_bytecode::program::{Program, Register};
use smallvec::SmallVec;

use crate::evaluate::Evaluated;
use crate::graph::{Bank, Graph, Lookup, Regions, Rounds, TestKind, Value};
use crate::limits::Failure;
use crate::model::Model;
use crate::parameters::Parameters;
use crate::samplers::Samplers;

/// Turns a graph into a program. It may still have more instructions than its model has slots.
pub(crate) fn generate(
    graph: &Graph,
    shader: &Evaluated,
    parameters: &Parameters,
    samplers: &mut Samplers,
) -> Result<Program, Failure> {
    let mut code = select::select(graph, Regions::new(graph, &shader.roots)?, shader);
    forward::forward(&mut code);
    if !graph.tactics.short_lives {
        merge::merge(&mut code);
    }
    if graph.tactics.late {
        schedule::schedule(&mut code);
    }
    let lives = coalesce::coalesce(&mut code)?;
    allocate::allocate(&mut code, &lives)?;
    finish::finish(&code, graph, shader, parameters, samplers)
}

struct Code {
    model: &'static Model,
    /// A pass that drops an instruction leaves a `nop`, so that positions stay.
    instructions: Vec<Instruction>,
    /// For each virtual register, whether it holds a variable of a loop or the result of an `if`.
    is_variable: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    Virtual(usize),
    Real(Register),
    /// So many registers into a bank of constants.
    Constant(Bank, u32),
}

/// Something for each lane that is in use.
type Lanes<T> = [Option<T>; 4];

/// For an instruction that works lane by lane, an operand has the lanes of the result. Otherwise it has a
/// vector from x on, and a single number is in x alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operand {
    Read(Read),
    /// Fixed values, for which a constant register is found last.
    Fixed(Lanes<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Read {
    place: Place,
    /// What is added to a constant register's index.
    address: Option<Value>,
    picks: Lanes<u8>,
    negate: bool,
    abs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Write {
    place: Place,
    mask: u8,
    saturate: bool,
}

#[derive(Clone, Debug)]
struct Instruction {
    opcode: Opcode,
    write: Option<Write>,
    sources: SmallVec<[Operand; 3]>,
    /// Where the address of an indexed source lies.
    index: Option<Operand>,
    extra: Extra,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    None,
    Lookup(Lookup),
    Test(TestKind),
    Rounds(Rounds),
    /// The mask that `sincos` is written with. It spoils x, y and z whatever that is.
    Mask(u8),
}

fn lanes_in(mask: u8) -> impl Iterator<Item = usize> + Clone {
    (0..4).filter(move |lane| mask >> lane & 1 != 0)
}

fn mask_of<T>(lanes: &Lanes<T>) -> u8 {
    (0..4)
        .filter(|&lane| lanes[lane].is_some())
        .fold(0, |mask, lane| mask | 1 << lane)
}

fn only<T: Copy>(lanes: Lanes<T>, mask: u8) -> Lanes<T> {
    std::array::from_fn(|lane| lanes[lane].filter(|_| mask >> lane & 1 != 0))
}

/// Each lane of a mask, picked as it stands.
fn straight(mask: u8) -> Lanes<u8> {
    only([0, 1, 2, 3].map(Some), mask)
}

/// The one thing that all lanes in use hold.
fn sole<T: Copy + PartialEq>(lanes: &Lanes<T>) -> Option<T> {
    let mut used = lanes.iter().flatten();
    used.next()
        .copied()
        .filter(|first| used.all(|other| other == first))
}

/// The ways to rearrange the lanes of a mask, with staying put first. Each gives every old lane its new one.
fn rearrangements(mask: u8) -> impl Iterator<Item = [u8; 4]> {
    let all = (0..24).map(|number: usize| {
        let mut order = [0, 1, 2, 3];
        for (at, pick) in [number / 6, number / 2 % 3, number % 2]
            .into_iter()
            .enumerate()
        {
            order[at..=at + pick].rotate_right(1);
        }
        order
    });
    all.filter(move |order| lanes_in(!mask).map(|lane| order[lane]).is_sorted())
}

impl Read {
    fn plain(place: Place, picks: Lanes<u8>) -> Self {
        Self {
            place,
            address: None,
            picks,
            negate: false,
            abs: false,
        }
    }

    fn is_plain(&self) -> bool {
        !self.negate && !self.abs
    }

    /// The same register and modifiers, with no lane picked.
    fn bare(self) -> Self {
        Self {
            picks: [None; 4],
            ..self
        }
    }
}

impl Operand {
    fn mask(&self) -> u8 {
        match self {
            Self::Read(read) => mask_of(&read.picks),
            Self::Fixed(values) => mask_of(values),
        }
    }

    fn read(&self) -> Option<&Read> {
        if let Self::Read(read) = self {
            Some(read)
        } else {
            None
        }
    }

    /// `from` gives each new lane the old one that it takes.
    fn shuffled(self, from: Lanes<u8>) -> Self {
        fn shuffle<T: Copy>(lanes: Lanes<T>, from: Lanes<u8>) -> Lanes<T> {
            from.map(|old| lanes[usize::from(old?)])
        }
        match self {
            Self::Read(read) => Self::Read(Read {
                picks: shuffle(read.picks, from),
                ..read
            }),
            Self::Fixed(values) => Self::Fixed(shuffle(values, from)),
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Read(read) => Self::Read(Read {
                negate: !read.negate,
                ..read
            }),
            Self::Fixed(values) => Self::Fixed(values.map(|value| Some(-value?))),
        }
    }
}

impl Instruction {
    fn new(opcode: Opcode, write: Option<Write>, sources: &[Operand]) -> Self {
        Self {
            opcode,
            write,
            sources: sources.into(),
            index: None,
            extra: Extra::None,
        }
    }

    fn nop() -> Self {
        Self::new(Opcode::Nop, None, &[])
    }

    fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.sources.iter().chain(&self.index)
    }

    /// Each lane of a virtual register that it reads.
    fn reads(&self) -> impl Iterator<Item = (usize, usize)> {
        self.operands().filter_map(Operand::read).flat_map(|read| {
            let register = if let Place::Virtual(register) = read.place {
                Some(register)
            } else {
                None
            };
            read.picks
                .into_iter()
                .filter_map(move |pick| Some((register?, pick?.into())))
        })
    }

    /// The virtual register that it writes, and the mask.
    fn written(&self) -> Option<(usize, u8)> {
        if let Write {
            place: Place::Virtual(register),
            mask,
            ..
        } = self.write?
        {
            Some((register, mask))
        } else {
            None
        }
    }

    /// The source of a `mov` that changes no number.
    fn copied(&self) -> Option<Read> {
        let is_copy = self.opcode == Opcode::Mov && !self.write?.saturate;
        self.sources
            .first()?
            .read()
            .copied()
            .filter(|read| is_copy && read.is_plain())
    }

    fn is_flow(&self) -> bool {
        use Opcode::*;
        matches!(self.opcode, If | Else | EndIf | Rep | EndRep | Break)
    }

    /// The instruction with its result in another place. `from` gives each new lane the old one that it takes.
    fn redirected(&self, place: Place, from: Lanes<u8>) -> Option<Self> {
        let mut new = Self {
            write: Some(Write {
                place,
                mask: mask_of(&from),
                ..self.write?
            }),
            ..self.clone()
        };
        if rules::is_lanewise(self.opcode) {
            new.sources
                .iter_mut()
                .for_each(|source| *source = source.shuffled(from));
        }
        (rules::can_move_lanes(self.opcode) || from == straight(mask_of(&from))).then_some(new)
    }

    /// The instruction once a virtual register has moved to another place, where `order` gives its lanes.
    fn renamed(&self, register: usize, place: Place, order: [u8; 4]) -> Option<Self> {
        let mut new = match self.written().filter(|written| written.0 == register) {
            Some((_, mask)) => {
                let mut from = [None; 4];
                lanes_in(mask).for_each(|old| from[usize::from(order[old])] = Some(old as u8));
                self.redirected(place, from)?
            }
            None => self.clone(),
        };
        for operand in new.sources.iter_mut().chain(&mut new.index) {
            if let Operand::Read(read) = operand
                && read.place == Place::Virtual(register)
            {
                *read = Read {
                    place,
                    picks: read.picks.map(|pick| Some(order[usize::from(pick?)])),
                    ..*read
                };
            }
        }
        Some(new)
    }

    /// Drops the lanes of a `mov` that copy themselves.
    fn drop_idle_lanes(&mut self) {
        if let Some((read, write)) = self
            .copied()
            .zip(self.write)
            .filter(|(read, write)| read.place == write.place)
        {
            let idle = lanes_in(write.mask).filter(|&lane| read.picks[lane] == Some(lane as u8));
            self.keep_lanes(idle.fold(write.mask, |mask, lane| mask & !(1 << lane)));
        }
    }

    fn keep_lanes(&mut self, mask: u8) {
        let kept = self
            .write
            .filter(|_| mask != 0)
            .and_then(|write| self.redirected(write.place, straight(mask)));
        *self = kept.unwrap_or_else(Self::nop);
    }
}

/// For each virtual register, the positions of the instructions that name it.
type Mentions = Vec<SmallVec<[usize; 4]>>;

impl Code {
    fn mentions(&self) -> Mentions {
        let mut mentions = vec![SmallVec::new(); self.is_variable.len()];
        for (position, instruction) in self.instructions.iter().enumerate() {
            for register in instruction
                .reads()
                .map(|read| read.0)
                .chain(instruction.written().map(|it| it.0))
            {
                if mentions[register].last() != Some(&position) {
                    mentions[register].push(position);
                }
            }
        }
        mentions
    }

    /// Moves a virtual register in all the instructions at these positions, if each would keep to the rules.
    fn try_to_move(
        &mut self,
        register: usize,
        positions: &[usize],
        place: Place,
        order: [u8; 4],
    ) -> bool {
        let renamed = |&position: &usize| {
            self.instructions[position]
                .renamed(register, place, order)
                .filter(|it| rules::admit(self.model, it))
        };
        let Some(all) = positions
            .iter()
            .map(renamed)
            .collect::<Option<SmallVec<[_; 4]>>>()
        else {
            return false;
        };
        positions
            .iter()
            .zip(all)
            .for_each(|(&position, instruction)| self.instructions[position] = instruction);
        true
    }
}
