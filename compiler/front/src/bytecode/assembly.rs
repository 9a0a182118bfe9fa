//! Parses shader assembly into a [`Program`].
//!
//! Lines matter only to `;` comments: a macro may put several instructions on one.

use fxport_bytecode::fault::{Fault, Place, Result};
use fxport_bytecode::opcodes;
use fxport_bytecode::opcodes::{OpcodeInfo, Operands};
use fxport_bytecode::program::{
    COMPARISONS, DIMENSIONS, Destination, Detail, Instruction, Modifier, NAMED, PREFIXES, Program,
    Register, RegisterKind, Relative, SHIFTS, SUFFIXES, Source, USAGES, XYZW, spelt,
};
use fxport_ir::Semantic;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Profile, Stage};
use fxport_ir::source::Span;
use smallvec::SmallVec;

use crate::preprocess::{Kind, Token};

/// `span` is where the text lies, in case there is none.
pub(super) fn parse(tokens: &[Token], span: Span) -> Result<Program> {
    let tokens: Vec<_> = without_comments(tokens).collect();
    let mut parser = Parser {
        rest: &tokens,
        last: span,
    };
    let place = parser.place();
    let Some((profile, length)) = version(&tokens) else {
        return Err(place
            .fault("shader assembly has to start with its version")
            .help("the versions are vs_1_1 to vs_3_0 and ps_1_1 to ps_3_0"));
    };
    parser.rest = &tokens[length..];
    let mut instructions = Vec::new();
    while !parser.rest.is_empty() {
        instructions.push(parser.instruction(profile)?);
    }
    Ok(Program {
        profile,
        instructions,
        has_table: false,
        constants: Vec::new(),
        preshader: None,
        place,
    })
}

pub(super) fn starts_with_version(tokens: &[Token]) -> bool {
    version(
        &without_comments(tokens)
            .take(4)
            .collect::<SmallVec<[_; 4]>>(),
    )
    .is_some()
}

fn without_comments<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = Token<'a>> {
    let mut in_comment = false;
    tokens.iter().copied().filter(move |token| {
        in_comment = token.kind == Kind::Semicolon || (in_comment && !token.starts_line);
        !in_comment
    })
}

/// The profile that the first tokens spell, and how many they are: `vs.1.1` is three.
fn version(tokens: &[Token]) -> Option<(Profile, usize)> {
    let joined = tokens
        .iter()
        .skip(1)
        .take(3)
        .take_while(|token| !token.follows_space && !token.starts_line);
    let length = 1 + joined.count();
    let text = tokens
        .get(..length)?
        .iter()
        .map(|token| token.text)
        .collect::<String>()
        .to_ascii_lowercase();
    let [stage, major, minor] = text
        .split(['.', '_'])
        .collect::<SmallVec<[_; 3]>>()
        .into_inner()
        .ok()?;
    let stage = spelt(&[("vs", Stage::Vertex), ("ps", Stage::Pixel)], stage)?;
    let minor = spelt(&[("x", 1), ("a", 1), ("b", 1), ("sw", 0xFF)], minor)
        .or_else(|| minor.parse().ok())?;
    Some((opcodes::profile(stage, major.parse().ok()?, minor)?, length))
}

struct Parser<'t, 'a> {
    rest: &'t [Token<'a>],
    /// The token before `rest`.
    last: Span,
}

/// A register with all that is written around it.
struct Operand {
    source: Source,
    /// The components after the dot.
    lanes: SmallVec<[u8; 4]>,
    place: Place,
}

