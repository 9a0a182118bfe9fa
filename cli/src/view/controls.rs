//! Decides how each parameter is edited, from FX Composer's, RenderMonkey's and DXSAS's annotations.

use std::ops::RangeInclusive;

use fxport_compiler::Reflection;
use fxport_compiler::reflection::{Annotations, Class, Parameter, Value};

/// A scalar or vector parameter in the panel.
#[derive(Debug)]
pub(super) struct Control {
    pub name: String,
    pub label: String,
    /// Its declaration, and any help that its author wrote.
    pub tooltip: String,
    pub widget: Widget,
    /// What the user set it to.
    pub chosen: Option<Vec<f32>>,
    type_name: String,
}

#[derive(Debug, PartialEq)]
pub(super) enum Widget {
    Checkboxes,
    Color,
    /// A range for each component.
    Sliders {
        ranges: Vec<RangeInclusive<f32>>,
        step: Option<f64>,
    },
    Numbers {
        step: Option<f64>,
    },
}

const COLOR_WORDS: [&str; 7] = [
    "color", "colour", "tint", "diffuse", "ambient", "specular", "emissive",
];

/// Annotated parameters come first. Each keeps the choice made in `older` under its name and type.
pub(super) fn find(reflection: &Reflection, older: &[Control]) -> Vec<Control> {
    let mut parameters = Vec::from_iter(reflection.parameters.iter().filter(|each| is_shown(each)));
    parameters.sort_by_key(|parameter| parameter.annotations.iter().len() == 0);
    parameters
        .into_iter()
        .map(|parameter| control(parameter, older))
        .collect()
}

fn is_shown(
    Parameter {
        ty,
        annotations,
        semantic,
        ..
    }: &Parameter,
) -> bool {
    matches!(ty.class, Class::Scalar | Class::Vector)
        && semantic
            .as_ref()
            .is_none_or(|semantic| !semantic.eq_ignore_ascii_case("StandardsGlobal"))
        && ty.array.is_empty()
        && widget_name(annotations) != "none"
        && number(annotations, &["UIVisible", "SasUiVisible"], 0) != Some(0.0)
}

fn control(parameter: &Parameter, older: &[Control]) -> Control {
    let Parameter {
        name,
        ty,
        annotations,
        ..
    } = parameter;
    let help = text(annotations, &["UIHelp", "UIDesc", "SasUiDescription"]).unwrap_or_default();
    let same = older
        .iter()
        .find(|control| control.name == *name && control.type_name == ty.name);
    Control {
        name: name.clone(),
        label: text(annotations, &["UIName", "SasUiLabel"])
            .unwrap_or(name)
            .into(),
        tooltip: format!("{} {name}\n{help}", ty.name).trim_end().into(),
        widget: widget(parameter),
        chosen: same.and_then(|control| control.chosen.clone()),
        type_name: ty.name.clone(),
    }
}

fn widget(
    Parameter {
        name,
        semantic,
        ty,
        annotations,
        ..
    }: &Parameter,
) -> Widget {
    let (wanted, scalar) = (widget_name(annotations), ty.scalar.as_deref());
    let is_whole = matches!(scalar, Some("int" | "uint"));
    let words = if wanted.is_empty() {
        format!("{name} {}", semantic.as_deref().unwrap_or(""))
    } else {
        wanted.clone()
    };
    let names_color = COLOR_WORDS
        .iter()
        .any(|word| words.to_ascii_lowercase().contains(word));
    if scalar == Some("bool") || wanted == "checkbox" {
        return Widget::Checkboxes;
    }
    if ty.columns >= 3 && !is_whole && names_color {
        return Widget::Color;
    }
    let range = |component| range(annotations, component, wanted == "slider");
    let ranges: Option<Vec<_>> = (0..ty.columns as usize).map(range).collect();
    let divided = || {
        let range = ranges.as_ref()?.first()?;
        Some(f64::from(range.end() - range.start()) / number(annotations, &["SasUiSteps"], 0)?)
    };
    let step = number(annotations, &["UIStep", "SasUiStride"], 0).or_else(divided);
    let step = step.filter(|step| step.is_normal() && *step > 0.0);
    let step = if is_whole {
        Some(step.unwrap_or(1.0).ceil())
    } else {
        step
    };
    match ranges {
        Some(ranges) => Widget::Sliders { ranges, step },
        None => Widget::Numbers { step },
    }
}

