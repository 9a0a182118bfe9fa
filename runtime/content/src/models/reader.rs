//! What the binary model formats read alike. All of them put the lowest byte first.

use glam::{Vec2, Vec3, Vec4};

use crate::Result;
pub(super) use crate::reader::Reader;

impl<'a> Reader<'a> {
    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn word(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn dword(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn float(&mut self) -> Result<f32> {
        self.array().map(f32::from_le_bytes)
    }

    pub fn vec2(&mut self) -> Result<Vec2> {
        Ok(Vec2::new(self.float()?, self.float()?))
    }

    pub fn vec3(&mut self) -> Result<Vec3> {
        Ok(self.vec2()?.extend(self.float()?))
    }

    pub fn vec4(&mut self) -> Result<Vec4> {
        Ok(self.vec3()?.extend(self.float()?))
    }

    /// The bytes of a number of records, after that number.
    pub fn counted(&mut self, record_bytes: usize) -> Result<&'a [u8]> {
        let count = self.dword()? as usize;
        self.take(count.saturating_mul(record_bytes))
    }

    /// `entry` must read something, so that a false count ends with the file.
    pub fn list<T>(
        &mut self,
        count: impl Into<u32>,
        mut entry: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count.into()).map(|_| entry(self)).collect()
    }

    /// The same, after the number of entries.
    pub fn counted_list<T>(&mut self, entry: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.dword()?;
        self.list(count, entry)
    }
}
