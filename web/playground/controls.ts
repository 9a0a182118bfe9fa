// A slider, a colour or a checkbox for each parameter, by FX Composer's, RenderMonkey's and DXSAS's annotations.

import { annotation, type Effect, type Parameter } from "fxport";
import { create } from "./dom.ts";

const COLOR_WORDS = /colou?r|tint|diffuse|ambient|specular|emissive/i;

/** What the user set, under a key that changes when the parameter's declaration does. */
export type Choices = Map<string, number[]>;

/** Sets the values that were chosen before, and gives a row for each parameter that is not `driven`. */
export function parameterRows(effect: Effect, driven: string[], choices: Choices, onChange: () => void) {
  const shown = effect.compiled
    .reflect()
    .parameters.filter((own) => isShown(own) && !driven.includes(own.name));
  return shown.map((parameter) => {
    const { name, type, annotations } = parameter;
    const key = JSON.stringify([name, type.name, parameter.default]);
    const usual = effect.get(name);
    const values = choices.get(key) ?? [...usual];
    effect.set(name, values);
    const change = (first: number, ...numbers: number[]) => {
      values.splice(first, numbers.length, ...numbers);
      choices.set(key, values);
      effect.set(name, values);
      onChange();
    };
    const label = text(parameter, "UIName", "SasUiLabel") || name;
    const title = `${type.name} ${name}\n${text(parameter, "UIHelp", "UIDesc", "SasUiDescription")}`.trim();
    const widget = widgetName(parameter);
    const isColor =
      type.columns >= 3 &&
      type.scalar !== "int" &&
      COLOR_WORDS.test(widget || `${name} ${parameter.semantic}`);
    const inputs = values.map((value, index) => {
      const ariaLabel = values.length > 1 ? `${label}.${"xyzw"[index]}` : label;
      const set = (number: number) => change(index, number);
      if (type.scalar === "bool" || widget === "checkbox") return checkbox(ariaLabel, value, set);
      if (isColor && index < 3) return index === 0 ? color(label, values, (rgb) => change(0, ...rgb)) : "";
      const number = (...names: string[]) => {
        const numbers = annotation(annotations, ...names);
        const found = Array.isArray(numbers) ? (numbers[index] ?? numbers[0]) : undefined;
        return typeof found === "number" ? found : undefined;
      };
      // Without ends of its own, a slider reaches well past the default.
      const reach = isColor ? 1 : Math.max(2 * Math.abs(usual[index]), 2 * Math.abs(value)) || 1;
      const min = number("UIMin", "SasUiMin") ?? (Math.min(usual[index], value) < 0 ? -reach : 0);
      const max = number("UIMax", "SasUiMax") ?? reach;
      const step = number("UIStep", "SasUiStride") || (type.scalar === "int" ? 1 : "any");
      return slider({ ariaLabel, min: `${min}`, max: `${max}`, step: `${step}` }, value, set);
    });
    return row(label, title, create("div", {}, ...inputs));
  });
}

export function row(label: string, title: string, input: HTMLElement): HTMLElement {
  return create("div", { className: "row", title }, create("span", {}, label), input);
}

function isShown(parameter: Parameter): boolean {
  const { type, semantic, annotations } = parameter;
  return (
    (type.class === "scalar" || type.class === "vector") &&
    !type.array &&
    semantic?.toLowerCase() !== "standardsglobal" &&
    widgetName(parameter) !== "none" &&
    annotation(annotations, "UIVisible", "SasUiVisible")?.[0] !== 0
  );
}

function widgetName(parameter: Parameter): string {
  return text(parameter, "UIWidget", "SasUiControl", "UIType").toLowerCase();
}

function text({ annotations }: Parameter, ...names: string[]): string {
  const value = annotation(annotations, ...names);
  return typeof value === "string" ? value : "";
}

function checkbox(ariaLabel: string, value: number, set: (value: number) => void) {
  const input = create("input", { type: "checkbox", ariaLabel, checked: value !== 0 });
  input.oninput = () => set(Number(input.checked));
  return input;
}

function color(ariaLabel: string, values: number[], set: (rgb: number[]) => void) {
  const hex = (value: number) =>
    Math.round(255 * Math.min(Math.max(value, 0), 1))
      .toString(16)
      .padStart(2, "0");
  const input = create("input", {
    type: "color",
    ariaLabel,
    value: `#${values.slice(0, 3).map(hex).join("")}`,
  });
  input.oninput = () => set([1, 3, 5].map((at) => parseInt(input.value.slice(at, at + 2), 16) / 255));
  return input;
}

/** The number beside it may go past its ends. */
function slider(properties: Partial<HTMLInputElement>, value: number, set: (value: number) => void) {
  const rounded = (number: number) => `${Number(number.toPrecision(4))}`;
  const range = create("input", { type: "range", ...properties, value: `${value}` });
  const number = create("input", {
    type: "number",
    step: "any",
    ariaLabel: properties.ariaLabel,
    value: rounded(value),
  });
  range.oninput = () => {
    number.value = rounded(range.valueAsNumber);
    set(range.valueAsNumber);
  };
  number.oninput = () => {
    if (Number.isNaN(number.valueAsNumber)) return;
    range.value = number.value;
    set(number.valueAsNumber);
  };
  return create("div", { className: "slider" }, range, number);
}
