"""App Runner. Its custom domain is in `domains`."""

from harness import Account, add_resources
from harness.drift import MISSING, Edit

SCALING = """
    Scaling:
      Type: AWS::AppRunner::AutoScalingConfiguration
      Properties: { AutoScalingConfigurationName: busy, MinSize: 2 }
    Retired:
      Type: AWS::AppRunner::AutoScalingConfiguration
      Properties: { MaxSize: 3 }
"""


def deploy(account: Account) -> None:
    account.deploy("portal", options=["private-portal"], edit={"portal": add_resources(SCALING)})


def resize(account: Account, arn: str) -> None:
    account["apprunner"].update_service(
        ServiceArn=arn,
        InstanceConfiguration={"Memory": "4096"},
        AutoScalingConfigurationArn=account.physical_id("shop-prod-portal/Scaling"),
    )


def untag(account: Account, arn: str) -> None:
    account["apprunner"].untag_resource(ResourceArn=arn, TagKeys=["copilot-service"])


def move_endpoint(account: Account, arn: str) -> None:
    place = {"VpcId": account.physical_id("shop-prod/VPC"), "VpcEndpointId": "vpce-0123456789"}
    account["apprunner"].update_vpc_ingress_connection(
        VpcIngressConnectionArn=arn, IngressVpcConfiguration=place
    )


def delete(account: Account, arn: str) -> None:
    account["apprunner"].delete_auto_scaling_configuration(AutoScalingConfigurationArn=arn)


EDITS = [
    Edit(
        "AWS::AppRunner::Service",
        "shop-prod-portal/Service",
        resize,
        "AutoScalingConfigurationArn",
        "InstanceConfiguration.Memory",
    ),
    Edit(
        "AWS::AppRunner::VpcConnector",
        "shop-prod-portal/VpcConnector",
        untag,
        "Tags[copilot-service]",
    ),
    Edit(
        "AWS::AppRunner::VpcIngressConnection",
        "shop-prod-portal/AppRunnerVpcIngressConnection",
        move_endpoint,
        "IngressVpcConfiguration.VpcEndpointId",
    ),
    Edit("AWS::AppRunner::AutoScalingConfiguration", "shop-prod-portal/Retired", delete, MISSING),
]
