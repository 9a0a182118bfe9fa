//! Lays out what passes from the vertex stage to the pixel stage.

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use fxport_ir::{Binding, Identifier, Interpolation, Semantic};
use smallvec::{SmallVec, smallvec};

use super::interface::{location, name_of};

/// WebGPU's sixteen, less one that `front_facing` may count against.
pub(crate) const MAX_LOCATIONS: usize = 15;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Carried {
    /// An output of the vertex shader.
    Output(Semantic),
    /// The position within a point sprite.
    Corner,
    /// How much of the colour the fog leaves.
    Fog,
    /// The distance from one clip plane.
    ClipDistance(u32),
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub carried: Carried,
    pub width: usize,
    pub interpolation: Interpolation,
}

/// The items that share one location, in order.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Location(pub SmallVec<[Item; 1]>);

/// Gives each item a location of its own if there are enough. Clip distances always share theirs.
pub(super) fn lay_out(mut items: Vec<Item>, span: Span) -> Result<Vec<Location>, Report> {
    let is_crowded = items.len() > MAX_LOCATIONS;
    if is_crowded {
        items.sort_by_key(|item| std::cmp::Reverse(item.width));
    }
    let is_distance = |item: &Item| matches!(item.carried, Carried::ClipDistance(_));
    let mut locations: Vec<Location> = Vec::with_capacity(items.len());
    for item in items {
        let fits = |location: &&mut Location| {
            (is_crowded || is_distance(&item) && is_distance(&location.0[0]))
                && location.0[0].interpolation == item.interpolation
                && location.width() + item.width <= 4
        };
        match locations.iter_mut().find(fits) {
            Some(location) => location.0.push(item),
            None => locations.push(Location(smallvec![item])),
        }
    }
    if locations.len() > MAX_LOCATIONS {
        let report = Report::error(format!(
            "WebGPU passes at most {MAX_LOCATIONS} vectors between the stages"
        ));
        return Err(report.label(span, format!("this shader needs {}", locations.len())));
    }
    Ok(locations)
}

impl Location {
    pub fn width(&self) -> usize {
        self.0.iter().map(|item| item.width).sum()
    }

    pub fn name(&self) -> Identifier {
        let name = |item: &Item| match &item.carried {
            Carried::Output(semantic) => name_of(semantic),
            Carried::Corner => "corner".into(),
            Carried::Fog => "fog".into(),
            Carried::ClipDistance(plane) => format!("clip{plane}").into(),
        };
        self.0
            .iter()
            .map(name)
            .reduce(|all, name| all + "_" + &name)
            .unwrap_or_default()
    }

    pub fn binding(&self, index: usize) -> Binding {
        location(index, self.0[0].interpolation)
    }
}
