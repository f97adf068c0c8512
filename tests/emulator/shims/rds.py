"""Aurora: the settings that ministack drops, and those an instance takes from its cluster."""

from ministack.services import rds

from emulator.kinds import Json
from emulator.shim import amends

_INHERITED = (
    "BackupRetentionPeriod",
    "EngineVersion",
    "PreferredBackupWindow",
    "StorageEncrypted",
    "VpcSecurityGroups",
)


@amends("AWS::RDS::DBCluster", tagged=True)
def _complete_cluster(identifier: str, properties: Json, _attributes: Json) -> None:
    cluster = rds._clusters[identifier]
    cluster["DBClusterParameterGroup"] = properties.get("DBClusterParameterGroupName", "")
    cluster["TagList"] = rds._tags[cluster["DBClusterArn"]] = list(properties["Tags"])


@amends("AWS::RDS::DBInstance")
def _join_cluster(identifier: str, properties: Json, _attributes: Json) -> None:
    instance = rds._instances[identifier]
    rds._tags[instance["DBInstanceArn"]] = instance["TagList"]
    if cluster := rds._clusters.get(properties.get("DBClusterIdentifier")):
        instance |= {key: cluster[key] for key in _INHERITED}
        instance |= {"AllocatedStorage": 1, "StorageType": "aurora"}
        instance["Endpoint"]["Port"] = cluster["Port"]
        if group := rds._subnet_groups.get(cluster["DBSubnetGroup"]):
            instance["DBSubnetGroup"] = group
