"""The defaults that CloudFormation and CloudFront give a distribution; keys and key groups."""

from ministack.services import cloudfront

from emulator.kinds import Created, Json
from emulator.shim import call, inherit_stack_tags, prepares, provisions

inherit_stack_tags("AWS::CloudFront::Function")

# CloudFront answers with every list and switch, used or not, and the provider relies on that.
_DISTRIBUTION: Json = {
    "Aliases": [],
    "CacheBehaviors": [],
    "Comment": "",
    "CustomErrorResponses": [],
    "DefaultRootObject": "",
    "HttpVersion": "http1.1",
    "Logging": {"Enabled": False, "IncludeCookies": False, "Bucket": "", "Prefix": ""},
    "PriceClass": "PriceClass_All",
    "Restrictions": {"GeoRestriction": {"RestrictionType": "none", "Locations": []}},
    "Staging": False,
    "WebACLId": "",
}
_BEHAVIOR: Json = {
    "AllowedMethods": ["GET", "HEAD"],
    "CachedMethods": ["GET", "HEAD"],
    "Compress": False,
    "FieldLevelEncryptionId": "",
    "FunctionAssociations": [],
    "GrpcConfig": {"Enabled": False},
    "LambdaFunctionAssociations": [],
    "SmoothStreaming": False,
    "TrustedKeyGroups": [],
    "TrustedSigners": [],
}
_LIFETIMES = {"MinTTL": 0, "DefaultTTL": 86400, "MaxTTL": 31536000}
_FORWARDED = {"Cookies": {"Forward": "none"}, "Headers": [], "QueryStringCacheKeys": []}
_ORIGIN: Json = {
    "ConnectionAttempts": 3,
    "ConnectionTimeout": 10,
    "OriginAccessControlId": "",
    "OriginCustomHeaders": [],
    "OriginPath": "",
    "OriginShield": {"Enabled": False},
}
_ORIGIN_KINDS: Json = {
    "S3OriginConfig": {"OriginAccessIdentity": "", "OriginReadTimeout": 30},
    "CustomOriginConfig": {
        "HTTPPort": 80,
        "HTTPSPort": 443,
        "OriginKeepaliveTimeout": 5,
        "OriginReadTimeout": 30,
        "OriginSSLProtocols": ["SSLv3", "TLSv1"],
    },
}


@prepares("AWS::CloudFront::Distribution")
def _with_defaults(_logical_id: str, properties: Json, _stack: str) -> Json:
    config = _DISTRIBUTION | properties["DistributionConfig"]
    config["DefaultCacheBehavior"] = _behavior(config["DefaultCacheBehavior"])
    config["CacheBehaviors"] = [_behavior(each) for each in config["CacheBehaviors"]]
    config["Origins"] = [_origin(each) for each in config.get("Origins", [])]
    config["ViewerCertificate"] = _certificate(config.get("ViewerCertificate", {}))
    return properties | {"DistributionConfig": config}


def _behavior(given: Json) -> Json:
    if given.get("CachePolicyId"):
        return _BEHAVIOR | given
    forwarded = _FORWARDED | given["ForwardedValues"]
    return _BEHAVIOR | _LIFETIMES | given | {"ForwardedValues": forwarded}


def _origin(given: Json) -> Json:
    kinds = {kind: usual | given[kind] for kind, usual in _ORIGIN_KINDS.items() if kind in given}
    return _ORIGIN | given | kinds


def _certificate(given: Json) -> Json:
    usual: Json = {"MinimumProtocolVersion": "TLSv1"}
    if arn := given.get("AcmCertificateArn"):
        usual |= {"CloudFrontDefaultCertificate": False}
        return usual | given | {"Certificate": arn, "CertificateSource": "acm"}
    usual |= {"CloudFrontDefaultCertificate": True, "SslSupportMethod": "vip"}
    return usual | given | {"CertificateSource": "cloudfront"}


@provisions("AWS::CloudFront::PublicKey", delete=lambda key, _: cloudfront._public_keys.pop(key))
def _create_key(_logical_id: str, properties: Json, _stack: str) -> Created:
    key = call("cloudfront", "CreatePublicKey", properties)["PublicKey"]["Id"]
    return key, {"Id": key}


@provisions("AWS::CloudFront::KeyGroup", delete=lambda group, _: cloudfront._key_groups.pop(group))
def _create_key_group(_logical_id: str, properties: Json, _stack: str) -> Created:
    group = call("cloudfront", "CreateKeyGroup", properties)["KeyGroup"]["Id"]
    return group, {"Id": group}