impl<'a> Parser<'_, 'a> {
    fn place(&self) -> Place {
        Place::Text(self.rest.first().map_or(self.last, Token::span))
    }

    fn accept(&mut self, kind: Kind) -> Option<&'a str> {
        let (token, rest) = self
            .rest
            .split_first()
            .filter(|(token, _)| token.kind == kind)?;
        (self.rest, self.last) = (rest, token.span());
        Some(token.text)
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Result<&'a str> {
        self.accept(kind).ok_or_else(|| self.expected(what))
    }

    fn expected(&self, what: &str) -> Fault {
        match self.rest.first() {
            Some(token) => self
                .place()
                .fault(format!("expected {what}, found `{}`", token.text)),
            None => self.place().fault(format!("expected {what} after this")),
        }
    }

    fn instruction(&mut self, profile: Profile) -> Result<Instruction> {
        let coissued = self.accept(Kind::Plus).is_some();
        let mut predicate = None;
        if self.accept(Kind::OpenParen).is_some() {
            predicate = Some(self.operand()?.source);
            self.expect(Kind::CloseParen, "`)`")?;
        }
        let place = self.place();
        let word = self.expect(Kind::Identifier, "an instruction")?;
        let (info, suffixes) = find_opcode(word, profile, place)?;
        let destination = info
            .has_destination()
            .then(|| self.operand()?.into_destination())
            .transpose()?;
        let (detail, sources) = (Detail::None, SmallVec::new());
        let mut instruction = Instruction {
            info,
            detail,
            coissued,
            predicate,
            destination,
            sources,
            place,
        };
        for suffix in suffixes.split('_').filter(|suffix| !suffix.is_empty()) {
            apply_suffix(&mut instruction, suffix).ok_or_else(|| {
                place.fault(format!("`{}` has no modifier `_{suffix}`", info.name))
            })?;
        }
        if let Operands::Defines(kind) = info.operands {
            instruction.detail = self.values(kind)?;
        } else if destination.is_none() && info.sources > 0 {
            instruction.sources.push(self.operand()?.source);
        }
        while self.accept(Kind::Comma).is_some() {
            instruction.sources.push(self.operand()?.source);
        }
        opcodes::check(&instruction, profile).map(|()| instruction)
    }

    fn values(&mut self, kind: RegisterKind) -> Result<Detail> {
        let mut values = [0.0; 4];
        for value in &mut values[..if kind == RegisterKind::Bool { 1 } else { 4 }] {
            self.expect(Kind::Comma, "`,` and a value")?;
            *value = self.number()?;
        }
        Ok(Detail::Values(if kind == RegisterKind::Float {
            values
        } else {
            values.map(f64::trunc)
        }))
    }

    fn number(&mut self) -> Result<f64> {
        let sign = if self.accept(Kind::Minus).is_some() {
            -1.0
        } else {
            1.0
        };
        self.accept(Kind::Plus);
        let token = self.rest.first().ok_or_else(|| self.expected("a number"))?;
        let magnitude = match token.kind {
            Kind::Identifier => spelt(&[("true", 1.0), ("false", 0.0)], token.text),
            Kind::Float if token.text.starts_with("1.#INF") => Some(f32::INFINITY),
            _ => match token.text.strip_prefix("0x") {
                Some(digits) => u32::from_str_radix(digits, 16)
                    .ok()
                    .map(|number| number as f32),
                None => token.text.trim_end_matches(['f', 'F']).parse().ok(),
            },
        };
        let magnitude = magnitude.ok_or_else(|| self.expected("a number"))?;
        self.accept(token.kind);
        Ok(sign * f64::from(magnitude))
    }

    fn operand(&mut self) -> Result<Operand> {
        let place = self.place();
        let mut modifier = if self.accept(Kind::Bang).is_some() {
            Modifier::Not
        } else {
            Modifier::None
        };
        let mut negate = false;
        if self.rest.first().is_some_and(|token| token.text == "1") {
            self.accept(Kind::Integer);
            self.expect(Kind::Minus, "`-` and a register")?;
            modifier = Modifier::Complement;
        } else {
            negate = self.accept(Kind::Minus).is_some();
        }
        let name = self.name("a register", &mut modifier)?;
        let is_indexed = self.accept(Kind::OpenBracket).is_some();
        let mut register = find_register(name, is_indexed, Place::Text(self.last))?;
        let relative = if is_indexed {
            self.index(&mut register)?
        } else {
            None
        };
        // `c[a0.x]_abs`
        if is_indexed
            && self
                .rest
                .first()
                .is_some_and(|token| token.text.starts_with('_'))
        {
            self.name("a modifier", &mut modifier)?;
        }
        let lanes = self.lanes(&mut modifier)?;
        // A short swizzle repeats its last component.
        let swizzle = lanes.last().map_or(XYZW, |last| {
            XYZW.map(|at| *lanes.get(usize::from(at)).unwrap_or(last))
        });
        Ok(Operand {
            source: Source {
                register,
                relative,
                swizzle,
                modifier,
                negate,
            },
            lanes,
            place,
        })
    }

    /// A word without the source modifier at its end, which goes to `modifier`.
    fn name(&mut self, what: &str, modifier: &mut Modifier) -> Result<&'a str> {
        let word = self.expect(Kind::Identifier, what)?;
        let Some((name, suffix)) = word.split_once('_') else {
            return Ok(word);
        };
        let place = Place::Text(self.last);
        if *modifier != Modifier::None {
            return Err(place.fault("a register takes only one modifier"));
        }
        *modifier = spelt(&SUFFIXES, suffix)
            .ok_or_else(|| place.fault(format!("there is no modifier `_{suffix}`")))?;
        Ok(name)
    }

    fn lanes(&mut self, modifier: &mut Modifier) -> Result<SmallVec<[u8; 4]>> {
        if self.accept(Kind::Dot).is_none() {
            return Ok(SmallVec::new());
        }
        let letters = self.name("components", modifier)?;
        let lane = |letter: char| {
            "xyzwrgba"
                .find(letter.to_ascii_lowercase())
                .map(|position| position as u8 % 4)
        };
        let lanes: Option<SmallVec<_>> = letters.chars().map(lane).collect();
        lanes
            .filter(|lanes| (1..=4).contains(&lanes.len()))
            .ok_or_else(|| Place::Text(self.last).fault(format!("`{letters}` is not a swizzle")))
    }

    /// The sum inside `c[a0.x + 4]`, whose numbers are added to `register`.
    fn index(&mut self, register: &mut Register) -> Result<Option<Relative>> {
        let mut relative = None;
        loop {
            if let Some(digits) = self.accept(Kind::Integer) {
                register.index = register
                    .index
                    .saturating_add(digits.parse().unwrap_or(u32::MAX));
            } else if relative.is_none() {
                let name = self.expect(Kind::Identifier, "a number, `a0` or `aL`")?;
                let register = find_register(name, false, Place::Text(self.last))?;
                let lane = self
                    .lanes(&mut Modifier::Not)?
                    .first()
                    .copied()
                    .unwrap_or(0);
                relative = Some(Relative { register, lane });
            } else {
                return Err(self.expected("a number"));
            }
            if self.accept(Kind::Plus).is_none() {
                return self.expect(Kind::CloseBracket, "`]`").map(|_| relative);
            }
        }
    }
}

