//! Gives the two sides of a `mov` one register, where their lives allow, so that the `mov` can go.

use super::lives::{Life, Lives, lives};
use super::{Code, Mentions, Place, Read, lanes_in, rearrangements};
use crate::limits::{Excess, Failure, Resource};

/// No model has more slots than half of this, and the work on lives can grow with its square.
const MAX_INSTRUCTIONS: usize = 65_536;
/// A register with more lives takes in no others, which keeps the work in proportion to the code.
const MAX_LIVES: usize = 256;

pub(super) fn coalesce(code: &mut Code) -> Result<Lives, Failure> {
    code.instructions
        .retain(|instruction| instruction.opcode != fxport_bytecode::opcodes::Opcode::Nop);
    if code.instructions.len() > MAX_INSTRUCTIONS {
        return Err(Excess {
            resource: Resource::Slots,
            count: code.instructions.len(),
            limit: code.model.slots,
        }
        .into());
    }
    let mut coalescer = Coalescer {
        lives: lives(code),
        mentions: code.mentions(),
        code,
    };
    for position in 0..coalescer.code.instructions.len() {
        let mov = &coalescer.code.instructions[position];
        if let Some((
            Read {
                place: Place::Virtual(source),
                picks,
                ..
            },
            (target, mask),
        )) = mov.copied().zip(mov.written())
        {
            let pairs = lanes_in(mask).filter_map(|lane| Some((usize::from(picks[lane]?), lane)));
            let _ = source == target
                || coalescer.try_to_join(source, target, pairs.clone())
                || coalescer.try_to_join(target, source, pairs.map(|(from, to)| (to, from)));
        }
    }
    Ok(coalescer.lives)
}

struct Coalescer<'a> {
    code: &'a mut Code,
    lives: Lives,
    mentions: Mentions,
}

impl Coalescer<'_> {
    /// Moves one register into another, so that each pair of their lanes becomes one.
    fn try_to_join(
        &mut self,
        moved: usize,
        kept: usize,
        pairs: impl Iterator<Item = (usize, usize)> + Clone,
    ) -> bool {
        let (own, others) = (&self.lives[moved], &self.lives[kept]);
        if own.len() + others.len() > MAX_LIVES {
            return false;
        }
        let clashes = |life: &Life, lane: u8| {
            let overlaps = |other: &&Life| other.first <= life.last && life.first <= other.last;
            others
                .iter()
                .filter(overlaps)
                .any(|other| other.lane == usize::from(lane) && other.origin != life.origin)
        };
        let mut orders = rearrangements(own.iter().fold(0, |mask, life| mask | 1 << life.lane))
            .filter(|order| {
                pairs
                    .clone()
                    .all(|(from, to)| usize::from(order[from]) == to)
                    && !own.iter().any(|life| clashes(life, order[life.lane]))
            });
        let Some(order) = orders.find(|&order| {
            self.code
                .try_to_move(moved, &self.mentions[moved], Place::Virtual(kept), order)
        }) else {
            return false;
        };
        drop(orders);
        let (lives, mentions) = (
            std::mem::take(&mut self.lives[moved]),
            std::mem::take(&mut self.mentions[moved]),
        );
        self.lives[kept].extend(lives.into_iter().map(|life| Life {
            lane: order[life.lane].into(),
            ..life
        }));
        mentions
            .iter()
            .for_each(|&position| self.code.instructions[position].drop_idle_lanes());
        self.mentions[kept].extend(mentions);
        self.mentions[kept].sort_unstable();
        self.mentions[kept].dedup();
        true
    }
}
