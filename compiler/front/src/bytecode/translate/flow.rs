//! Walks a program's instructions in order: branches, loops, subroutines and paired instructions.
//!
//! A subroutine shares every register with its caller, so it is written out in place at each call.

use fxport_bytecode::fault::Result;
use fxport_bytecode::opcodes::{Opcode, is_pixel_1};
use fxport_bytecode::program::{Instruction, RegisterKind, Source};
use fxport_ir::limits::{MAX_DYNAMIC_ROUNDS, MAX_EXPRESSIONS, MAX_NESTING, MAX_SUBROUTINE_GROWTH};
use fxport_ir::{self as ir, BinaryOp, Block, Loop, Math, Scalar, Statement, Type};
use rustc_hash::FxHashMap;

use super::operands::{Store, pick};
use super::{Node, Translator};

pub(super) fn main(translator: &mut Translator) -> Result<()> {
    let program = translator.program;
    let mut labels = FxHashMap::default();
    for (position, instruction) in program.instructions.iter().enumerate() {
        if instruction.info.opcode == Opcode::Label
            && labels.insert(label(instruction)?, position + 1).is_some()
        {
            return Err(instruction.place.fault(format!(
                "`{}` is defined twice",
                instruction.sources[0].register
            )));
        }
    }
    let steps_left = program.instructions.len() * MAX_SUBROUTINE_GROWTH;
    let mut walk = Walk {
        translator,
        labels,
        next: 0,
        calls: Vec::new(),
        depth: 0,
        in_loop: false,
        steps_left,
    };
    walk.routine()?;
    if is_pixel_1(program.profile) {
        let (code, color) = (
            translator.code,
            translator.variable(RegisterKind::Temporary.at(0)),
        );
        let output =
            translator
                .interface
                .register(code, RegisterKind::Color.at(0), None, program.place)?;
        code.assign(output, color);
    }
    Ok(())
}

fn label(instruction: &Instruction) -> Result<u32> {
    match instruction.sources[0].register {
        register if register.kind == RegisterKind::Label => Ok(register.index),
        register => Err(instruction
            .place
            .fault(format!("`{register}` is not a label"))),
    }
}

struct Walk<'w, 'a, 'm> {
    translator: &'w mut Translator<'a, 'm>,
    /// Where each subroutine's instructions start.
    labels: FxHashMap<u32, usize>,
    next: usize,
    calls: Vec<u32>,
    depth: usize,
    in_loop: bool,
    steps_left: usize,
}

impl<'a> Walk<'_, 'a, '_> {
    /// Up to `ret`, the next label or the end.
    fn routine(&mut self) -> Result<()> {
        match self.run()? {
            Some(end) if !matches!(end.info.opcode, Opcode::Ret | Opcode::Label) => Err(end
                .place
                .fault(format!("this `{}` ends no block", end.info.name))),
            _ => Ok(()),
        }
    }

