//! Tells an app's resources from Copilot's plumbing.

use std::collections::{BTreeMap, BTreeSet};

use handover_catalog::{
    ResourceType,
    handles::{self, Handle},
};
use handover_model::{StackKind, StackRecord};
use handover_template::{Resource, Template};

pub const FUNCTION: &str = "AWS::Lambda::Function";
pub const IAM_ROLE: &str = "AWS::IAM::Role";

#[derive(Clone, Copy)]
pub enum Role {
    Managed(&'static ResourceType),
    /// One of Copilot's custom resources, with the type that imports what it made.
    Handle(&'static Handle, Option<&'static ResourceType>),
    /// A function or role that serves only handles.
    Plumbing,
    /// It exists only inside CloudFormation.
    Bookkeeping,
    UsersCustomResource,
    Unsupported,
}

/// By logical ID.
pub type Roles = BTreeMap<String, Role>;

impl Role {
    /// The type by which the resource is read and written, if it is.
    pub fn resource_type(self) -> Option<&'static ResourceType> {
        match self {
            Self::Managed(kind) => Some(kind),
            Self::Handle(_, kind) => kind,
            _ => None,
        }
    }
}

/// The role of each resource in the template, deployed or not.
pub fn roles(stack: &StackRecord, template: &Template) -> Roles {
    // Copilot puts no custom resource of its own into addons.
    let handle = |resource: &Resource| {
        handles::find(resource.type_name).filter(|_| stack.kind != StackKind::Addons)
    };
    let handles: Vec<_> = template
        .resources()
        .filter(|r| handle(r).is_some())
        .collect();
    let plumbing = plumbing(stack, template, &handles);
    let role = |resource: Resource| {
        let kind = handover_catalog::find(resource.type_name);
        match (handle(&resource), kind) {
            (Some(handle), None) if handle.makes_objects => Role::Unsupported,
            (Some(handle), kind) => Role::Handle(handle, kind),
            _ if handles::is_custom(resource.type_name) => Role::UsersCustomResource,
            _ if handles::is_bookkeeping(resource.type_name) => Role::Bookkeeping,
            _ if plumbing.contains(resource.logical_id) => Role::Plumbing,
            (None, kind) => kind.map_or(Role::Unsupported, Role::Managed),
        }
    };
    template
        .resources()
        .map(|resource| (resource.logical_id.into(), role(resource)))
        .collect()
}

/// The handles' functions and those functions' roles, unless anything else refers to them.
fn plumbing<'t>(
    stack: &StackRecord,
    template: &'t Template,
    handles: &[Resource<'t>],
) -> BTreeSet<&'t str> {
    let named_by = |resources: &[Resource], property, type_name| -> Vec<Resource<'t>> {
        let names = resources
            .iter()
            .flat_map(|resource| resource.property_references(property));
        names
            .filter_map(|name| template.resource(&name))
            .filter(|r| r.type_name == type_name)
            .collect()
    };
    let functions = named_by(handles, "ServiceToken", FUNCTION);
    let roles = named_by(&functions, "Role", IAM_ROLE);
    let mut plumbing: BTreeSet<_> = functions
        .iter()
        .chain(&roles)
        .map(|r| r.logical_id)
        .collect();

    let is_handle =
        |resource: &Resource| handles.iter().any(|h| h.logical_id == resource.logical_id);
    let mut users: Vec<_> = template
        .resources()
        .filter(|resource| !is_handle(resource) && !plumbing.contains(resource.logical_id))
        .filter(|resource| stack.resource(resource.logical_id).is_some())
        .collect();
    while let Some(user) = users.pop() {
        let needed = user
            .references()
            .into_iter()
            .filter(|name| plumbing.remove(name.as_str()));
        users.extend(needed.filter_map(|name| template.resource(&name)));
    }
    plumbing
}
