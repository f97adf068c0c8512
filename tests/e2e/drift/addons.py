"""Caches, APIs, web ACLs, search domains, dashboards, schedules and log filters."""

from collections.abc import Callable
from typing import Any

from emulator.kinds import Json
from harness import Account
from harness.drift import MISSING, Edit
from harness.locations import SAMPLE

TOKEN = "planted-addon-token-0123456789"
ENV_STACK, JOB = "shop-prod", "shop-prod-report"
Change = Callable[[Account, str], object]


def deploy(account: Account) -> None:
    account["secretsmanager"].create_secret(Name="addon-token", SecretString=TOKEN)
    account.deploy(
        "report",
        addons={"report": ["http-api", "firewall", "operations"]},
        env_addons=["cache", "search", SAMPLE / "addons/network/addons.parameters.yml"],
    )


def calls(service: str, operation: str, key: str, **arguments: Any) -> Change:
    """An edit that makes one call, with the physical ID as its `key`."""
    return lambda account, name: getattr(account[service], operation)(**{key: name}, **arguments)


def in_api(operation: str, key: str, **arguments: Any) -> Change:
    def change(account: Account, name: str) -> object:
        api = account.physical_id(f"{JOB}/Api")
        return calls("apigatewayv2", operation, key, ApiId=api, **arguments)(account, name)

    return change


def in_log_group(operation: str, **arguments: Any) -> Change:
    def change(account: Account, name: str) -> object:
        group = account.physical_id(f"{JOB}/AuditLogs")
        return calls("logs", operation, "filterName", logGroupName=group, **arguments)(
            account, name
        )

    return change


def waf_key(physical_id: str) -> Json:
    return dict(zip(("Name", "Id", "Scope"), physical_id.split("|"), strict=True))


def edit_rules(account: Account, physical_id: str, edit: Callable[[Json], object]) -> None:
    """`edit` gets the rules by name."""
    found = account["wafv2"].get_web_acl(**waf_key(physical_id))
    acl = found["WebACL"]
    rules = {rule["Name"]: rule for rule in acl["Rules"]}
    edit(rules)
    kept = ("DefaultAction", "VisibilityConfig", "CaptchaConfig", "TokenDomains")
    account["wafv2"].update_web_acl(
        **waf_key(physical_id),
        **{key: acl[key] for key in (*kept, "CustomResponseBodies")},
        Rules=list(rules.values()),
        LockToken=found["LockToken"],
    )


def loosen_rules(account: Account, physical_id: str) -> None:
    def loosen(rules: Json) -> None:
        rules["admin"]["Action"] = {"Count": {}}
        rules["rate"]["Statement"]["RateBasedStatement"]["Limit"] = 9000
        del rules["bots"]

    edit_rules(account, physical_id, loosen)


def set_addresses(*addresses: str) -> Change:
    def change(account: Account, physical_id: str) -> object:
        key = waf_key(physical_id)
        token = account["wafv2"].get_ip_set(**key)["LockToken"]
        return account["wafv2"].update_ip_set(**key, Addresses=addresses, LockToken=token)

    return change


def disassociate(account: Account, physical_id: str) -> None:
    account["wafv2"].disassociate_web_acl(ResourceArn=physical_id.partition("|")[0])


def log_everything(account: Account, arn: str) -> None:
    logging = account["wafv2"].get_logging_configuration(ResourceArn=arn)["LoggingConfiguration"]
    del logging["RedactedFields"]
    account["wafv2"].put_logging_configuration(LoggingConfiguration=logging)


def pause(account: Account, name: str) -> None:
    found = account["scheduler"].get_schedule(Name=name)
    kept = {key: found[key] for key in ("ScheduleExpression", "FlexibleTimeWindow", "Target")}
    account["scheduler"].update_schedule(Name=name, State="DISABLED", **kept)


def rename_application(account: Account, name: str) -> None:
    arn = account["scheduler"].get_schedule_group(Name=name)["Arn"]
    tags = [{"Key": "copilot-application", "Value": "other"}]
    account["scheduler"].tag_resource(ResourceArn=arn, Tags=tags)


def cache(operation: str, key: str, **arguments: Any) -> Change:
    return calls("elasticache", f"modify_{operation}", key, **arguments)


def group(**arguments: Any) -> Change:
    return cache("replication_group", "ReplicationGroupId", ApplyImmediately=True, **arguments)


def cluster(**arguments: Any) -> Change:
    return cache("cache_cluster", "CacheClusterId", ApplyImmediately=True, **arguments)


