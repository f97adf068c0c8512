//! The vocabulary in which a resource type declares its properties.

use std::sync::Arc;

use serde_json::Value;

use crate::Source;

/// Gives the Terraform type and import ID that one item of a list would have.
pub type ImportOf = fn(&Source, &Value) -> (&'static str, String);

#[derive(Debug, Clone)]
pub enum Kind {
    Text,
    Number,
    Flag,
    /// A document, given as JSON or its text. Compared by meaning, written with `jsonencode`.
    Json,
    /// A document that the provider compares as text, so its text is kept exactly.
    JsonText,
    /// As `Json`, with the equivalences of IAM's policy language.
    Policy,
    /// A Key/Value list or a map, kept as a map without AWS's own keys.
    Tags,
    /// Text to text. A Name/Value or Key/Value list is accepted too.
    Map,
    List(Box<Kind>),
    /// The fields are shared, because a type such as a web ACL repeats large parts.
    Object(Arc<[Property]>),
    /// An object that CloudFormation and the API give as a Key/Value list.
    Attributes(Arc<[Property]>),
}

/// What a difference in a property means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Compared,
    Assigned,
    AwsManaged,
    Protection,
    TemplateOnly,
    LiveOnly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    /// The property's name in snake case.
    Derived,
    Named(&'static str),
    Inline,
    Manual,
}

#[derive(Debug, Clone)]
pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub rule: Rule,
    pub argument: Argument,
    pub default: Value,
    pub alias: Option<&'static str>,
    pub key: Option<&'static str>,
    pub link: Option<&'static str>,
    pub import_of: Option<ImportOf>,
    pub ordered: bool,
    pub redacted: bool,
    pub any_case: bool,
    pub presence_matters: bool,
    pub strict: bool,
    pub given_as_map: bool,
    pub default_only: bool,
    pub always_written: bool,
}

pub fn property(name: &'static str, kind: Kind) -> Property {
    Property {
        name,
        kind,
        rule: Rule::Compared,
        argument: Argument::Derived,
        default: Value::Null,
        alias: None,
        key: None,
        link: None,
        import_of: None,
        ordered: false,
        redacted: false,
        any_case: false,
        presence_matters: false,
        strict: false,
        given_as_map: false,
        default_only: false,
        always_written: false,
    }
}

pub fn text(name: &'static str) -> Property {
    property(name, Kind::Text)
}

pub fn number(name: &'static str) -> Property {
    property(name, Kind::Number)
}

/// A flag. It is off when absent, unless it has another `default`.
pub fn flag(name: &'static str) -> Property {
    property(name, Kind::Flag).default(false)
}

pub fn json(name: &'static str) -> Property {
    property(name, Kind::Json)
}

pub fn json_text(name: &'static str) -> Property {
    property(name, Kind::JsonText)
}

pub fn policy(name: &'static str) -> Property {
    property(name, Kind::Policy)
}

pub fn map(name: &'static str) -> Property {
    property(name, Kind::Map)
}

pub fn tags() -> Property {
    tags_named("Tags")
}

pub fn tags_named(name: &'static str) -> Property {
    property(name, Kind::Tags).tf("tags")
}

/// A list of texts, in any order.
pub fn texts(name: &'static str) -> Property {
    property(name, Kind::List(Box::new(Kind::Text)))
}

/// An object, written as a block.
pub fn object(name: &'static str, properties: impl Into<Vec<Property>>) -> Property {
    property(name, Kind::Object(properties.into().into()))
}

/// A list of objects in any order, written as a block each.
pub fn objects(name: &'static str, properties: impl Into<Vec<Property>>) -> Property {
    property(
        name,
        Kind::List(Box::new(Kind::Object(properties.into().into()))),
    )
}

/// A Key/Value list with known keys, written as arguments of the enclosing block.
pub fn attributes(name: &'static str, properties: impl Into<Vec<Property>>) -> Property {
    property(name, Kind::Attributes(properties.into().into())).inline()
}

/// A property of any shape that AWS never returns. It is neither compared nor written.
pub fn template_only(name: &'static str) -> Property {
    Property {
        rule: Rule::TemplateOnly,
        ..json(name).manual()
    }
}

