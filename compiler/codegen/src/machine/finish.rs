//! Turns allocated code into a [`Program`]: its definitions, declarations, addresses and constant table.

use std::collections::BTreeMap;

use fxport_bytecode::fault::Place as Position;
use fxport_bytecode::opcodes::{self, Opcode, Operands};
use fxport_bytecode::program::{
    self, Destination, Detail, Modifier, Program, Register, RegisterKind, Relative, Source,
};

use super::constants::Constants;
use super::rules::{self, Request};
use super::{Code, Extra, Instruction, Lanes, Operand, Place, mask_of, sole, straight};
use crate::evaluate::{Evaluated, Port};
use crate::graph::{Bank, Graph, Rounds, TestKind, Value};
use crate::limits::{Excess, Failure, Resource};
use crate::parameters::Parameters;
use crate::preshader;
use crate::samplers::Samplers;

/// `D3DSINCOSCONST1` and `D3DSINCOSCONST2`, which `sincos` takes below model 3.
const SINCOS_CONSTANTS: [[f64; 4]; 2] = [
    [
        -1.550_099_2e-6,
        -2.170_138_9e-5,
        0.002_604_166_7,
        0.000_260_416_68,
    ],
    [-0.020_833_334, -0.125, 1.0, 0.5],
];

pub(super) fn finish(
    code: &Code,
    graph: &Graph,
    shader: &Evaluated,
    parameters: &Parameters,
    samplers: &mut Samplers,
) -> Result<Program, Failure> {
    let lookups = code.instructions.iter().filter_map(|it| {
        if let Extra::Lookup(lookup) = it.extra {
            Some(lookup)
        } else {
            None
        }
    });
    samplers.assign(lookups)?;
    let constants = Constants::new(code, graph, parameters)?;
    let (inputs, out) = Default::default();
    let mut writer = Writer {
        code,
        graph,
        samplers,
        constants,
        inputs,
        out,
        sincos: None,
        addresses: [None; 4],
    };
    writer.number_inputs()?;
    writer.pack_widest_first()?;
    for position in 0..code.instructions.len() {
        writer.instruction(position)?;
    }
    writer.constants.check(graph)?;

    let mut instructions = writer.definitions();
    instructions.extend(writer.declarations(shader)?);
    instructions.append(&mut writer.out);
    let mut constants = writer.samplers.table(parameters);
    for (&(bank, _), &(first, count)) in &writer.constants.banks {
        if let Bank::Parameter(parameter) = bank {
            constants.push(parameters.constant(parameter, first, count));
        }
    }
    let computed = writer
        .constants
        .packed
        .iter()
        .filter(|packed| packed.is_computed);
    let outputs: Vec<_> = computed
        .map(|packed| (packed.register.index, packed.values))
        .collect();
    let preshader = (!outputs.is_empty())
        .then(|| preshader::generate(graph, parameters, &outputs))
        .transpose()?;
    Ok(Program {
        profile: code.model.profile,
        instructions,
        has_table: true,
        constants,
        preshader,
        place: Position::NONE,
    })
}

struct Writer<'a, 's> {
    code: &'a Code,
    graph: &'a Graph,
    samplers: &'a Samplers<'s>,
    constants: Constants,
    /// Each input that is read: its final register, and a mask of the lanes.
    inputs: BTreeMap<Register, (Register, u8)>,
    sincos: Option<[Register; 2]>,
    /// What each lane of `a0` holds.
    addresses: Lanes<Value>,
    out: Vec<program::Instruction>,
}