EDITS = [
    Edit(
        "AWS::ElastiCache::SubnetGroup",
        f"{ENV_STACK}/CacheSubnets",
        cache("cache_subnet_group", "CacheSubnetGroupName", CacheSubnetGroupDescription="Moved"),
        "Description",
    ),
    Edit(
        "AWS::ElastiCache::ParameterGroup",
        f"{ENV_STACK}/CacheSettings",
        cache(
            "cache_parameter_group",
            "CacheParameterGroupName",
            ParameterNameValues=[{"ParameterName": "timeout", "ParameterValue": "30"}],
        ),
        "Properties[timeout]",
    ),
    Edit(
        "AWS::ElastiCache::ReplicationGroup",
        f"{ENV_STACK}/Sessions",
        group(CacheNodeType="cache.t4g.medium", SnapshotRetentionLimit=0),
        "CacheNodeType",
        "SnapshotRetentionLimit",
    ),
    # A minor upgrade is AWS's own doing, and a major one is not.
    Edit("AWS::ElastiCache::ReplicationGroup", f"{ENV_STACK}/Sessions", group(EngineVersion="7.2")),
    Edit(
        "AWS::ElastiCache::CacheCluster",
        f"{ENV_STACK}/Locks",
        cluster(EngineVersion="7.1"),
        "MajorEngineVersion",
    ),
    Edit(
        "AWS::ElastiCache::ServerlessCache",
        f"{ENV_STACK}/Quotes",
        cache("serverless_cache", "ServerlessCacheName", Description="Prices"),
        "Description",
    ),
    Edit(
        "AWS::OpenSearchService::Domain",
        f"{ENV_STACK}/Scratch",
        calls(
            "opensearch",
            "update_domain_config",
            "DomainName",
            EBSOptions={"EBSEnabled": True, "VolumeType": "gp2", "VolumeSize": 20},
        ),
        "EBSOptions.VolumeSize",
    ),
    Edit(
        "AWS::ApiGatewayV2::Api",
        f"{JOB}/Api",
        calls("apigatewayv2", "update_api", "ApiId", DisableExecuteApiEndpoint=True),
        "DisableExecuteApiEndpoint",
    ),
    Edit(
        "AWS::ApiGatewayV2::VpcLink",
        f"{JOB}/Link",
        calls("apigatewayv2", "update_vpc_link", "VpcLinkId", Name="renamed"),
        "Name",
    ),
    Edit(
        "AWS::ApiGatewayV2::Integration",
        f"{JOB}/Backend",
        in_api("update_integration", "IntegrationId", TimeoutInMillis=5000),
        "TimeoutInMillis",
    ),
    Edit(
        "AWS::ApiGatewayV2::Route",
        f"{JOB}/Orders",
        in_api("update_route", "RouteId", AuthorizationScopes=["orders", "admin"]),
        "AuthorizationScopes",
    ),
    Edit(
        "AWS::ApiGatewayV2::Authorizer",
        f"{JOB}/Tokens",
        in_api("update_authorizer", "AuthorizerId", IdentitySource=["$request.header.Token"]),
        "IdentitySource",
    ),
    Edit(
        "AWS::ApiGatewayV2::Stage",
        f"{JOB}/Live",
        in_api("update_stage", "StageName", StageVariables={"tier": "silver"}),
        "StageVariables[tier]",
    ),
    Edit(
        "AWS::WAFv2::WebACL",
        f"{JOB}/Firewall",
        loosen_rules,
        "Rules[admin].Action.Block",
        "Rules[admin].Action.Count",
        "Rules[bots]",
        "Rules[rate].Statement.RateBasedStatement.Limit",
    ),
    Edit("AWS::WAFv2::IPSet", f"{JOB}/Office", set_addresses(), "Addresses"),
    Edit("AWS::WAFv2::IPSet", f"{JOB}/Partners", set_addresses("2001:0DB8:0:0:0:0:0:0/32")),
    Edit("AWS::WAFv2::WebACLAssociation", f"{JOB}/Guard", disassociate, MISSING),
    Edit(
        "AWS::WAFv2::LoggingConfiguration",
        f"{JOB}/FirewallLogging",
        log_everything,
        "RedactedFields",
    ),
    Edit(
        "AWS::CloudWatch::Dashboard",
        f"{JOB}/Overview",
        calls("cloudwatch", "put_dashboard", "DashboardName", DashboardBody='{"widgets": []}'),
        "DashboardBody",
    ),
    Edit("AWS::Scheduler::Schedule", f"{JOB}/Heartbeat", pause, "State"),
    Edit(
        "AWS::Scheduler::ScheduleGroup",
        f"{JOB}/Chores",
        rename_application,
        "Tags[copilot-application]",
    ),
    Edit(
        "AWS::Logs::MetricFilter",
        f"{JOB}/Errors",
        in_log_group(
            "put_metric_filter",
            filterPattern="FATAL",
            metricTransformations=[
                {
                    "metricNamespace": "shop",
                    "metricName": "Errors",
                    "metricValue": "1",
                    "defaultValue": 0,
                }
            ],
        ),
        "FilterPattern",
    ),
    Edit(
        "AWS::Logs::SubscriptionFilter",
        f"{JOB}/Archive",
        in_log_group(
            "put_subscription_filter",
            filterPattern="ERROR",
            destinationArn="arn:aws:kinesis:us-west-2:123456789123:stream/archive",
            roleArn="arn:aws:iam::123456789123:role/archive",
        ),
        "FilterPattern",
        "Distribution",
    ),
]
