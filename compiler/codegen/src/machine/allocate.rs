//! Gives each virtual register lanes of a temporary register, in the order in which they are first written.

use fxport_bytecode::opcodes::Opcode;
use fxport_bytecode::program::{Register, RegisterKind};

use super::lives::{Life, Lives};
use super::{Code, Instruction, Operand, Place, rearrangements, rules};
use crate::limits::{Excess, Failure, Resource};

/// Past this many temporaries the count in a message is of no interest.
const MAX_COUNTED: usize = 128;
/// The highest order of a dependent read in ps_2_0 and ps_2_b.
const MAX_ORDER: usize = 3;

pub(super) fn allocate(code: &mut Code, lives: &Lives) -> Result<(), Failure> {
    let original = code
        .model
        .limits_dependent_reads()
        .then(|| code.instructions.clone());
    match (run(code, lives, false), original) {
        (
            Err(Excess {
                resource: Resource::DependentReads,
                ..
            }),
            Some(original),
        ) => {
            code.instructions = original;
            Ok(run(code, lives, true)?)
        }
        (outcome, _) => Ok(outcome?),
    }
}

/// With `spreads`, a register is chosen to keep the orders of dependent reads low, and not for its low number.
fn run(code: &mut Code, lives: &Lives, spreads: bool) -> Result<(), Excess> {
    let (mentions, model, times) = (code.mentions(), code.model, 2 * code.instructions.len());
    let (mut temporaries, mut orders) = (Vec::<Temporary>::new(), Orders::default());
    temporaries.resize_with(if spreads { model.temporaries } else { 0 }, || {
        Temporary::new(times)
    });
    for position in 0..code.instructions.len() {
        if let Some((register, _)) = code.instructions[position].written() {
            let mut candidates: Vec<_> = (0..=temporaries.len()).collect();
            if spreads {
                let rank = |&index: &usize| {
                    (
                        orders.after(&code.instructions[position], index),
                        !orders.of(index).map_or(0, |it| it + 1),
                    )
                };
                candidates[..model.temporaries].sort_by_key(rank);
            }
            let own = &lives[register];
            let mask = own.iter().fold(0_u8, |mask, life| mask | 1 << life.lane);
            let mut arrangements: Vec<_> = rearrangements(mask).collect();
            if mask.count_ones() == 1 {
                // A single number goes where it least hinders a vector that has to start at x.
                arrangements.sort_by_key(|order| !order[mask.trailing_zeros() as usize]);
            }
            let is_placed = candidates.into_iter().any(|index| {
                temporaries.resize_with(temporaries.len().max(index + 1), || Temporary::new(times));
                let (temporary, place) = (
                    &mut temporaries[index],
                    Place::Real(RegisterKind::Temporary.at(index as u32)),
                );
                let room = temporary.room(own);
                let found = arrangements.iter().find(|&&order| {
                    (0..4).all(|lane| room[lane] >> order[lane] & 1 != 0)
                        && code.try_to_move(register, &mentions[register], place, order)
                });
                found
                    .inspect(|order| {
                        own.iter()
                            .for_each(|life| temporary.take(order[life.lane].into(), life))
                    })
                    .is_some()
            });
            assert!(
                is_placed,
                "a register that nothing uses yet suits any instruction"
            );
            if temporaries.len() > MAX_COUNTED {
                break;
            }
        }
        code.instructions[position].drop_idle_lanes();
        orders.note(&code.instructions[position]);
    }
    Excess::check(Resource::Temporaries, temporaries.len(), model.temporaries)?;
    Excess::check(
        Resource::DependentReads,
        if model.limits_dependent_reads() {
            orders.highest
        } else {
            0
        },
        MAX_ORDER,
    )
}

/// For each lane, a bit for each time at which it is taken.
struct Temporary([Vec<u64>; 4]);

impl Temporary {
    fn new(times: usize) -> Self {
        Self(std::array::from_fn(|_| vec![0; times.div_ceil(64)]))
    }

    /// For each lane of a virtual register, a mask of the lanes that are free for all its lives.
    fn room(&self, lives: &[Life]) -> [u8; 4] {
        let mut room = [0xF; 4];
        for (life, (lane, taken)) in lives
            .iter()
            .flat_map(|life| self.0.iter().enumerate().map(move |it| (life, it)))
        {
            if words(life).any(|(word, bits)| taken[word] & bits != 0) {
                room[life.lane] &= !(1 << lane);
            }
        }
        room
    }

    fn take(&mut self, lane: usize, life: &Life) {
        words(life).for_each(|(word, bits)| self.0[lane][word] |= bits);
    }
}

fn words(&Life { first, last, .. }: &Life) -> impl Iterator<Item = (usize, u64)> {
    let bits = move |word: usize| {
        u64::MAX << first.saturating_sub(word * 64)
            & u64::MAX >> (word * 64 + 63).saturating_sub(last)
    };
    (first / 64..=last / 64).map(move |word| (word, bits(word)))
}

/// The order of dependent reads behind each temporary that has been written.
///
/// A texture instruction is one order above the temporary that it reads, and also above whatever its own register
/// has held. A register never loses an order.
#[derive(Default)]
struct Orders {
    registers: Vec<Option<usize>>,
    highest: usize,
}

impl Orders {
    fn of(&self, index: usize) -> Option<usize> {
        *self.registers.get(index)?
    }

    fn read_by(&self, instruction: &Instruction) -> Option<usize> {
        instruction
            .sources
            .iter()
            .filter_map(Operand::read)
            .filter_map(|read| self.of(temporary(read.place)?))
            .max()
    }

    /// A temporary's order once an instruction has written it.
    fn after(&self, instruction: &Instruction, index: usize) -> usize {
        let step = usize::from(rules::is_texture(instruction.opcode));
        self.read_by(instruction)
            .max(self.of(index))
            .map_or(0, |order| order + step)
    }

    fn note(&mut self, instruction: &Instruction) {
        // `texkill` names its register as a destination.
        let place = match instruction.opcode {
            Opcode::TexKill => instruction.sources[0].read().map(|read| read.place),
            _ => instruction.write.map(|write| write.place),
        };
        if let Some(index) = place.and_then(temporary) {
            let order = self.after(instruction, index);
            self.registers
                .resize(self.registers.len().max(index + 1), None);
            (self.registers[index], self.highest) = (Some(order), self.highest.max(order));
        }
    }
}

fn temporary(place: Place) -> Option<usize> {
    if let Place::Real(Register {
        kind: RegisterKind::Temporary,
        index,
    }) = place
    {
        Some(index as usize)
    } else {
        None
    }
}
