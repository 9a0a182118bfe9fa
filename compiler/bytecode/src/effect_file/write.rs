//! Writes an `fx_2_0` binary from its records.

use fxport_ir::{self as ir, Object};

use super::{EffectFile, Item, NO_TECHNIQUE, Origin, Setting, VERSION, Variable};
use crate::declared::{self, CLASS_VECTOR, Declared, Form};
use crate::writer::{Writer, terminated};

type Bytes = Vec<u8>;

/// In place of an element's number, marks a state of a pass.
const NO_ELEMENT: u32 = u32::MAX;

/// The objects must be numbered from 1, and each string must end in a zero byte.
pub fn write(effect: &EffectFile<Bytes>) -> Bytes {
    let mut file = Sections::default();
    // The offset 0 stands for a missing name.
    file.heap.word(0);
    for (index, parameter) in (0..).zip(&effect.parameters) {
        let variable = file.variable(&parameter.variable);
        file.lists.words(
            variable
                .into_iter()
                .chain([parameter.shared.into(), count(&parameter.annotations)]),
        );
        file.annotations(&parameter.annotations);
        for (element, item) in (0..).zip(&parameter.variable.value) {
            if let Item::Sampler(settings) = item {
                file.handles += 1;
                file.origins([NO_TECHNIQUE, index, element], settings);
            }
        }
    }
    for (index, technique) in (0..).zip(&effect.techniques) {
        let name = file.heap.sized(&terminated(&technique.name));
        file.lists.words([
            name,
            count(&technique.annotations),
            count(&technique.passes),
        ]);
        file.annotations(&technique.annotations);
        for (position, pass) in (0..).zip(&technique.passes) {
            let name = file.heap.sized(&terminated(&pass.name));
            file.lists
                .words([name, count(&pass.annotations), count(&pass.settings)]);
            file.annotations(&pass.annotations);
            let settings = file.settings(&pass.settings);
            file.lists.words(settings);
            file.handles += 1;
            file.origins([index, position, NO_ELEMENT], &pass.settings);
        }
    }
    file.join(effect)
}

fn count<T>(items: &[T]) -> u32 {
    items.len() as u32
}

#[derive(Default)]
struct Sections {
    heap: Writer,
    lists: Writer,
    origins: Writer,
    origin_count: u32,
    /// D3DX sizes a table by the number of passes, shaders and sampler parameters.
    handles: u32,
    last_object: u32,
}

impl Sections {
    fn join(self, effect: &EffectFile<Bytes>) -> Bytes {
        let mut out = Writer::default();
        out.words([VERSION, self.heap.offset()]);
        out.padded(&self.heap.0);
        out.words([
            count(&effect.parameters),
            count(&effect.techniques),
            self.handles,
            self.last_object + 1,
        ]);
        out.padded(&self.lists.0);
        out.words([effect.objects.len() as u32, self.origin_count]);
        for (&number, content) in &effect.objects {
            out.word(number);
            out.sized(content);
        }
        out.padded(&self.origins.0);
        out.0
    }

    fn annotations(&mut self, annotations: &[Variable<Bytes>]) {
        for annotation in annotations {
            let offsets = self.variable(annotation);
            self.lists.words(offsets);
        }
    }

    fn settings(&mut self, settings: &[Setting<Bytes>]) -> Vec<u32> {
        let entry = |setting: &Setting<Bytes>| {
            let [ty, value] = self.variable(&setting.literal);
            [setting.number, setting.index, ty, value]
        };
        settings.iter().flat_map(entry).collect()
    }

    /// Gives the offsets of its type and of its value.
    fn variable(&mut self, variable: &Variable<Bytes>) -> [u32; 2] {
        let (mut record, mut value) = (Vec::new(), Vec::new());
        self.declaration(&variable.name, &variable.ty, &mut record);
        let mut items = variable.value.iter();
        variable.ty.for_each_leaf(&mut |form| {
            let length = if let Form::Numeric { rows, columns, .. } = form {
                rows * columns
            } else {
                1
            };
            for item in items.by_ref().take(length as usize) {
                self.item(form, item, &mut value);
            }
        });
        [self.heap.words(record), self.heap.words(value)]
    }

    fn item(&mut self, form: &Form, item: &Item<Bytes>, into: &mut Vec<u32>) {
        match (item, form) {
            (&Item::Number(number), &Form::Numeric { scalar, .. }) => {
                into.push(declared::word(scalar, number))
            }
            (Item::Number(_), _) => into.push(0),
            (&Item::Object(object, number), _) => {
                self.handles +=
                    u32::from(matches!(object, Object::VertexShader | Object::PixelShader));
                self.last_object = self.last_object.max(number);
                into.push(number);
            }
            (Item::Sampler(settings), _) => {
                into.push(count(settings));
                into.extend(self.settings(settings));
            }
        }
    }

    fn declaration(&mut self, name: &str, declared: &Declared, into: &mut Vec<u32>) {
        let (class, ty) = declared.form.numbers();
        let [name, semantic] = [name, &declared.semantic].map(|text| {
            if text.is_empty() {
                0
            } else {
                self.heap.sized(&terminated(text))
            }
        });
        into.extend([ty, class, name, semantic, declared.elements.unwrap_or(0)]);
        match declared.form {
            Form::Numeric { rows, columns, .. } if class == CLASS_VECTOR => {
                into.extend([columns, rows])
            }
            Form::Numeric { rows, columns, .. } => into.extend([rows, columns]),
            Form::Object(_) => {}
            Form::Struct(ref members) => {
                into.push(count(members));
                for (name, member) in members {
                    ir::with_stack(|| self.declaration(name, member, into));
                }
            }
        }
    }

    /// Writes what the states of one pass or sampler are computed from.
    fn origins(&mut self, owner: [u32; 3], settings: &[Setting<Bytes>]) {
        for (position, setting) in (0..).zip(settings) {
            let mut content = Writer::default();
            let kind = match &setting.origin {
                Origin::Literal => continue,
                Origin::Code(code) => {
                    content.padded(code);
                    0
                }
                Origin::Parameter(path) => {
                    content.0 = terminated(path);
                    1
                }
                Origin::Element(path, code) => {
                    // Here the length counts the padding.
                    content.word((path.len() as u32 + 1).next_multiple_of(4));
                    content.padded(&terminated(path));
                    content.padded(code);
                    2
                }
            };
            self.origins
                .words(owner.into_iter().chain([position, kind]));
            self.origins.sized(&content.0);
            self.origin_count += 1;
        }
    }
}
