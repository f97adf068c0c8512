"""GetAccountAuthorizationDetails: pages, permissions boundaries and escaped tags for roles."""

from urllib.parse import quote

from ministack.services import iam

from emulator.kinds import Fields, Json, Response
from emulator.shim import query_action

_OPERATION = "GetAccountAuthorizationDetails"
_PAGE_SIZE = 100

_any_entities = iam._IAM_HANDLERS[_OPERATION]
_roles_only: Json = {}


@query_action("iam", _roles_only, _OPERATION)
def _page_of_roles(request: Json) -> Json:
    roles = list(iam._roles.values())
    start = int(request.get("Marker", 0))
    end = start + request.get("MaxItems", _PAGE_SIZE)
    return {
        "RoleDetailList": [_detail(role) for role in roles[start:end]],
        "UserDetailList": [],
        "GroupDetailList": [],
        "Policies": [],
        "IsTruncated": end < len(roles),
        "Marker": str(end) if end < len(roles) else None,
    }


def _detail(role: Json) -> Json:
    """As on AWS, this has no Description or MaxSessionDuration."""
    boundary = role.get("PermissionsBoundary")
    return role | {
        "AssumeRolePolicyDocument": quote(role.get("AssumeRolePolicyDocument") or "{}", safe=""),
        "InstanceProfileList": [
            profile | {"Roles": []}
            for profile in iam._instance_profiles.values()
            if role["RoleName"] in profile.get("Roles", [])
        ],
        "RolePolicyList": [
            {"PolicyName": name, "PolicyDocument": quote(document, safe="")}
            for name, document in (role.get("InlinePolicies") or {}).items()
        ],
        "AttachedManagedPolicies": [
            {"PolicyName": arn.rpartition("/")[2], "PolicyArn": arn}
            for arn in role.get("AttachedPolicies", [])
        ],
        "PermissionsBoundary": {
            "PermissionsBoundaryType": "PermissionsBoundaryPolicy",
            "PermissionsBoundaryArn": boundary,
        }
        if boundary
        else None,
        "RoleLastUsed": {},
    }


def _details(fields: Fields) -> Response:
    wanted = [value for key, value in fields.items() if key.startswith("Filter.")]
    return (_roles_only[_OPERATION] if wanted == [["Role"]] else _any_entities)(fields)


iam._IAM_HANDLERS[_OPERATION] = _details
