"""CloudFront: a Static Site's, an environment's, and an addon's."""

from collections.abc import Callable

from botocore import xform_name

from emulator.kinds import Json
from harness import Account
from harness.drift import Edit


def deploy(account: Account) -> None:
    account.deploy("site", "web", domain="example.com", options=["cdn"], addons={"site": ["cdn"]})


def set_config(kind: str, **settings: object) -> Callable[[Account, str], None]:
    return edit_config(kind, lambda config: config.update(settings))


def edit_config(kind: str, edit: Callable[[Json], None]) -> Callable[[Account, str], None]:
    def change(account: Account, identifier: str) -> None:
        cloudfront, name = account["cloudfront"], xform_name(kind)
        found = getattr(cloudfront, f"get_{name}_config")(Id=identifier)
        config = found[f"{kind}Config"]
        edit(config)
        update = getattr(cloudfront, f"update_{name}")
        update(Id=identifier, IfMatch=found["ETag"], **{f"{kind}Config": config})

    return change


def loosen(config: Json) -> None:
    config["DefaultCacheBehavior"]["TrustedKeyGroups"] = {"Enabled": False, "Quantity": 0}
    config["Origins"]["Items"][0]["CustomOriginConfig"]["OriginReadTimeout"] = 60


def rewrite_without_publishing(account: Account, identifier: str) -> None:
    name = identifier.rpartition("/")[2]
    found = account["cloudfront"].describe_function(Name=name, Stage="DEVELOPMENT")
    config = found["FunctionSummary"]["FunctionConfig"]
    account["cloudfront"].update_function(
        Name=name,
        IfMatch=found["ETag"],
        FunctionConfig={key: config[key] for key in ("Comment", "Runtime")},
        FunctionCode=b"function handler(event) { return event.request; }",
    )


def commented(kind: str, logical_id: str) -> Edit:
    change = set_config(kind, Comment="Edited")
    selector = f"shop-prod-site/{logical_id}"
    return Edit(f"AWS::CloudFront::{kind}", selector, change, f"{kind}Config.Comment")


EDITS = [
    Edit(
        "AWS::CloudFront::Distribution",
        "shop-prod/CloudFrontDistribution",
        set_config("Distribution", Aliases={"Quantity": 1, "Items": ["web-prod.example.com"]}),
        "DistributionConfig.Aliases",
    ),
    Edit(
        "AWS::CloudFront::Distribution",
        "shop-prod-site/Downloads",
        edit_config("Distribution", loosen),
        "DistributionConfig.DefaultCacheBehavior.TrustedKeyGroups",
        "DistributionConfig.Origins[main].CustomOriginConfig.OriginReadTimeout",
    ),
    Edit(
        "AWS::CloudFront::Function",
        "shop-prod-site/CloudFrontViewerRequestRewriteFunction",
        rewrite_without_publishing,
        "AutoPublish",
        "FunctionCode",
    ),
    Edit(
        "AWS::CloudFront::OriginAccessControl",
        "shop-prod-site/CloudFrontOriginAccessControl",
        set_config("OriginAccessControl", SigningBehavior="never"),
        "OriginAccessControlConfig.SigningBehavior",
    ),
    commented("CachePolicy", "Caching"),
    commented("KeyGroup", "Signers"),
    commented("OriginRequestPolicy", "Forwarding"),
    commented("PublicKey", "SigningKey"),
]
