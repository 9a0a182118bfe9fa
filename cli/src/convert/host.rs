//! The flags that fit translated shaders to their host.

use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow};
use fxport_compiler::{Bindings, State, TranslateOptions};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct HostFlags {
    /// Where resources are bound: wgpu, bevy, bevy2d, sdl3 (convert only), one group, or UNIFORMS,TEXTURES groups
    #[arg(long, value_name = "HOST", default_value = "wgpu")]
    pub bindings: Bindings,
    /// A device state that the host sets, such as `AlphaTestEnable=True` or `AddressU[0]=Border`
    #[arg(long = "state", value_name = "NAME=VALUE")]
    states: Vec<HostState>,
    /// Leave out the shift to Direct3D 9's pixel centres, for a host without a half-texel correction
    #[arg(long)]
    no_half_pixel: bool,
    /// Write short loops out, which draws faster on wgpu and in browsers (convert only: a port keeps its loops)
    #[arg(long)]
    unroll: bool,
}

impl HostFlags {
    pub fn options(&self) -> TranslateOptions {
        let options = TranslateOptions::new()
            .bindings(self.bindings)
            .half_pixel(!self.no_half_pixel)
            .unroll(self.unroll);
        self.states.iter().fold(options, |options, set| {
            options.state(set.state, set.index, &set.value)
        })
    }

    /// Whether none of them is given.
    pub fn is_default(&self) -> bool {
        self.bindings == Bindings::WGPU
            && self.states.is_empty()
            && !self.no_half_pixel
            && !self.unroll
    }

    /// Has a player draw as this host would.
    #[cfg(feature = "render")]
    pub fn apply(&self, player: &mut fxport_runtime::scene::Player) -> Result<()> {
        player.set_half_pixel(!self.no_half_pixel);
        Ok(self
            .states
            .iter()
            .try_for_each(|set| player.set_state(set.state, set.index, &set.value))?)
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
        let (state, index) = State::from_key(name.trim()).map_err(Error::msg)?;
        let position = state.info().slots.position(index);
        let position = position.with_context(|| format!("`{name}` is out of range"))?;
        let numbers = match value.split(',').map(number).collect() {
            Some(numbers) => numbers,
            None => vec![state.value_named(value).map_err(Error::msg)?.into()],
        };
        let refusal =
            |expected| anyhow!("`{name}` is of type `{expected}` and cannot take {value}");
        state.admit(position, &numbers).map_err(refusal)?;
        Ok(Self {
            state,
            index,
            value: numbers,
        })
    }
}

fn number(text: &str) -> Option<f64> {
    match text.trim().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(f64::from),
        None => text
            .trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite()),
    }
}