/// A slider that names no ends goes from 0 to 1.
fn range(
    annotations: &Annotations,
    component: usize,
    is_slider: bool,
) -> Option<RangeInclusive<f32>> {
    let start = number(annotations, &["UIMin", "SasUiMin"], component).unwrap_or(0.0) as f32;
    let end =
        number(annotations, &["UIMax", "SasUiMax"], component).or(is_slider.then_some(1.0))? as f32;
    (start < end && (end - start).is_finite()).then_some(start..=end)
}

fn widget_name(annotations: &Annotations) -> String {
    text(annotations, &["UIWidget", "SasUiControl", "UIType"])
        .unwrap_or_default()
        .to_ascii_lowercase()
}

fn text<'a>(annotations: &'a Annotations, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| {
        annotations
            .get(name)?
            .text()
            .filter(|text| !text.is_empty())
    })
}

/// One number stands for every component. Some tools wrote numbers as strings.
fn number(annotations: &Annotations, names: &[&str], component: usize) -> Option<f64> {
    names.iter().find_map(|name| match annotations.get(name)? {
        Value::Numbers(numbers) => numbers.get(component).or(numbers.last()).copied(),
        other => other.text()?.trim().parse().ok(),
    })
}

#[cfg(test)]
mod tests {
    use fxport_compiler::{Options, compile};

    use super::*;

    fn controls(parameters: &str, older: &[Control]) -> Vec<Control> {
        let effect = compile(
            "a.fx",
            format!("{parameters} technique T {{}}"),
            &Options::new(),
        )
        .unwrap();
        find(&effect.reflect().unwrap(), older)
    }

    #[test]
    fn annotations_choose_the_widget() {
        let sliders = |ranges: &[_], step| Widget::Sliders {
            ranges: ranges.into(),
            step,
        };
        for (declaration, expected) in [
            (
                "float A < float UIMin = -1; float UIMax = 3; float UIStep = 0.5; >;",
                sliders(&[-1.0..=3.0], Some(0.5)),
            ),
            (
                "float A < float SasUiMax = 8; int SasUiSteps = 4; >;",
                sliders(&[0.0..=8.0], Some(2.0)),
            ),
            (
                "float2 A < float2 uimax = {2, 5}; string UIMin = \"1\"; >;",
                sliders(&[1.0..=2.0, 1.0..=5.0], None),
            ),
            (
                "int A < string UIWidget = \"Slider\"; >;",
                sliders(&[0.0..=1.0], Some(1.0)),
            ),
            (
                "float A < float UIMin = 2; float UIMax = 2; float UIStep = 0; >;",
                Widget::Numbers { step: None },
            ),
            (
                "float3 A < string SasUiControl = \"ColorPicker\"; >;",
                Widget::Color,
            ),
            ("float4 A : DIFFUSE;", Widget::Color),
            (
                "float3 ColorShift < string UIWidget = \"Direction\"; >;",
                Widget::Numbers { step: None },
            ),
            ("bool A;", Widget::Checkboxes),
        ] {
            assert_eq!(
                controls(declaration, &[])[0].widget,
                expected,
                "{declaration}"
            );
        }
    }

    #[test]
    fn hidden_parameters_are_left_out_and_annotated_ones_lead() {
        let parameters =
            "float Plain; float4x4 World; float Many[2]; float A < string UIWidget = \"None\"; >;
            float B < bool SasUiVisible = false; >; float C < string SasUiLabel = \"Speed\"; >;";
        let labels = Vec::from_iter(
            controls(parameters, &[])
                .into_iter()
                .map(|control| control.label),
        );
        assert_eq!(labels, ["Speed", "Plain"]);
    }

    #[test]
    fn a_choice_lasts_while_its_parameter_keeps_its_type() {
        let mut older = controls("float A; float B;", &[]);
        older
            .iter_mut()
            .for_each(|control| control.chosen = Some(vec![7.0]));
        let newer = controls("float2 B; float A = 1;", &older);
        assert_eq!(
            [&newer[0].chosen, &newer[1].chosen],
            [&None, &Some(vec![7.0])]
        );
    }
}