impl Writer<'_, '_> {
    fn number_inputs(&mut self) -> Result<(), Excess> {
        let model = self.code.model;
        for read in self
            .code
            .instructions
            .iter()
            .flat_map(Instruction::operands)
            .filter_map(Operand::read)
        {
            if let Place::Real(register) = read.place
                && register.kind != RegisterKind::Temporary
            {
                let highest = read.picks.into_iter().flatten().max().unwrap_or(0);
                self.inputs.entry(register).or_insert((register, 0)).1 |= (2 << highest) - 1;
            }
        }
        let has_semantics = !model.is_pixel() || model.is_model_3();
        let mut count = 0;
        for (register, _) in self
            .inputs
            .values_mut()
            .filter(|it| has_semantics && it.0.kind == RegisterKind::Input)
        {
            (register.index, count) = (count as u32, count + 1);
        }
        Excess::check(
            Resource::Inputs,
            count,
            if model.is_pixel() { 10 } else { 16 },
        )
    }

    /// Narrow requests then fill the gaps that wide ones leave.
    fn pack_widest_first(&mut self) -> Result<(), Excess> {
        let mut requests: Vec<_> = self
            .code
            .instructions
            .iter()
            .filter_map(|it| Request::of(self.code.model, it))
            .collect();
        requests.retain(|request| request.len() > 1);
        requests.sort_by_key(|request| !request.len());
        requests
            .iter()
            .try_for_each(|request| self.constants.pack(self.graph, request).map(drop))
    }

    fn instruction(&mut self, position: usize) -> Result<(), Excess> {
        let instruction = &self.code.instructions[position];
        let (opcode, lane) = (instruction.opcode, self.address(position)?);
        let mut sources = self.sources(instruction, lane)?;
        let mut destination = instruction.write.map(|write| Destination {
            mask: if let Extra::Mask(mask) = instruction.extra {
                mask
            } else {
                write.mask
            },
            saturate: write.saturate,
            ..Destination::whole(self.register(write.place))
        });
        let bank = |parameter, kind| self.constants.banks[&(Bank::Parameter(parameter), kind)].0;
        let (named, detail) = match instruction.extra {
            Extra::None | Extra::Mask(_) => (None, Detail::None),
            Extra::Lookup(lookup) => (Some(self.samplers.register(lookup.sampler)), Detail::None),
            Extra::Test(TestKind::Compare(comparison)) => (None, Detail::Comparison(comparison)),
            Extra::Test(TestKind::Cleared(flag)) => {
                (Some(bank(flag, RegisterKind::Bool)), Detail::None)
            }
            Extra::Rounds(Rounds::Parameter(count)) => {
                (Some(bank(count, RegisterKind::Integer)), Detail::None)
            }
            Extra::Rounds(Rounds::Fixed(count)) => {
                (Some(self.constants.counts[&count]), Detail::None)
            }
        };
        named
            .into_iter()
            .for_each(|register| sources.insert(sources.len().min(1), Source::whole(register)));
        match opcode {
            Opcode::Nop => return Ok(()),
            Opcode::TexKill => {
                destination = sources
                    .pop()
                    .map(|source| Destination::whole(source.register))
            }
            Opcode::SinCos if !self.code.model.is_model_3() => {
                let floats = &mut self.constants.floats;
                sources.extend(
                    self.sincos
                        .get_or_insert_with(|| [0, 1].map(|_| floats.take(None, 1)))
                        .map(Source::whole),
                );
            }
            _ if instruction.is_flow() => self.addresses = [None; 4],
            _ => {}
        }
        let plain =
            program::Instruction::new(opcodes::find(opcode, sources.len()), destination, &sources);
        self.out.push(program::Instruction { detail, ..plain });
        Ok(())
    }

