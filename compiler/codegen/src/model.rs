//! What each profile's hardware can do, and how much of it.

use fxport_bytecode::opcodes::Opcode;
use fxport_bytecode::program::{Detail, Instruction};
use fxport_ir::effect::{Edition, Profile, Stage};

/// A profile that bytecode is written for.
#[derive(Debug, PartialEq)]
pub(crate) struct Model {
    pub name: &'static str,
    /// The version that its bytecode states.
    pub profile: Profile,
    pub slots: usize,
    /// Only ps_2_0 counts texture instructions apart from the rest.
    pub texture_slots: Option<usize>,
    pub temporaries: usize,
    pub constants: usize,
    /// How many `rep` loops may lie inside one another. With none, there is no `if` either.
    pub loop_depth: u8,
    /// Whether `if` and `break` can test what the shader computes.
    pub dynamic_flow: bool,
    /// Without this there are eight swizzles, no gradients, and a limit on dependent reads.
    pub any_swizzle: bool,
}

const fn model(
    name: &'static str,
    profile: Profile,
    [slots, temporaries, constants]: [usize; 3],
) -> Model {
    let (loop_depth, dynamic_flow) = if profile.major == 3 {
        (4, true)
    } else {
        (0, false)
    };
    let texture_slots = None;
    Model {
        name,
        profile,
        slots,
        texture_slots,
        temporaries,
        constants,
        loop_depth,
        dynamic_flow,
        any_swizzle: true,
    }
}

const fn vertex(major: u8, minor: u8) -> Profile {
    Profile::new(Stage::Vertex, major, minor)
}

const fn pixel(major: u8, minor: u8) -> Profile {
    Profile::new(Stage::Pixel, major, minor)
}

/// Each stage's models, from the oldest.
static MODELS: [Model; 8] = [
    model("vs_1_1", vertex(1, 1), [128, 12, 256]),
    Model {
        loop_depth: 1,
        ..model("vs_2_0", vertex(2, 0), [256, 12, 256])
    },
    Model {
        loop_depth: 1,
        dynamic_flow: true,
        ..model("vs_2_a", vertex(2, 1), [256, 13, 256])
    },
    model("vs_3_0", vertex(3, 0), [32768, 32, 256]),
    Model {
        texture_slots: Some(32),
        any_swizzle: false,
        ..model("ps_2_0", pixel(2, 0), [64, 12, 32])
    },
    Model {
        any_swizzle: false,
        ..model("ps_2_b", pixel(2, 1), [512, 32, 32])
    },
    model("ps_2_a", pixel(2, 1), [512, 22, 32]),
    model("ps_3_0", pixel(3, 0), [32768, 32, 224]),
];

impl Model {
    /// As with fxc, ps_1_x is written as ps_2_0. Models after 3 are written as model 3.
    pub fn of(profile: Profile) -> &'static Self {
        let name = match (profile.stage, profile.major, profile.minor, profile.edition) {
            (Stage::Vertex, 1, ..) => "vs_1_1",
            (Stage::Vertex, 2, 0, _) => "vs_2_0",
            (Stage::Vertex, 2, ..) => "vs_2_a",
            (Stage::Vertex, ..) => "vs_3_0",
            (Stage::Pixel, 1, ..) | (Stage::Pixel, 2, 0, _) => "ps_2_0",
            (Stage::Pixel, 2, _, Edition::B) => "ps_2_b",
            (Stage::Pixel, 2, ..) => "ps_2_a",
            (Stage::Pixel, ..) => "ps_3_0",
        };
        MODELS
            .iter()
            .find(|model| model.name == name)
            .expect("the table has each of these names")
    }

    /// The later models of the same stage.
    pub fn successors(&self) -> impl Iterator<Item = &'static Self> {
        let later = MODELS
            .iter()
            .skip_while(move |model| *model != self)
            .skip(1);
        later.filter(|model| model.profile.stage == self.profile.stage)
    }

    pub fn is_pixel(&self) -> bool {
        self.profile.stage == Stage::Pixel
    }

    pub fn is_model_3(&self) -> bool {
        self.profile.major == 3
    }

    /// vs_1_1 lacks `abs`, `lrp`, `mova`, `nrm`, `pow` and `sincos`.
    pub fn is_model_1(&self) -> bool {
        self.profile.major == 1
    }

    pub fn can_saturate(&self) -> bool {
        self.is_pixel() || self.is_model_3()
    }

    pub fn has_gradients(&self) -> bool {
        self.is_pixel() && self.any_swizzle
    }

    pub fn limits_dependent_reads(&self) -> bool {
        !self.any_swizzle
    }

    /// The instruction slots that an instruction takes.
    pub fn slots_of(&self, instruction: &Instruction) -> usize {
        match instruction.info.opcode {
            Opcode::Dcl | Opcode::Def => 0,
            Opcode::Exp | Opcode::Log if self.is_model_1() => 10,
            Opcode::Frc if self.is_model_1() => 3,
            Opcode::SinCos => 8,
            Opcode::Break if instruction.detail == Detail::None => 1,
            Opcode::Pow | Opcode::Nrm | Opcode::Sgn | Opcode::TexLdD => 3,
            Opcode::If | Opcode::Rep | Opcode::Loop | Opcode::Break => 3,
            Opcode::Dp2Add | Opcode::Crs | Opcode::Dsx | Opcode::Dsy | Opcode::TexLdL => 2,
            // Microsoft's listings count `lrp` as one slot, but the validator takes two.
            Opcode::Lrp | Opcode::EndRep | Opcode::EndLoop => 2,
            _ => instruction.info.matrix_rows() as usize,
        }
    }
}

/// Choices that each trade one resource for another. They are turned on only for a shader that does not fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tactics {
    /// Take the fewest slots, even where more would run faster.
    pub compact: bool,
    /// Flatten every `if`.
    pub flat: bool,
    /// Share no copies and merge no instructions, since both keep values alive for longer.
    pub short_lives: bool,
    /// Compute each value just before it is needed.
    pub late: bool,
    /// Let the preshader make no copies of parameters to suit one instruction.
    pub few_constants: bool,
    pub no_preshader: bool,
}