    /// Translates up to an instruction that ends a block, and gives that one.
    fn run(&mut self) -> Result<Option<&'a Instruction>> {
        while let Some(instruction) = self.advance()? {
            match instruction.info.opcode {
                Opcode::Else
                | Opcode::EndIf
                | Opcode::EndRep
                | Opcode::EndLoop
                | Opcode::Ret
                | Opcode::Label => {
                    return Ok(Some(instruction));
                }
                Opcode::Nop | Opcode::Dcl | Opcode::Def => {}
                Opcode::If => self.nested(instruction, Self::branch)?,
                Opcode::Rep | Opcode::Loop => self.nested(instruction, Self::repeat)?,
                Opcode::Call => self.nested(instruction, Self::call)?,
                Opcode::Break if !self.in_loop => {
                    return Err(instruction.place.fault("there is no loop to break"));
                }
                Opcode::Break => self.conditional(instruction, 0, vec![Statement::Break])?,
                Opcode::TexKill => self.translator.kill(instruction)?,
                Opcode::TexPad => self.translator.pad(instruction)?,
                Opcode::TexDepth | Opcode::TexM3x2Depth => self.translator.depth(instruction)?,
                _ => self.compute(instruction)?,
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<Option<&'a Instruction>> {
        let Some(instruction) = self.translator.program.instructions.get(self.next) else {
            return Ok(None);
        };
        if self.steps_left == 0 {
            let message = format!(
                "subroutine calls may make a shader at most {MAX_SUBROUTINE_GROWTH} times as long"
            );
            return Err(instruction.place.fault(message));
        }
        if self.translator.code.module().expressions.len() > MAX_EXPRESSIONS {
            return Err(instruction.place.fault(format!(
                "an effect is limited to {MAX_EXPRESSIONS} expressions"
            )));
        }
        (self.next, self.steps_left) = (self.next + 1, self.steps_left - 1);
        Ok(Some(instruction))
    }

    fn nested(
        &mut self,
        start: &Instruction,
        walk: fn(&mut Self, &Instruction) -> Result<()>,
    ) -> Result<()> {
        if self.depth == MAX_NESTING {
            return Err(start.place.fault(format!(
                "flow control is limited to {MAX_NESTING} levels of nesting"
            )));
        }
        self.depth += 1;
        ir::with_stack(|| walk(self, start))?;
        self.depth -= 1;
        Ok(())
    }

    /// The block that `start` opens, and which of `ends` closes it. `closer` names the last of them.
    fn block(
        &mut self,
        start: &Instruction,
        ends: &[Opcode],
        closer: &str,
    ) -> Result<(Block, Opcode)> {
        let outer = self.translator.code.replace_block(Block::new());
        match self.run()?.map(|end| end.info.opcode) {
            Some(end) if ends.contains(&end) => {
                Ok((self.translator.code.replace_block(outer), end))
            }
            _ => Err(start
                .place
                .fault(format!("this `{}` has no `{closer}`", start.info.name))),
        }
    }

    /// Runs `accept` if the sources after the first `operands` say so, or if there are none.
    fn conditional(
        &mut self,
        instruction: &Instruction,
        operands: usize,
        accept: Block,
    ) -> Result<()> {
        let code = self.translator.code;
        if instruction.sources.len() == operands {
            accept
                .into_iter()
                .for_each(|statement| code.push(statement));
        } else {
            let condition = self.translator.comparison(instruction, &[0])?;
            code.push(Statement::If {
                condition,
                accept,
                reject: Block::new(),
            });
        }
        Ok(())
    }

    fn branch(&mut self, start: &Instruction) -> Result<()> {
        let condition = self.translator.comparison(start, &[0])?;
        let (accept, end) = self.block(start, &[Opcode::Else, Opcode::EndIf], "endif")?;
        let reject = if end == Opcode::Else {
            self.block(start, &[Opcode::EndIf], "endif")?.0
        } else {
            Block::new()
        };
        self.translator.code.push(Statement::If {
            condition,
            accept,
            reject,
        });
        Ok(())
    }

    /// The `i#` holds the count of rounds, and for `loop` also the start and the step of `aL`.
    fn repeat(&mut self, start: &Instruction) -> Result<()> {
        let code = self.translator.code;
        let [count, first, step] =
            self.loop_numbers(&start.sources[start.sources.len() - 1], start)?;
        let round = code.variable("round", Type::INT);
        code.assign(round, code.int(0));
        let outer = (
            self.translator.counter,
            std::mem::replace(&mut self.in_loop, true),
        );
        let mut body;
        if start.info.opcode == Opcode::Loop {
            let counter = code.variable("aL", Type::INT);
            code.assign(counter, first);
            self.translator.counter = Some(counter);
            body = self.block(start, &[Opcode::EndLoop], "endloop")?.0;
            body.extend(code.block(|| code.assign(counter, code.add(counter, step))));
        } else {
            body = self.block(start, &[Opcode::EndRep], "endrep")?.0;
        }
        body.extend(code.block(|| code.assign(round, code.add(round, code.int(1)))));
        (self.translator.counter, self.in_loop) = outer;
        let count = code.math(
            Math::Min,
            &[count, code.int(MAX_DYNAMIC_ROUNDS.cast_signed())],
        );
        code.push(Statement::Loop(Box::new(Loop::new(
            code.binary(BinaryOp::Less, round, count),
            body,
        ))));
        Ok(())
    }

    fn loop_numbers(&mut self, source: &Source, start: &Instruction) -> Result<[Node; 3]> {
        if source.register.kind != RegisterKind::Integer {
            return Err(start.place.fault(format!(
                "a loop is counted by an `i#`, not by `{}`",
                source.register
            )));
        }
        let (code, register) = (
            self.translator.code,
            self.translator
                .register(source.register, None, start.place)?,
        );
        Ok([0, 1, 2].map(|lane| code.convert(pick(code, register, &[lane]), Scalar::Int)))
    }

    fn call(&mut self, call: &Instruction) -> Result<()> {
        let (label, name) = (label(call)?, call.sources[0].register);
        let start = *self
            .labels
            .get(&label)
            .ok_or_else(|| call.place.fault(format!("there is no `label {name}`")))?;
        if self.calls.contains(&label) {
            return Err(call.place.fault(format!("`{name}` calls itself")));
        }
        self.calls.push(label);
        let caller = (
            std::mem::replace(&mut self.next, start),
            std::mem::take(&mut self.in_loop),
        );
        let outer = self.translator.code.replace_block(Block::new());
        self.routine()?;
        let body = self.translator.code.replace_block(outer);
        (self.next, self.in_loop) = caller;
        self.calls.pop();
        self.conditional(call, 1, body)
    }

    /// An instruction with a result. A partner reads the registers as they were before both.
    fn compute(&mut self, instruction: &Instruction) -> Result<()> {
        let code = self.translator.code;
        let Store { place, mut value } = self
            .translator
            .result(instruction, |it, lanes| it.arithmetic(instruction, lanes))?;
        let written = instruction
            .destination
            .map(|destination| destination.register);
        let partner = self
            .translator
            .program
            .instructions
            .get(self.next)
            .filter(|next| {
                next.coissued
                    && next.info.is_arithmetic()
                    && next.sources.iter().any(|it| Some(it.register) == written)
            });
        if let Some(partner) = partner {
            self.next += 1;
            value = code.define("paired", value);
            let store = self
                .translator
                .result(partner, |it, lanes| it.arithmetic(partner, lanes))?;
            code.assign(store.place, store.value);
        }
        code.assign(place, value);
        Ok(())
    }
}