    /// Puts an instruction's address into `a0` unless it is there, and gives its lane.
    fn address(&mut self, position: usize) -> Result<u8, Excess> {
        let address_of = |it: &Instruction| {
            it.index
                .zip(it.sources.iter().find_map(|source| source.read()?.address))
        };
        let Some((index, address)) = address_of(&self.code.instructions[position]) else {
            return Ok(0);
        };
        if let Some(lane) = self
            .addresses
            .iter()
            .position(|&held| held == Some(address))
        {
            return Ok(lane as u8);
        }
        let is_model_1 = self.code.model.is_model_1();
        let mut source = index;
        let lane = match &mut source {
            Operand::Read(read) if !is_model_1 => {
                // The addresses that soon follow in other lanes of the register come along.
                let (own, mut unchanged) = (read.picks[0].unwrap_or(0), 0xF);
                read.picks = straight(1 << own);
                for next in self.code.instructions[position..]
                    .iter()
                    .take(64)
                    .take_while(|it| !it.is_flow())
                {
                    if let Some((Operand::Read(other), address)) = address_of(next)
                        && let Some(lane) = other.picks[0].filter(|lane| {
                            other.bare() == read.bare() && unchanged >> lane & 1 != 0
                        })
                    {
                        (
                            read.picks[usize::from(lane)],
                            self.addresses[usize::from(lane)],
                        ) = (Some(lane), Some(address));
                    }
                    unchanged &= !next
                        .write
                        .filter(|write| write.place == read.place)
                        .map_or(0, |write| write.mask);
                }
                own
            }
            _ => 0,
        };
        self.addresses[usize::from(lane)] = Some(address);
        let destination = Destination {
            mask: source.mask(),
            ..Destination::whole(RegisterKind::Address.at(0))
        };
        let sources = self.sources(&Instruction::new(Opcode::Mov, None, &[source]), 0)?;
        let info = opcodes::find(
            if is_model_1 {
                Opcode::Mov
            } else {
                Opcode::Mova
            },
            1,
        );
        self.out
            .push(program::Instruction::new(info, Some(destination), &sources));
        Ok(lane)
    }

    fn sources(
        &mut self,
        instruction: &Instruction,
        address_lane: u8,
    ) -> Result<Vec<Source>, Excess> {
        let model = self.code.model;
        let request = Request::of(model, instruction).filter(|request| request.len() > 0);
        let packed = request
            .map(|request| self.constants.pack(self.graph, &request))
            .transpose()?;
        let is_face = |place| place == Place::Real(RegisterKind::Pixel.at(1));
        let source = |operand: &Operand| match *operand {
            Operand::Read(read) => Source {
                register: self.register(read.place),
                relative: read.address.map(|_| Relative {
                    register: RegisterKind::Address.at(0),
                    lane: address_lane,
                }),
                swizzle: if is_face(read.place) {
                    program::XYZW
                } else {
                    swizzle(read.picks, rules::reads_straight(model, instruction))
                },
                modifier: if read.abs {
                    Modifier::Abs
                } else {
                    Modifier::None
                },
                negate: read.negate,
            },
            Operand::Fixed(values) => {
                let packed =
                    &self.constants.packed[packed.expect("the rules admit the instruction")];
                let (values, negate) = rules::without_sign(model, instruction, values);
                let is_straight = rules::reads_straight(model, instruction);
                let stays = |lane: usize| {
                    (is_straight || sole(&values).is_none()) && packed.values[lane] == values[lane]
                };
                let picks = std::array::from_fn(|lane| {
                    let found = if stays(lane) {
                        Some(lane)
                    } else {
                        packed.values.iter().position(|&it| it == values[lane])
                    };
                    values[lane].and(found.map(|lane| lane as u8))
                });
                Source {
                    swizzle: swizzle(picks, is_straight),
                    negate,
                    ..Source::whole(packed.register)
                }
            }
        };
        Ok(instruction.sources.iter().map(source).collect())
    }

    fn register(&self, place: Place) -> Register {
        match place {
            Place::Real(register) => self.inputs.get(&register).map_or(register, |input| input.0),
            Place::Constant(bank, offset) => {
                RegisterKind::Float
                    .at(self.constants.banks[&(bank, RegisterKind::Float)].0.index + offset)
            }
            Place::Virtual(_) => unreachable!("every register that is read has been written"),
        }
    }

