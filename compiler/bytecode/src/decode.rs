//! Turns the tokens of shader models 1 to 3 into a [`Program`].

use fxport_ir::Semantic;
use fxport_ir::effect::{Profile, Stage};
use smallvec::SmallVec;

use crate::fault::{Place, Result};
use crate::opcodes::Operands;
use crate::program::{
    COMPARISONS, DIMENSIONS, Destination, Detail, Instruction, MODIFIERS, Program, Register,
    RegisterKind, Relative, Source, USAGES,
};
use crate::reader::{Budget, Reader};
use crate::{declared, opcodes, preshader, table};

pub(crate) const COMMENT: u32 = 0xFFFE;
pub(crate) const END: u32 = 0xFFFF;
const TEXLD: u32 = 66;

/// Reads a shader that stands alone.
pub fn tokens(bytes: &[u8]) -> Result<Program> {
    shader(Reader::new(bytes, &Budget::for_length(bytes.len())))
}

pub fn shader(mut tokens: Reader) -> Result<Program> {
    let place = tokens.place();
    let version = tokens.word()?;
    let profile = match version.to_le_bytes() {
        [minor, major, 0xFE, 0xFF] => opcodes::profile(Stage::Vertex, major, minor),
        [minor, major, 0xFF, 0xFF] => opcodes::profile(Stage::Pixel, major, minor),
        _ => None,
    };
    let profile =
        profile.ok_or_else(|| place.fault(format!("{version:#010x} is not a shader's version")))?;
    let mut program = Program {
        profile,
        instructions: Vec::new(),
        has_table: false,
        constants: Vec::new(),
        preshader: None,
        place,
    };
    loop {
        match comment(&mut tokens)? {
            // Older compilers leave an empty preshader in place.
            Some((_, content)) if content.rest().is_empty() => {}
            Some((tag, content)) if tag == *b"CTAB" => {
                (program.has_table, program.constants) = (true, table::read(content)?)
            }
            Some((tag, content)) if tag == *b"PRES" => {
                program.preshader = Some(preshader::read(content)?)
            }
            Some(_) => {}
            None if tokens.peek() == Some(END) => return Ok(program),
            None => program.instructions.push(
                Decoder {
                    tokens: &mut tokens,
                    profile,
                }
                .instruction()?,
            ),
        }
    }
}

/// Reads a comment if one comes next, and gives its four-letter tag and its content.
pub fn comment<'a>(tokens: &mut Reader<'a>) -> Result<Option<([u8; 4], Reader<'a>)>> {
    if tokens.peek().is_none_or(|token| token & 0xFFFF != COMMENT) {
        return Ok(None);
    }
    let words = bits(tokens.word()?, 16, 15);
    let mut content = tokens.section(words as usize * 4)?;
    let tag = if words == 0 { [0; 4] } else { content.array()? };
    Ok(Some((tag, content.rebased())))
}

fn bits(token: u32, first: u32, count: u32) -> u32 {
    token >> first & ((1 << count) - 1)
}

fn bit(token: u32, position: u32) -> bool {
    bits(token, position, 1) != 0
}

struct Decoder<'r, 'a> {
    tokens: &'r mut Reader<'a>,
    profile: Profile,
}

impl Decoder<'_, '_> {
    fn instruction(&mut self) -> Result<Instruction> {
        let (place, profile) = (self.tokens.place(), self.profile);
        let token = self.tokens.word()?;
        let number = bits(token, 0, if token & 0xFFFF == TEXLD { 18 } else { 16 });
        let info = opcodes::all()
            .find(|info| info.number == number && info.suits(profile))
            .ok_or_else(|| place.fault(format!("{profile} has no instruction number {number}")))?;
        let declaration = (info.operands == Operands::Declares)
            .then(|| self.tokens.word())
            .transpose()?;
        let destination = info
            .has_destination()
            .then(|| self.destination())
            .transpose()?;
        let detail = match (info.operands, declaration.zip(destination)) {
            (_, Some((token, destination))) => {
                self.declaration(token, destination.register, place)?
            }
            (Operands::Defines(kind), _) => self.values(kind)?,
            _ if info.compares() => {
                match COMPARISONS.get(bits(token, 16, 3).wrapping_sub(1) as usize) {
                    Some(&(_, comparison)) => Detail::Comparison(comparison),
                    None => return Err(place.fault(format!("`{}` has no comparison", info.name))),
                }
            }
            _ => Detail::None,
        };
        let predicate = (profile.major > 1 && bit(token, 28))
            .then(|| self.source())
            .transpose()?;
        // Model 1 does not store an instruction's length, but only operands have their top bit set.
        let mut sources = SmallVec::new();
        while self.tokens.peek().is_some_and(|token| bit(token, 31)) {
            sources.push(self.source()?);
        }
        let coissued = opcodes::is_pixel_1(profile) && bit(token, 30);
        let instruction = Instruction {
            info,
            detail,
            coissued,
            predicate,
            destination,
            sources,
            place,
        };
        opcodes::check(&instruction, profile).map(|()| instruction)
    }

