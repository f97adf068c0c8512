//! Expressions.

use serde_json::{Number, Value};

#[derive(Debug, Clone, PartialEq)]
pub enum Expr {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    /// Text that names a resource of the given Terraform type. It prints as text.
    Link(&'static str, String),
    /// Text with code in it.
    Template(Vec<Part>),
    /// One text made of several, any of which may become a reference.
    Joined(Vec<Expr>),
    /// Code, such as a reference. It prints as it is, so it must never hold users' text.
    Code(String),
    /// A variable. It prints as `var.NAME`.
    Input(Box<Input>),
    List(Vec<Expr>),
    Object(Vec<(String, Expr)>),
    /// A function of one argument.
    Call(&'static str, Box<Expr>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Text(String),
    Code(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    pub name: String,
    pub description: String,
    pub default: Option<String>,
    pub sensitive: bool,
}

impl Expr {
    pub fn link(terraform_type: &'static str, text: impl Into<String>) -> Self {
        Self::Link(terraform_type, text.into())
    }

    pub fn jsonencode(document: impl Into<Expr>) -> Self {
        Self::Call("jsonencode", Box::new(document.into()))
    }

    /// Calls `visit` on every expression that holds no other.
    pub fn for_each_leaf(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        match self {
            Self::List(items) | Self::Joined(items) => {
                items.iter_mut().for_each(|item| item.for_each_leaf(visit));
            }
            Self::Object(pairs) => pairs
                .iter_mut()
                .for_each(|(_, item)| item.for_each_leaf(visit)),
            Self::Call(_, argument) => argument.for_each_leaf(visit),
            leaf => visit(leaf),
        }
    }
}

impl From<&Value> for Expr {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => Self::Text(text.clone()),
            Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Object(map) => Self::Object(
                map.iter()
                    .map(|(key, item)| (key.clone(), item.into()))
                    .collect(),
            ),
        }
    }
}

impl From<&str> for Expr {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Expr {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<bool> for Expr {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Expr {
    fn from(number: i64) -> Self {
        Self::Number(number.into())
    }
}

impl<T: Into<Expr>> From<Option<T>> for Expr {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Expr>> FromIterator<T> for Expr {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
