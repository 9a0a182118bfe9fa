//! The table of shader instructions, which all readers and writers share.

use fxport_ir::effect::{Profile, Stage};

use crate::fault::Result;
use crate::program::{Destination, Instruction, RegisterKind};

#[derive(Debug)]
pub struct OpcodeInfo {
    pub opcode: Opcode,
    pub name: &'static str,
    /// The low half of the instruction's token. For `texld`, the bits above it tell the kinds apart.
    pub number: u32,
    pub operands: Operands,
    pub sources: usize,
    profiles: Profiles,
}

/// What comes before an instruction's sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    Nothing,
    Writes,
    /// A comparison in the name: `if_lt`.
    Compares,
    ComparesAndWrites,
    Declares,
    /// A constant register of this kind, and its values.
    Defines(RegisterKind),
}

/// Where an instruction has a meaning. Limits that only reflect old hardware are not enforced.
#[derive(Clone, Copy, Debug)]
enum Profiles {
    All,
    Vertex,
    Pixel,
    /// ps_1_0 to ps_1_3.
    Pixel11,
    Pixel14,
    BelowModel3,
    /// Whatever has sampler registers.
    Samplers,
}

macro_rules! opcodes {
    ($($opcode:ident {
        $($name:literal, $number:literal, $operands:expr, $sources:literal, $profiles:ident);+
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $($opcode),* }

        static OPCODES: &[OpcodeInfo] = {
            use Operands::{Compares, ComparesAndWrites, Declares, Defines, Nothing, Writes};
            &[$($(OpcodeInfo {
                opcode: Opcode::$opcode,
                name: $name,
                number: $number,
                operands: $operands,
                sources: $sources,
                profiles: Profiles::$profiles,
            }),+),*]
        };
    };
}

// The first row that suits a profile wins.
opcodes! {
    Mov { "mov", 1, Writes, 1, All }
    Add { "add", 2, Writes, 2, All }
    Sub { "sub", 3, Writes, 2, All }
    Mad { "mad", 4, Writes, 3, All }
    Mul { "mul", 5, Writes, 2, All }
    Rcp { "rcp", 6, Writes, 1, All }
    Rsq { "rsq", 7, Writes, 1, All }
    Dp3 { "dp3", 8, Writes, 2, All }
    Dp4 { "dp4", 9, Writes, 2, All }
    Min { "min", 10, Writes, 2, All }
    Max { "max", 11, Writes, 2, All }
    Slt { "slt", 12, Writes, 2, All }
    Sge { "sge", 13, Writes, 2, All }
    Exp { "exp", 14, Writes, 1, All }
    Log { "log", 15, Writes, 1, All; "logp", 79, Writes, 1, All }
    Lit { "lit", 16, Writes, 1, All }
    Dst { "dst", 17, Writes, 2, All }
    Lrp { "lrp", 18, Writes, 3, All }
    Frc { "frc", 19, Writes, 1, All }
    M4x4 { "m4x4", 20, Writes, 2, All }
    M4x3 { "m4x3", 21, Writes, 2, All }
    M3x4 { "m3x4", 22, Writes, 2, All }
    M3x3 { "m3x3", 23, Writes, 2, All }
    M3x2 { "m3x2", 24, Writes, 2, All }
    Pow { "pow", 32, Writes, 2, All }
    Crs { "crs", 33, Writes, 2, All }
    // The extra sources of `sgn` and `sincos` were scratch space and coefficients for the driver.
    Sgn { "sgn", 34, Writes, 3, All }
    Abs { "abs", 35, Writes, 1, All }
    Nrm { "nrm", 36, Writes, 1, All }
    SinCos { "sincos", 37, Writes, 3, BelowModel3; "sincos", 37, Writes, 1, All }
    Mova { "mova", 46, Writes, 1, Vertex }
    Expp { "expp", 78, Writes, 1, All }
    Cnd { "cnd", 80, Writes, 3, All }
    Cmp { "cmp", 88, Writes, 3, All }
    Dp2Add { "dp2add", 90, Writes, 3, All }
    Dsx { "dsx", 91, Writes, 1, Pixel }
    Dsy { "dsy", 92, Writes, 1, Pixel }
    Setp { "setp", 94, ComparesAndWrites, 2, All }

    Dcl { "dcl", 31, Declares, 0, All }
    Def {
        "def", 81, Defines(RegisterKind::Float), 0, All;
        "defi", 48, Defines(RegisterKind::Integer), 0, All;
        "defb", 47, Defines(RegisterKind::Bool), 0, All
    }
    Nop { "nop", 0, Nothing, 0, All; "phase", 0xFFFD, Nothing, 0, Pixel14 }

    If { "if", 40, Nothing, 1, All; "if", 41, Compares, 2, All }
    Else { "else", 42, Nothing, 0, All }
    EndIf { "endif", 43, Nothing, 0, All }
    Rep { "rep", 38, Nothing, 1, All }
    EndRep { "endrep", 39, Nothing, 0, All }
    Loop { "loop", 27, Nothing, 2, All }
    EndLoop { "endloop", 29, Nothing, 0, All }
    Break {
        "break", 44, Nothing, 0, All;
        "break", 45, Compares, 2, All;
        "breakp", 96, Nothing, 1, All;
        "break_pred", 96, Nothing, 1, All
    }
    Call { "call", 25, Nothing, 1, All; "callnz", 26, Nothing, 2, All }
    Label { "label", 30, Nothing, 1, All }
    Ret { "ret", 28, Nothing, 0, All }

    TexLd { "texld", 66, Writes, 2, Samplers }
    TexLdP { "texldp", 0x1_0042, Writes, 2, Samplers }
    TexLdB { "texldb", 0x2_0042, Writes, 2, Samplers }
    TexLdL { "texldl", 95, Writes, 2, Samplers }
    TexLdD { "texldd", 93, Writes, 4, Samplers }
    TexKill { "texkill", 65, Writes, 0, Pixel }

    TexLd14 { "texld", 66, Writes, 1, Pixel14 }
    TexCrd { "texcrd", 64, Writes, 1, Pixel14 }
    TexDepth { "texdepth", 87, Writes, 0, Pixel14 }
    Bem { "bem", 89, Writes, 2, Pixel14 }

    Tex { "tex", 66, Writes, 0, Pixel11 }
    TexCoord { "texcoord", 64, Writes, 0, Pixel11 }
    TexBem { "texbem", 67, Writes, 1, Pixel11 }
    TexBemL { "texbeml", 68, Writes, 1, Pixel11 }
    TexReg2Ar { "texreg2ar", 69, Writes, 1, Pixel11 }
    TexReg2Gb { "texreg2gb", 70, Writes, 1, Pixel11 }
    TexReg2Rgb { "texreg2rgb", 82, Writes, 1, Pixel11 }
    TexPad { "texm3x2pad", 71, Writes, 1, Pixel11; "texm3x3pad", 73, Writes, 1, Pixel11 }
    TexM3x2Tex { "texm3x2tex", 72, Writes, 1, Pixel11 }
    TexM3x2Depth { "texm3x2depth", 84, Writes, 1, Pixel11 }
    TexM3x3 { "texm3x3", 86, Writes, 1, Pixel11 }
    TexM3x3Tex { "texm3x3tex", 74, Writes, 1, Pixel11 }
    TexM3x3Spec { "texm3x3spec", 76, Writes, 2, Pixel11 }
    TexM3x3VSpec { "texm3x3vspec", 77, Writes, 1, Pixel11 }
    TexDp3 { "texdp3", 85, Writes, 1, Pixel11 }
    TexDp3Tex { "texdp3tex", 83, Writes, 1, Pixel11 }
}

pub fn all() -> impl Iterator<Item = &'static OpcodeInfo> {
    OPCODES.iter()
}

