//! The flags that fit translated shaders to their host.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};
use fxport_compiler::effect::ValueKind;
use fxport_compiler::effect::values::Names;
use fxport_compiler::{State, TranslateOptions};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct HostFlags {
    /// A device state that the host sets, such as AlphaTestEnable=True or AddressU[0]=Border
    #[arg(long = "state", value_name = "NAME=VALUE")]
    states: Vec<HostState>,
    /// Leave out the shift to Direct3D 9's pixel centres, for a host without a half-texel correction
    #[arg(long)]
    no_half_pixel: bool,
    /// Write short loops out, which draws faster on wgpu and in browsers
    #[arg(long)]
    unroll: bool,
}

impl HostFlags {
    pub fn options(&self) -> TranslateOptions {
        let options = TranslateOptions::new().half_pixel(!self.no_half_pixel).unroll(self.unroll);
        self.states.iter().fold(options, |options, set| options.state(set.state, set.index, &set.value))
    }
}

/// A state that the host sets before it applies a technique, in Direct3D 9's numbers.
#[derive(Clone)]
struct HostState {
    state: State,
    index: u32,
    value: Vec<f64>,
}

impl FromStr for HostState {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once('=').context("write it as NAME=VALUE")?;
        let (name, index) =
            name.trim().strip_suffix(']').and_then(|name| name.split_once('[')).unwrap_or((name, "0"));
        let state = State::all().find(|state| state.info().name.eq_ignore_ascii_case(name.trim()));
        let state = state.with_context(|| format!("there is no state named `{name}`"))?;
        let index = index.parse().ok().filter(|&index| state.info().slots.position(index).is_some());
        let index = index.with_context(|| format!("`{name}` has no such index"))?;
        let value = match state.info().kind {
            ValueKind::Object => bail!("`{name}` takes an object, which only an effect can name"),
            ValueKind::Enum(names) | ValueKind::Flags(names) => {
                let bits =
                    value.split('|').try_fold(0, |bits, part| whole(names, part).map(|more| bits | more));
                vec![bits?.into()]
            }
            _ => value.split(',').map(number).collect::<Result<_>>()?,
        };
        Ok(Self { state, index, value })
    }
}

fn whole(names: Names, text: &str) -> Result<u32> {
    if let Some(&(_, value)) = names.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
        return Ok(value);
    }
    number(text).map(|number| number as u32).with_context(|| {
        let known: String = names.iter().map(|(name, _)| format!("{name}, ")).collect();
        format!("`{text}` is not one of: {known}a number")
    })
}

fn number(text: &str) -> Result<f64> {
    let number = match text.trim().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
        None => text.trim().parse().ok(),
    };
    number.with_context(|| format!("`{text}` is not a number"))
}
