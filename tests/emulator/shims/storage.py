"""EFS."""

import uuid

from ministack.services import efs

from emulator.kinds import Json
from emulator.settings import ACCOUNT, REGION
from emulator.shim import amends

_EFS_DEFAULT_KEY = f"arn:aws:kms:{REGION}:{ACCOUNT}:key/{uuid.uuid4()}"


@amends("AWS::EFS::FileSystem")
def _name_default_key(identifier: str, _properties: Json, _attributes: Json) -> None:
    file_system = efs._file_systems[identifier]
    if file_system["Encrypted"] and not file_system.get("KmsKeyId"):
        file_system["KmsKeyId"] = _EFS_DEFAULT_KEY
