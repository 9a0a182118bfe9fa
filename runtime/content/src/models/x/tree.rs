//! The objects of a `.x` file. Templates are passed over: the standard ones are known, and no other is read.

use std::collections::HashMap;

use glam::{Mat4, Vec3, Vec4};

use super::invalid;
use super::tokens::{Token, Tokens};
use crate::models::assembly::Allowance;
use crate::models::text;
use crate::{Result, check_limit};

const MAX_OBJECTS: u64 = 1 << 20;

pub(super) struct Tree {
    /// The first stands for the file, and holds the objects at the top.
    objects: Vec<Object>,
    /// The objects of each name, in the file's order.
    named: HashMap<String, Vec<usize>>,
    allowance: Allowance,
}

#[derive(Default)]
pub(super) struct Object {
    template: String,
    pub name: String,
    /// A double holds both a float and a DWORD exactly.
    numbers: Vec<f64>,
    strings: Vec<String>,
    children: Vec<Child>,
    /// What reading it costs.
    values: usize,
}

enum Child {
    Inside(usize),
    /// `{ Name }`, with the number of objects before it.
    Reference(String, usize),
}

impl Tree {
    pub fn parse<'a>(mut tokens: impl Tokens<'a>, file_bytes: usize) -> Result<Self> {
        let (mut objects, mut named) = (vec![Object::default()], HashMap::<_, Vec<_>>::new());
        let (mut open, mut count) = (Vec::new(), 0);
        while let Some(token) = tokens.next()? {
            let next = objects.len();
            let parent = &mut objects[open.last().copied().unwrap_or(0)];
            parent.values += 1;
            match token {
                Token::Separator => parent.values -= 1,
                Token::Number(number) => parent.numbers.push(number),
                Token::Word(word) if let Ok(number) = text::number(&word) => {
                    parent.numbers.push(number)
                }
                Token::Word(word) if word.eq_ignore_ascii_case("template") => {
                    while !matches!(tokens.next()?, None | Some(Token::Close)) {}
                }
                Token::Word(template) => {
                    let name = name(&mut tokens, |token| matches!(token, Token::Open))?
                        .ok_or_else(|| {
                            invalid(format_args!(
                                "{}, `{template:.40}` is no number, and starts no object",
                                tokens.place()
                            ))
                        })?;
                    parent.children.push(Child::Inside(next));
                    named.entry(name.clone()).or_default().push(next);
                    objects.push(Object {
                        template: template.into(),
                        values: name.len(),
                        name,
                        ..Object::default()
                    });
                    open.push(next);
                    count += 1;
                }
                Token::Open => {
                    let name = name(&mut tokens, |token| matches!(token, Token::Close))?
                        .ok_or_else(|| {
                            invalid(format_args!(
                                "{}, a `{{` follows no template's name",
                                tokens.place()
                            ))
                        })?;
                    parent.values += name.len();
                    // One that has only a GUID names nothing that is known here.
                    parent
                        .children
                        .extend((!name.is_empty()).then_some(Child::Reference(name, next)));
                    count += 1;
                }
                Token::String(string) => {
                    parent.values += string.len();
                    parent.strings.push(string);
                    count += 1;
                }
                Token::Close => _ = open.pop(),
            }
            check_limit(
                "the .x file's number of objects, references and strings",
                count,
                MAX_OBJECTS,
            )?;
        }
        match open.last() {
            Some(&last) => Err(invalid(format_args!(
                "it ends inside a `{:.40}`",
                objects[last].template
            ))),
            None => {
                let values: usize = objects.iter().map(|object| object.values).sum();
                Ok(Self {
                    objects,
                    named,
                    allowance: Allowance::for_bytes(file_bytes.max(values / 16)),
                })
            }
        }
    }

    pub fn top(&self) -> &Object {
        &self.objects[0]
    }

    pub fn all(&self, template: &str) -> impl Iterator<Item = &Object> {
        self.objects
            .iter()
            .filter(move |object| object.is(template))
    }

    /// Follows references, and pays for reading each child once. A name that nothing has is passed over.
    pub fn children(&self, parent: &Object) -> Result<Vec<&Object>> {
        let places = parent.children.iter().filter_map(|child| match child {
            Child::Inside(place) => Some(*place),
            // Names need not be unique. The latest object before the reference is meant, or else the first after it.
            Child::Reference(name, before) => (self.named.get(name)).map(|places| {
                places[places
                    .partition_point(|place| place < before)
                    .saturating_sub(1)]
            }),
        });
        let children = Vec::from_iter(places.map(|place| &self.objects[place]));
        children
            .iter()
            .try_for_each(|child| self.allowance.spend(16 + child.values))?;
        Ok(children)
    }
}

/// The words up to a token, unless something else comes first. Some exporters leave spaces in names.
fn name<'a>(tokens: &mut impl Tokens<'a>, is_end: fn(&Token) -> bool) -> Result<Option<String>> {
    let mut name = String::new();
    loop {
        match tokens.next()? {
            Some(token) if is_end(&token) => return Ok(Some(name)),
            Some(Token::Word(word)) => name.extend([if name.is_empty() { "" } else { " " }, &word]),
            _ => return Ok(None),
        }
    }
}

impl Object {
    pub fn is(&self, template: &str) -> bool {
        self.template.eq_ignore_ascii_case(template)
    }

    pub fn references(&self) -> impl Iterator<Item = &str> {
        self.children.iter().filter_map(|child| match child {
            Child::Reference(name, _) => Some(&**name),
            Child::Inside(_) => None,
        })
    }

    /// It is empty if it is absent.
    pub fn string(&self, place: usize) -> &str {
        self.strings.get(place).map_or("", |string| string)
    }

    pub fn data(&self) -> Data<'_> {
        Data {
            template: &self.template,
            rest: &self.numbers,
        }
    }
}

/// Walks through an object's numbers.
pub(super) struct Data<'a> {
    template: &'a str,
    rest: &'a [f64],
}

impl<'a> Data<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [f64]> {
        self.rest
            .split_off(..count)
            .ok_or_else(|| invalid(format_args!("a `{}` has too few numbers", self.template)))
    }

    pub fn floats<const N: usize>(&mut self) -> Result<[f32; N]> {
        Ok(self.take(N)?.as_chunks().0[0].map(|number: f64| number as f32))
    }

    /// Text may write a DWORD as a negative number.
    pub fn dword(&mut self) -> Result<u32> {
        Ok(self.take(1)?[0] as i64 as u32)
    }

    pub fn vec3(&mut self) -> Result<Vec3> {
        self.floats().map(Vec3::from)
    }

    pub fn vec4(&mut self) -> Result<Vec4> {
        self.floats().map(Vec4::from)
    }

    /// The rows of Direct3D's matrices are the columns of glam's.
    pub fn matrix(&mut self) -> Result<Mat4> {
        Ok(Mat4::from_cols_array(&self.floats()?))
    }

    /// Entries after their number. `entry` must read something.
    pub fn list<T>(&mut self, mut entry: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.dword()?).map(|_| entry(self)).collect()
    }
}