/// A resource policy that no policy resource stands for. Only its presence is recorded: its text
/// could hold a secret of another stack's template.
pub fn undeclared_policy(import_of: ImportOf) -> Property {
    texts("Policy").shared_with_others(import_of).manual()
}

impl Property {
    /// AWS's value when the template sets none.
    pub fn default(self, value: impl Into<Value>) -> Self {
        Self {
            default: value.into(),
            ..self
        }
    }

    /// AWS or CloudFormation picks the value when the template sets none, as with a name.
    pub fn assigned(self) -> Self {
        Self {
            rule: Rule::Assigned,
            ..self
        }
    }

    /// AWS changes the value by itself, so a difference is only a note.
    pub fn aws_managed(self) -> Self {
        Self {
            rule: Rule::AwsManaged,
            ..self
        }
    }

    /// A flag that protects the resource. Switching it on is only a note.
    pub fn protection(self) -> Self {
        Self {
            rule: Rule::Protection,
            ..self
        }
    }

    /// A fact that no template can state, such as a rule's ID. It is not compared.
    pub fn live_only(self) -> Self {
        Self {
            rule: Rule::LiveOnly,
            ..self
        }
    }

    /// The API's name for the property, where more than its case differs.
    pub fn api(self, name: &'static str) -> Self {
        Self {
            alias: Some(name),
            ..self
        }
    }

    /// The field that tells a list's items apart.
    pub fn keyed_by(self, field: &'static str) -> Self {
        Self {
            key: Some(field),
            ..self
        }
    }

    /// A list that is given as a map. Each key becomes this field of its item.
    pub fn mapped_by(self, field: &'static str) -> Self {
        Self {
            given_as_map: true,
            ..self.keyed_by(field)
        }
    }

    pub fn ordered(self) -> Self {
        Self {
            ordered: true,
            ..self
        }
    }

    pub fn any_case(self) -> Self {
        Self {
            any_case: true,
            ..self
        }
    }

    /// An object that means something even when it is empty.
    pub fn presence_matters(self) -> Self {
        Self {
            presence_matters: true,
            ..self
        }
    }

    /// A live field that the declaration lacks is a problem here, rather than dropped.
    pub fn strict(self) -> Self {
        Self {
            strict: true,
            ..self
        }
    }

    /// Terraform has no argument for it, so any value but the default is a problem.
    pub fn default_only(self) -> Self {
        Self {
            default_only: true,
            ..self.manual()
        }
    }

    /// Its values stay out of findings and reports.
    pub fn redacted(self) -> Self {
        Self {
            redacted: true,
            ..self
        }
    }

    /// Other resources may add items to this top-level list. Items that they import are theirs.
    pub fn shared_with_others(self, import_of: ImportOf) -> Self {
        Self {
            import_of: Some(import_of),
            ..self
        }
    }

    /// The Terraform argument or block, where it is not the name in snake case.
    pub fn tf(self, name: &'static str) -> Self {
        Self {
            argument: Argument::Named(name),
            ..self
        }
    }

    /// An object whose fields are arguments of the enclosing block.
    pub fn inline(self) -> Self {
        Self {
            argument: Argument::Inline,
            ..self
        }
    }

    /// The type's `terraform` function writes it, if anything does.
    pub fn manual(self) -> Self {
        Self {
            argument: Argument::Manual,
            ..self
        }
    }

    /// Written even when blank, because the provider's default is something else.
    pub fn always_written(self) -> Self {
        Self {
            always_written: true,
            ..self
        }
    }

    /// The value is a plain name of a resource of this Terraform type. ARNs and IDs such as
    /// `vpc-…` become references without this.
    pub fn names(self, terraform_type: &'static str) -> Self {
        Self {
            link: Some(terraform_type),
            ..self
        }
    }
}

impl Kind {
    /// The fields of an object, or of a list's objects.
    pub fn fields(&self) -> &[Property] {
        match self {
            Self::Object(fields) | Self::Attributes(fields) => fields,
            Self::List(item) => item.fields(),
            _ => &[],
        }
    }
}