    fn definitions(&self) -> Vec<program::Instruction> {
        let mut definitions: Vec<_> = self
            .sincos
            .into_iter()
            .flatten()
            .zip(SINCOS_CONSTANTS)
            .collect();
        for packed in self
            .constants
            .packed
            .iter()
            .filter(|packed| !packed.is_computed)
        {
            let number = |value: Option<Value>| {
                value
                    .and_then(|it| self.graph.number(it))
                    .unwrap_or(0.0)
                    .into()
            };
            definitions.push((packed.register, packed.values.map(number)));
        }
        for (&(bank, _), &(first, _)) in &self.constants.banks {
            if let Bank::Table(table) = bank {
                let rows = (first.index..).zip(&self.graph.tables[table]);
                definitions
                    .extend(rows.map(|(index, row)| (first.kind.at(index), row.map(f64::from))));
            }
        }
        definitions.extend(
            self.constants
                .counts
                .iter()
                .map(|(&count, &register)| (register, [count.into(), 0.0, 0.0, 0.0])),
        );
        definitions.sort_by_key(|definition| definition.0);
        let define = |(register, values): (Register, _)| {
            let info =
                opcodes::all().find(|info| info.operands == Operands::Defines(register.kind));
            let plain = program::Instruction::new(
                info.expect("constants can be defined"),
                Some(Destination::whole(register)),
                &[],
            );
            program::Instruction {
                detail: Detail::Values(values),
                ..plain
            }
        };
        definitions.into_iter().map(define).collect()
    }

    fn declarations(&self, shader: &Evaluated) -> Result<Vec<program::Instruction>, Excess> {
        let model = self.code.model;
        let declare = |destination, detail| program::Instruction {
            detail,
            ..program::Instruction::new(opcodes::find(Opcode::Dcl, 0), Some(destination), &[])
        };
        let input = |port: &Port| {
            let &(register, read) = self.inputs.get(&port.register)?;
            let is_whole = !model.is_pixel() || register == RegisterKind::Pixel.at(1);
            let centroid =
                port.is_centroid && model.is_pixel() && register.kind != RegisterKind::Pixel;
            let has_semantic =
                register.kind == RegisterKind::Input && (!model.is_pixel() || model.is_model_3());
            let detail = if has_semantic {
                Detail::Semantic(port.semantic.clone())
            } else {
                Detail::None
            };
            Some(declare(
                Destination {
                    mask: if is_whole { 0xF } else { read },
                    centroid,
                    ..Destination::whole(register)
                },
                detail,
            ))
        };
        let mut declarations: Vec<_> = shader.inputs.iter().filter_map(input).collect();
        let register =
            |declaration: &program::Instruction| declaration.destination.map(|it| it.register);
        declarations.sort_by_key(register);
        declarations.dedup_by_key(|declaration| register(declaration));
        let samplers = self.samplers.declarations();
        declarations.extend(samplers.map(|(register, kind)| {
            declare(Destination::whole(register), Detail::Dimension(kind))
        }));
        let outputs = || {
            shader
                .outputs
                .iter()
                .filter(|port| port.register.kind == RegisterKind::Output)
        };
        declarations.extend(outputs().map(|port| {
            let destination = Destination {
                mask: (1 << port.width) - 1,
                ..Destination::whole(port.register)
            };
            declare(destination, Detail::Semantic(port.semantic.clone()))
        }));
        Excess::check(Resource::Outputs, outputs().count(), 12).map(|()| declarations)
    }
}

/// A whole swizzle for some picks. A single number is replicated, as scalar instructions demand.
fn swizzle(picks: Lanes<u8>, is_straight: bool) -> [u8; 4] {
    let spare = picks.into_iter().flatten().last().unwrap_or(0);
    let filled = picks.map(|pick| pick.unwrap_or(spare));
    if !is_straight && sole(&picks).is_some() || mask_of(&picks) == 0 {
        filled
    } else {
        rules::common_swizzle(picks).unwrap_or(filled)
    }
}