/// The first row of an opcode with so many sources.
pub fn find(opcode: Opcode, sources: usize) -> &'static OpcodeInfo {
    all()
        .find(|info| (info.opcode, info.sources) == (opcode, sources))
        .expect("the table has such a row")
}

/// ps_1_0 to ps_1_3, whose `t#` registers hold colours and not coordinates.
pub fn is_pixel_11(profile: Profile) -> bool {
    is_pixel_1(profile) && profile.minor < 4
}

pub fn is_pixel_1(profile: Profile) -> bool {
    profile.stage == Stage::Pixel && profile.major == 1
}

/// The profile of a version, if there is one. Software profiles count as the hardware ones.
pub fn profile(stage: Stage, major: u8, minor: u8) -> Option<Profile> {
    let minor = match (stage, major, minor) {
        (_, 1..=2, 0..=1) | (_, 3, 0) | (Stage::Pixel, 1, 2..=4) => minor,
        (_, 2, 0xFF) => 1,
        (_, 3, 0xFF) => 0,
        _ => return None,
    };
    Some(Profile::new(stage, major, minor))
}

impl OpcodeInfo {
    pub fn suits(&self, profile: Profile) -> bool {
        match self.profiles {
            Profiles::All => true,
            Profiles::Vertex => profile.stage == Stage::Vertex,
            Profiles::Pixel => profile.stage == Stage::Pixel,
            Profiles::Pixel11 => is_pixel_11(profile),
            Profiles::Pixel14 => is_pixel_1(profile) && !is_pixel_11(profile),
            Profiles::BelowModel3 => profile.major < 3,
            Profiles::Samplers => profile.major > 1,
        }
    }

