//! Blocks and their arguments.

use crate::Expr;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Body {
    pub arguments: Vec<(String, Expr)>,
    pub blocks: Vec<Block>,
}

/// A block. `to_string` gives its formatted text.
#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    pub name: String,
    pub labels: Vec<String>,
    pub body: Body,
}

impl Block {
    pub fn new(name: &str, labels: &[&str], body: Body) -> Self {
        Self {
            name: name.into(),
            labels: labels.iter().map(|&label| label.into()).collect(),
            body,
        }
    }
}

impl Body {
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an argument, or removes it if the value is null.
    pub fn set(&mut self, name: &str, value: impl Into<Expr>) {
        let position = self.arguments.iter().position(|(known, _)| known == name);
        match (position, value.into()) {
            (Some(index), Expr::Null) => drop(self.arguments.remove(index)),
            (Some(index), value) => self.arguments[index].1 = value,
            (None, Expr::Null) => {}
            (None, value) => self.arguments.push((name.into(), value)),
        }
    }

    pub fn with(mut self, name: &str, value: impl Into<Expr>) -> Self {
        self.set(name, value);
        self
    }

    pub fn add_block(&mut self, name: &str, body: Body) {
        self.blocks.push(Block::new(name, &[], body));
    }

    pub fn with_block(mut self, name: &str, body: Body) -> Self {
        self.add_block(name, body);
        self
    }

    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.arguments
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, value)| value)
    }

    pub fn blocks_mut<'a>(&'a mut self, name: &'a str) -> impl Iterator<Item = &'a mut Body> {
        self.blocks
            .iter_mut()
            .filter(move |block| block.name == name)
            .map(|block| &mut block.body)
    }

    /// Removes the argument or blocks of that name.
    pub fn remove(&mut self, name: &str) {
        self.set(name, Expr::Null);
        self.blocks.retain(|block| block.name != name);
    }

    pub fn extend(&mut self, other: Body) {
        other
            .arguments
            .into_iter()
            .for_each(|(name, value)| self.set(&name, value));
        self.blocks.extend(other.blocks);
    }

    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty() && self.blocks.is_empty()
    }

    /// Calls `visit` on every leaf, with the name of the outermost argument or block around it.
    pub fn for_each_leaf(&mut self, visit: &mut dyn FnMut(&str, &mut Expr)) {
        for (name, value) in &mut self.arguments {
            value.for_each_leaf(&mut |leaf| visit(name, leaf));
        }
        for Block { name, body, .. } in &mut self.blocks {
            body.for_each_leaf(&mut |_, leaf| visit(name, leaf));
        }
    }
}
