//! The cells of all variables, with a journal by which stores can be taken back.

use fxport_ir::{Module, Type};

use crate::graph::Value;

pub(super) type Address = usize;

pub(super) struct Memory {
    cells: Vec<Value>,
    /// Each cell's position in its vector, or in its row of a matrix.
    lanes: Vec<u8>,
    /// Each store, with the value that it replaced.
    journal: Vec<(Address, Value)>,
}

/// A moment in the life of a [`Memory`].
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub cells: usize,
    stores: usize,
}

impl Memory {
    pub fn with_cell(value: Value) -> Self {
        Self {
            cells: vec![value],
            lanes: vec![0],
            journal: Vec::new(),
        }
    }

    /// Makes the cells of a variable. Those that `values` does not reach are unset.
    pub fn allocate(&mut self, module: &Module, ty: Type, values: &[Value]) -> Address {
        let start = self.cells.len();
        module.for_each_leaf(ty, &mut |leaf| {
            let shape = leaf.shape();
            self.lanes
                .extend((0..shape.components()).map(|at| (at % shape.columns()) as u8));
        });
        self.cells.extend(values);
        self.cells.resize(self.lanes.len(), Value::UNSET);
        start
    }

    pub fn load(&self, address: Address) -> Value {
        self.cells[address]
    }

    pub fn store(&mut self, address: Address, value: Value) {
        let old = std::mem::replace(&mut self.cells[address], value);
        if old != value {
            self.journal.push((address, old));
        }
    }

    pub fn store_all(&mut self, start: Address, values: &[Value]) {
        (start..)
            .zip(values)
            .for_each(|(address, &value)| self.store(address, value));
    }

    pub fn now(&self) -> Moment {
        Moment {
            cells: self.cells.len(),
            stores: self.journal.len(),
        }
    }

    /// Takes back the stores since a moment. Gives what they had left in the cells of that time, by address.
    pub fn undo(&mut self, moment: Moment) -> Vec<(Address, Value)> {
        let stores = self.journal.split_off(moment.stores);
        let lasting = stores.iter().filter(|(address, _)| *address < moment.cells);
        let mut changes: Vec<_> = lasting
            .map(|&(address, _)| (address, self.cells[address]))
            .collect();
        stores
            .into_iter()
            .rev()
            .for_each(|(address, old)| self.cells[address] = old);
        changes.sort_unstable();
        changes.dedup();
        changes.retain(|&(address, value)| self.cells[address] != value);
        changes
    }

    /// Also forgets the cells that were made since.
    pub fn return_to(&mut self, moment: Moment) {
        self.undo(moment);
        self.cells.truncate(moment.cells);
        self.lanes.truncate(moment.cells);
    }

    /// Splits sorted addresses into those of each vector.
    pub fn vectors<'s>(&self, addresses: &'s [Address]) -> Vec<&'s [Address]> {
        let start = |address: Address| address - usize::from(self.lanes[address]);
        addresses
            .chunk_by(|&one, &next| start(one) == start(next))
            .collect()
    }
}