    /// How many components, from x on, the instruction can give.
    pub fn result_size(&self) -> u8 {
        match self.opcode {
            Opcode::M3x2 | Opcode::SinCos | Opcode::Bem => 2,
            Opcode::M4x3 | Opcode::M3x3 | Opcode::Crs => 3,
            _ => 4,
        }
    }

    /// How many registers in a row the second source stands for.
    pub fn matrix_rows(&self) -> u32 {
        let is_matrix = matches!(
            self.opcode,
            Opcode::M4x4 | Opcode::M4x3 | Opcode::M3x4 | Opcode::M3x3 | Opcode::M3x2
        );
        if is_matrix {
            self.result_size().into()
        } else {
            1
        }
    }

    pub fn is_arithmetic(&self) -> bool {
        self.operands == Operands::Writes && matches!(self.profiles, Profiles::All)
    }

    /// Whether, in ps_1_1, it reads the coordinates of its destination's stage.
    pub fn reads_coordinates(&self) -> bool {
        let reads_colors = matches!(
            self.opcode,
            Opcode::TexReg2Ar | Opcode::TexReg2Gb | Opcode::TexReg2Rgb
        );
        self.opcode == Opcode::TexKill
            || (matches!(self.profiles, Profiles::Pixel11) && !reads_colors)
    }

    pub fn compares(&self) -> bool {
        matches!(
            self.operands,
            Operands::Compares | Operands::ComparesAndWrites
        )
    }

    pub fn has_destination(&self) -> bool {
        !matches!(self.operands, Operands::Nothing | Operands::Compares)
    }
}

/// Upholds the invariant of [`Instruction`], and sees that its registers exist.
pub fn check(instruction: &Instruction, profile: Profile) -> Result<()> {
    let Instruction { info, place, .. } = instruction;
    if instruction.sources.len() != info.sources {
        let destinations = usize::from(info.has_destination());
        let (wanted, found) = (
            info.sources + destinations,
            instruction.sources.len() + destinations,
        );
        let plural = if wanted == 1 { "" } else { "s" };
        return Err(place.fault(format!(
            "`{}` takes {wanted} operand{plural} in {profile}, not {found}",
            info.name
        )));
    }
    if let (Operands::Defines(kind), Some(destination)) = (info.operands, instruction.destination)
        && destination.register.kind != kind
    {
        return Err(place.fault(format!(
            "`{}` cannot define `{}`",
            info.name, destination.register
        )));
    }
    if let Some(Destination { register, .. }) = instruction.destination
        && is_pixel_11(profile)
        && !info.is_arithmetic()
        && info.operands == Operands::Writes
        && register.kind != RegisterKind::Texture
    {
        return Err(place.fault(format!(
            "`{}` needs a `t#` in {profile}, not `{register}`",
            info.name
        )));
    }
    let writes = matches!(
        info.operands,
        Operands::Writes | Operands::ComparesAndWrites
    );
    if instruction.predicate.is_some() && !writes {
        return Err(place.fault(format!("`{}` cannot be predicated", info.name)));
    }
    for (register, relative) in instruction.registers() {
        let index = relative.map(|relative| relative.register);
        if let Some(missing) = [register]
            .into_iter()
            .chain(index)
            .find(|it| it.index >= it.kind.count(profile))
        {
            return Err(place.fault(format!("{profile} has no register `{missing}`")));
        }
        let is_array = matches!(
            register.kind,
            RegisterKind::Float | RegisterKind::Input | RegisterKind::Output
        );
        if let Some(index) = index
            && !(is_array && matches!(index.kind, RegisterKind::Address | RegisterKind::Counter))
        {
            return Err(place.fault(format!("`{register}` cannot be indexed by `{index}`")));
        }
    }
    Ok(())
}
