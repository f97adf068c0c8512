//! Subnet groups and parameter groups. RDS keeps their names in lower case.

use super::{CLUSTER_PARAMETER_GROUP, PARAMETER_GROUP, SUBNET_GROUP, prelude::*};

pub fn types() -> [ResourceType; 3] {
    [
        subnet_group(),
        parameter_group(
            "AWS::RDS::DBParameterGroup",
            &[PARAMETER_GROUP],
            "DBParameterGroupName",
        ),
        parameter_group(
            "AWS::RDS::DBClusterParameterGroup",
            &[CLUSTER_PARAMETER_GROUP],
            "DBClusterParameterGroupName",
        ),
    ]
}

fn draft(group: &Source) -> Draft {
    let name = group.attribute("Name");
    group.draft().id(name).expose("name", name)
}

fn subnet_group() -> ResourceType {
    let properties = [
        text("DBSubnetGroupName").any_case().assigned().tf("name"),
        text("DBSubnetGroupDescription")
            .always_written()
            .tf("description"),
        texts("SubnetIds"),
        tags(),
    ];
    ResourceType::new("AWS::RDS::DBSubnetGroup", &[SUBNET_GROUP], properties)
        .terraform(|group| Ok(vec![draft(group)]))
}

fn parameter_group(
    type_name: &'static str,
    written: &'static [&'static str],
    name: &'static str,
) -> ResourceType {
    let properties = [
        text(name).any_case().assigned().tf("name"),
        text("Description").always_written(),
        text("Family").any_case(),
        map("Parameters").manual(),
        // Only for the parameters that RDS counts as set by the user, which an import reads.
        // One that the template sets to its default value is not among them.
        map("ApplyMethods").live_only().manual(),
        tags(),
    ];
    ResourceType::new(type_name, written, properties).terraform(|group| {
        let mut draft = draft(group);
        let set_by_user = group.live["ApplyMethods"].as_object().into_iter().flatten();
        for (name, method) in set_by_user {
            let parameter = Body::new()
                .with("name", name.to_lowercase())
                .with("value", &group.live["Parameters"][name])
                .with("apply_method", method);
            draft = draft.with_block("parameter", parameter);
        }
        Ok(vec![draft])
    })
}
