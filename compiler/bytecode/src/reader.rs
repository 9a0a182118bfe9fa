//! Reads little-endian data that nobody has vouched for.
//!
//! Invariant: every read is checked against the end of its section and paid for from one [`Budget`], so
//! offsets that point at the same data again and again cannot multiply the work.

use std::cell::Cell;

use crate::fault::{Fault, Place, Result};

/// What reading a file may still cost, in bytes read and components made.
pub struct Budget(Cell<usize>);

impl Budget {
    /// Compilers share only a few type records, so a real file is read less than twice over.
    pub fn for_length(length: usize) -> Self {
        Self(Cell::new(length.saturating_mul(8).saturating_add(1 << 20)))
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    section: &'a [u8],
    position: usize,
    /// Where the section starts in the file.
    origin: usize,
    budget: &'a Budget,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8], budget: &'a Budget) -> Self {
        Self {
            section: file,
            position: 0,
            origin: 0,
            budget,
        }
    }

    pub fn place(&self) -> Place {
        Place::Byte(self.origin + self.position)
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.section[self.position..]
    }

    /// What is left, as a section from whose start offsets count.
    pub fn rebased(&self) -> Self {
        Self {
            section: self.rest(),
            position: 0,
            origin: self.origin + self.position,
            budget: self.budget,
        }
    }

    pub fn spend(&self, amount: usize) -> Result<()> {
        let left = self.budget.0.get().checked_sub(amount);
        left.map(|left| self.budget.0.set(left)).ok_or_else(|| {
            self.place()
                .fault("the file describes far more data than it holds")
        })
    }

    /// Splits off the next `length` bytes as a section of their own.
    pub fn section(&mut self, length: usize) -> Result<Self> {
        let section = self
            .rest()
            .get(..length)
            .ok_or_else(|| self.too_short(length))?;
        let reader = Self {
            section,
            ..self.rebased()
        };
        self.position += length;
        Ok(reader)
    }

    #[cold]
    fn too_short(&self, wanted: usize) -> Fault {
        self.place().fault(format!(
            "the data ends early: {} of {wanted} bytes are there",
            self.rest().len()
        ))
    }

    /// A section that is preceded by its length and padded to whole words.
    pub fn sized(&mut self) -> Result<Self> {
        let length = self.word()? as usize;
        let section = self.section(length)?;
        self.position = self
            .section
            .len()
            .min(self.position + length.wrapping_neg() % 4);
        Ok(section)
    }

    pub fn bytes(&mut self, length: usize) -> Result<&'a [u8]> {
        let bytes = self.section(length)?.section;
        self.spend(length)?;
        Ok(bytes)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self
            .bytes(N)?
            .try_into()
            .expect("`bytes` gives as many as it is asked for"))
    }

    pub fn half(&mut self) -> Result<u32> {
        self.array().map(|bytes| u16::from_le_bytes(bytes).into())
    }

    pub fn word(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn peek(&self) -> Option<u32> {
        self.rest().first_chunk().copied().map(u32::from_le_bytes)
    }

    /// Reads an offset into this section, and gives a reader that stands there.
    pub fn follow(&mut self) -> Result<Self> {
        let place = self.place();
        let offset = self.word()?;
        self.jump(offset, place)
    }

    /// Like [`Self::follow`], where the offset 0 means that there is nothing.
    pub fn follow_optional(&mut self) -> Result<Option<Self>> {
        self.follow()
            .map(|target| (target.position != 0).then_some(target))
    }

    /// A reader at an offset into this section, which was read at `place`.
    pub fn jump(&self, offset: u32, place: Place) -> Result<Self> {
        if offset as usize > self.section.len() {
            return Err(place.fault(format!(
                "the offset {offset} points past the end of the data"
            )));
        }
        Ok(Self {
            position: offset as usize,
            ..*self
        })
    }

    /// Reads `count` items, each of which takes at least a word.
    pub fn list<T>(
        &mut self,
        count: u32,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if count as usize > self.rest().len() / 4 {
            let left = self.rest().len();
            return Err(self
                .place()
                .fault(format!("{count} items cannot fit in the {left} bytes left")));
        }
        (0..count).map(|_| item(self)).collect()
    }

    /// The text up to the first zero byte, or to the end of the section.
    pub fn text(mut self) -> Result<String> {
        let length = memchr::memchr(0, self.rest()).unwrap_or(self.rest().len());
        Ok(String::from_utf8_lossy(self.bytes(length)?).into_owned())
    }
}