    fn declaration(&self, token: u32, register: Register, place: Place) -> Result<Detail> {
        let has_semantics = self.profile.stage == Stage::Vertex || self.profile.major == 3;
        let detail = match register.kind {
            RegisterKind::Sampler => DIMENSIONS
                .get(bits(token, 27, 4).saturating_sub(2) as usize)
                .map(|&(_, dimension)| Detail::Dimension(dimension)),
            RegisterKind::Input | RegisterKind::Output if has_semantics => USAGES
                .get(bits(token, 0, 5) as usize)
                .map(|usage| Detail::Semantic(Semantic::new(usage.clone(), bits(token, 16, 4)))),
            _ => Some(Detail::None),
        };
        detail.ok_or_else(|| place.fault(format!("`{register}` is declared as something unknown")))
    }

    fn values(&mut self, kind: RegisterKind) -> Result<Detail> {
        let (scalar, count) = kind.layout();
        let mut values = [0.0; 4];
        for value in &mut values[..count as usize] {
            *value = declared::number(scalar, self.tokens.word()?);
        }
        Ok(Detail::Values(values))
    }

    fn destination(&mut self) -> Result<Destination> {
        let place = self.tokens.place();
        let (token, register) = self.register()?;
        let mask = bits(token, 16, 4) as u8;
        if mask == 0 {
            return Err(place.fault("an instruction writes no component"));
        }
        Ok(Destination {
            register,
            relative: self.relative(token)?,
            mask,
            saturate: bit(token, 20),
            partial_precision: bit(token, 21),
            centroid: bit(token, 22),
            shift: ((token << 4).cast_signed() >> 28) as i8,
        })
    }

    fn source(&mut self) -> Result<Source> {
        let place = self.tokens.place();
        let (token, register) = self.register()?;
        let code = bits(token, 24, 4);
        let &(modifier, negate) = MODIFIERS
            .get(code as usize)
            .ok_or_else(|| place.fault(format!("there is no source modifier {code}")))?;
        let swizzle = [16, 18, 20, 22].map(|first| bits(token, first, 2) as u8);
        Ok(Source {
            register,
            relative: self.relative(token)?,
            swizzle,
            modifier,
            negate,
        })
    }

    fn relative(&mut self, token: u32) -> Result<Option<Relative>> {
        if !bit(token, 13) {
            return Ok(None);
        }
        if self.profile.major == 1 {
            return Ok(Some(Relative {
                register: RegisterKind::Address.at(0),
                lane: 0,
            }));
        }
        let (token, register) = self.register()?;
        Ok(Some(Relative {
            register,
            lane: bits(token, 16, 2) as u8,
        }))
    }

    fn register(&mut self) -> Result<(u32, Register)> {
        let place = self.tokens.place();
        let token = self.tokens.word()?;
        let mut index = bits(token, 0, 11);
        let kind = match bits(token, 28, 3) | bits(token, 11, 2) << 3 {
            3 if self.profile.stage == Stage::Pixel => RegisterKind::Texture,
            6 if self.profile.major == 3 => RegisterKind::Output,
            bank @ 11..=13 => {
                index += (bank - 10) << 11;
                RegisterKind::Float
            }
            number => RegisterKind::numbered(number)
                .ok_or_else(|| place.fault(format!("there is no register type {number}")))?,
        };
        Ok((token, kind.at(index)))
    }
}
