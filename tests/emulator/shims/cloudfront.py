"""The defaults that CloudFormation gives a distribution."""

from emulator.kinds import Json
from emulator.shim import prepares

_DISTRIBUTION = {
    "HttpVersion": "http1.1",
    "PriceClass": "PriceClass_All",
    "Restrictions": {"GeoRestriction": {"RestrictionType": "none", "Locations": []}},
}
_BEHAVIOR = {"AllowedMethods": ["GET", "HEAD"], "CachedMethods": ["GET", "HEAD"]}
_ORIGIN = {"ConnectionAttempts": 3, "ConnectionTimeout": 10}


@prepares("AWS::CloudFront::Distribution")
def _with_defaults(_logical_id: str, properties: Json, _stack: str) -> Json:
    config = _DISTRIBUTION | properties["DistributionConfig"]
    config["DefaultCacheBehavior"] = _BEHAVIOR | config["DefaultCacheBehavior"]
    config["Origins"] = [_ORIGIN | origin for origin in config.get("Origins", [])]
    return properties | {"DistributionConfig": config}
