"""What ACM reports of a certificate, and the records that CloudFormation writes to validate one."""

from ministack.services import acm

from emulator.kinds import Function, Json
from emulator.shim import amends, aws, wraps

_OPTIONS = {"CertificateTransparencyLoggingPreference": "ENABLED", "Export": "DISABLED"}


@wraps(acm, "_cert_shape")
def _described(original: Function, certificate: Json) -> Json:
    shape = original(certificate)
    algorithm = certificate.get("KeyAlgorithm", "RSA_2048").replace("_", "-")
    return shape | {"KeyAlgorithm": algorithm, "Options": _OPTIONS | shape["Options"]}


@amends("AWS::CertificateManager::Certificate")
def _validate(arn: str, properties: Json, _attributes: Json) -> None:
    given = properties.get("DomainValidationOptions", [])
    zones = {option["DomainName"]: option.get("HostedZoneId") for option in given}
    certificate = aws["acm"].describe_certificate(CertificateArn=arn)["Certificate"]
    for option in certificate["DomainValidationOptions"]:
        if zone := zones.get(option["DomainName"]):
            record = dict(option["ResourceRecord"], TTL=300)
            record["ResourceRecords"] = [{"Value": record.pop("Value")}]
            changes = [{"Action": "UPSERT", "ResourceRecordSet": record}]
            aws["route53"].change_resource_record_sets(
                HostedZoneId=zone, ChangeBatch={"Changes": changes}
            )