impl Operand {
    fn into_destination(self) -> Result<Destination> {
        let Source {
            register,
            relative,
            modifier,
            negate,
            ..
        } = self.source;
        if negate || modifier != Modifier::None {
            return Err(self.place.fault("a destination takes no modifier"));
        }
        if !self.lanes.is_sorted_by(|left, right| left < right) {
            return Err(self
                .place
                .fault("a write mask has to name its components once each, in order"));
        }
        let mask = self
            .lanes
            .iter()
            .map(|lane| 1 << lane)
            .reduce(|mask, bit| mask | bit)
            .unwrap_or(0xF);
        Ok(Destination {
            relative,
            mask,
            ..Destination::whole(register)
        })
    }
}

/// The instruction that `word` names, and the modifiers after the name.
fn find_opcode(word: &str, profile: Profile, place: Place) -> Result<(&'static OpcodeInfo, &str)> {
    let is_whole = opcodes::all().any(|info| info.name.eq_ignore_ascii_case(word));
    let (name, suffixes) = word
        .split_once('_')
        .filter(|_| !is_whole)
        .unwrap_or((word, ""));
    let compares = suffixes
        .split('_')
        .any(|suffix| spelt(&COMPARISONS, suffix).is_some());
    let named = || opcodes::all().filter(|info| info.name.eq_ignore_ascii_case(name));
    if let Some(info) = named().find(|info| info.suits(profile) && info.compares() == compares) {
        return Ok((info, suffixes));
    }
    Err(match named().find(|info| info.suits(profile)) {
        Some(_) if compares => place.fault(format!("`{name}` takes no comparison")),
        Some(_) => place.fault(format!("`{name}` needs a comparison, as in `{name}_lt`")),
        None if named().next().is_some() => {
            place.fault(format!("{profile} has no instruction `{name}`"))
        }
        None => place.report(
            Report::error(format!("there is no instruction `{name}`"))
                .suggest(name, opcodes::all().map(|info| info.name)),
        ),
    })
}

/// A name before a bracket may leave out its number.
fn find_register(name: &str, is_indexed: bool, place: Place) -> Result<Register> {
    let (prefix, digits) = name.split_at(
        name.find(|letter: char| letter.is_ascii_digit())
            .unwrap_or(name.len()),
    );
    let index = if is_indexed && digits.is_empty() {
        Some(0)
    } else {
        digits.parse().ok()
    };
    spelt(&NAMED, name)
        .or_else(|| Some(spelt(&PREFIXES, prefix)?.at(index?)))
        .ok_or_else(|| place.fault(format!("there is no register `{name}`")))
}

/// Gives `None` if the instruction has no such modifier.
fn apply_suffix(instruction: &mut Instruction, suffix: &str) -> Option<()> {
    if let Some(comparison) = spelt(&COMPARISONS, suffix) {
        instruction.detail = Detail::Comparison(comparison);
        return Some(());
    }
    let Some(destination) = &mut instruction.destination else {
        // `if_pred` and `callnz_pred` are other spellings of the plain instructions.
        return suffix.eq_ignore_ascii_case("pred").then_some(());
    };
    match suffix.to_ascii_lowercase().as_str() {
        "sat" => destination.saturate = true,
        "pp" => destination.partial_precision = true,
        "centroid" => destination.centroid = true,
        _ if instruction.info.operands != Operands::Declares => {
            destination.shift = spelt(&SHIFTS, suffix)?
        }
        _ if destination.register.kind == RegisterKind::Sampler => {
            instruction.detail = Detail::Dimension(spelt(&DIMENSIONS, suffix)?);
        }
        _ => {
            let semantic = Some(Semantic::parse(suffix))
                .filter(|it| USAGES.contains(&it.usage) && it.index < 16);
            instruction.detail = Detail::Semantic(semantic?);
        }
    }
    Some(())
}
