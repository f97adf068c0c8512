"""Deploy the sample app as `copilot app init`, `env deploy` and `svc deploy` would."""

import contextlib
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from botocore.exceptions import ClientError

from emulator.aws import CAPABILITIES, Aws, outputs, parameter_list, tag_list
from emulator.kinds import Json
from emulator.settings import ACCOUNT, REGION
from harness import sample
from harness.addons import Addons
from harness.edits import TextEdit

SECRET_VALUE = "sample-secret-value"

# More would break CloudFormation's limits on the StackSet template. Further workloads get a
# public image, as with `image.location` in a manifest.
_MAX_REPOSITORIES = 50
_PUBLIC_IMAGE = "busybox:1.37"
_ENV_SWITCHES = ("ALB", "InternalALB", "EFS", "NAT", "AppRunnerPrivate")


@dataclass(frozen=True)
class Request:
    """`edit` and `parameters` are keyed by a workload's name, "env", "app" or "stackset"."""

    workloads: Sequence[str]
    app: str = "shop"
    env: str = "prod"
    domain: str = ""  # counts when the app is first deployed
    options: Collection[str] = ()  # see `sample.options`
    addons: Mapping[str, Sequence[str | Path]] = field(default_factory=dict)  # by workload
    env_addons: Sequence[str | Path] = ()
    edit: Mapping[str, TextEdit | Sequence[TextEdit]] = field(default_factory=dict)
    parameters: Mapping[str, Json] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)  # the user's own, on every stack
    copies: int = 0  # deploys report-001, report-002... in place of report

    def __post_init__(self) -> None:
        parts = {"app", "stackset", "env", *self.workloads}
        for given, known in (
            (self.options, sample.options()),
            (self.addons, self.workloads),
            (self.edit, parts),
            (self.parameters, parts),
        ):
            if unknown := {*given} - {*known}:
                raise ValueError(f"{sorted(unknown)} is not among {sorted(known)}")


class Deployment:
    """The environment goes to the region of `aws`. The app always lives in `REGION`."""

    def __init__(self, aws: Aws, request: Request) -> None:
        self.aws = aws
        self.home = aws if aws.region == REGION else Aws(aws.port)
        self.request = request
        self.cfn = aws["cloudformation"]
        self.app, self.env = request.app, request.env
        self.app_tags = {**request.tags, "copilot-application": self.app}
        self.env_tags = self.app_tags | {"copilot-environment": self.env}
        self.uploaded: set[str] = set()
        self.values: Json = {  # what the templates can use
            "app": self.app,
            "env": self.env,
            "account": ACCOUNT,
            "region": aws.region,
            "option": request.options.__contains__,
            "outside": self._outside,
            "function_code": self._upload_function,
        }

    def run(self) -> None:
        workloads = self._in_order()
        self._app()
        self._stack_set([name for name, kind in workloads if sample.workload(kind).has_image])
        self._environment()
        for name, kind in workloads:
            self._workload(name, kind)

    def _in_order(self) -> list[tuple[str, str]]:
        """Each workload's name and the sample that it is made from, after those that it needs."""
        found: dict[str, str] = {}
        suffixes = [f"-{number:03}" for number in range(1, self.request.copies + 1)] or [""]
        for kind in self.request.workloads:
            for needed in sample.workload(kind).needs:
                if not self._find(f"{self.app}-{self.env}-{needed}"):
                    found.setdefault(needed, needed)
            found |= {f"{kind}{suffix}": kind for suffix in suffixes}
        return list(found.items())

    def _app(self) -> None:
        app, domain = self.app, self.request.domain
        name = f"{app}-infrastructure-roles"
        if self.home is self.aws and not self._find(name):
            zone = ""
            if domain:
                made = self.aws["route53"].create_hosted_zone(Name=domain, CallerReference=app)
                zone = made["HostedZone"]["Id"].rpartition("/")[2]
            parameters = {
                "AppName": app,
                "AdminRoleName": f"{app}-adminrole",
                "ExecutionRoleName": f"{app}-executionrole",
                "DNSDelegationRoleName": f"{app}-DNSDelegationRole",
                "AppDNSDelegatedAccounts": ACCOUNT,
                "AppDomainName": domain,
                "AppDomainHostedZoneID": zone,
            } | self.request.parameters.get("app", {})
            self._deploy(name, parameters, self.app_tags, TemplateBody=self._render("app", "app"))
            record: Json = {"name": app, "account": ACCOUNT, "version": "1.0"}
            record |= {"domain": domain, "domainHostedZoneID": zone}
            record |= {"tags": dict(self.request.tags)} if self.request.tags else {}
            self._register("", record, self.app_tags)
        stored = self.home["ssm"].get_parameter(Name=f"/copilot/applications/{app}")
        self.values["domain"] = json.loads(stored["Parameter"]["Value"])["domain"]

    def _stack_set(self, wanted: list[str]) -> None:
        """Create the StackSet, or re-render it if a workload needs a new repository."""
        name, cfn = f"{self.app}-infrastructure", self.home["cloudformation"]
        known = cfn.list_stack_sets(Status="ACTIVE")["Summaries"]
        exists = any(summary["StackSetName"] == name for summary in known)
        shared = self._instance_outputs(name, self.home) if exists else {}
        had = [arn.rpartition("/")[2] for key, arn in shared.items() if key.startswith("ECRRepo")]
        repositories = list(dict.fromkeys(had + wanted))[:_MAX_REPOSITORIES]
        if not exists or repositories != had:
            version = int(shared.get("StackSetOpId", 0)) + 1
            body = self._render("stackset", "stackset", repositories=repositories, version=version)
            if exists:
                started = cfn.update_stack_set(StackSetName=name, TemplateBody=body)
                self.home.finish_operation(name, started["OperationId"])
            else:
                cfn.create_stack_set(
                    StackSetName=name,
                    TemplateBody=body,
                    AdministrationRoleARN=f"arn:aws:iam::{ACCOUNT}:role/{self.app}-adminrole",
                    ExecutionRoleName=f"{self.app}-executionrole",
                    Tags=tag_list(self.app_tags),
                )
        if not self._instance_outputs(name, self.aws):
            started = cfn.create_stack_instances(
                StackSetName=name, Accounts=[ACCOUNT], Regions=[self.aws.region]
            )
            self.home.finish_operation(name, started["OperationId"])
        shared = self._instance_outputs(name, self.aws)
        self.values |= {"bucket": shared["PipelineBucket"], "key": shared["KMSKeyARN"]}
        self.repositories = repositories

    def _instance_outputs(self, stack_set: str, aws: Aws) -> dict[str, str]:
        """Those of the instance in the region of `aws`, if there is one."""
        listed = self.home["cloudformation"].list_stack_instances(StackSetName=stack_set)
        for instance in listed["Summaries"]:
            if instance["Region"] == aws.region:
                found = aws["cloudformation"].describe_stacks(StackName=instance["StackId"])
                return outputs(found["Stacks"][0])
        return {}

    def _environment(self) -> None:
        app, env, domain = self.app, self.env, self.values["domain"]
        stack = f"{app}-{env}"
        self.role = f"arn:aws:iam::{ACCOUNT}:role/{stack}-CFNExecutionRole"
        if self._find(stack):
            if self.request.env_addons or "env" in {*self.request.edit, *self.request.parameters}:
                raise ValueError(f"{stack} exists, so its settings would have no effect")
            return
        dns_role = f"arn:aws:iam::{ACCOUNT}:role/{app}-DNSDelegationRole"
        parameters = {
            "AppName": app,
            "EnvironmentName": env,
            **{f"{switch}Workloads": "" for switch in _ENV_SWITCHES},
            "ToolsAccountPrincipalARN": f"arn:aws:iam::{ACCOUNT}:root",
            "AppDNSName": domain,
            "AppDNSDelegationRole": dns_role if domain else "",
            "Aliases": "",
            "CreateHTTPSListener": self._has_https(),
            "CreateInternalHTTPSListener": False,
            "ServiceDiscoveryEndpoint": f"{env}.{app}.local",
        } | self.request.parameters.get("env", {})
        addons = Addons(self.request.env_addons)
        addons_url = addons.template and self._url("addons/environments", addons.template)
        body = self._render("environment", "env", addons=addons, addons_url=addons_url)
        url = self._url(f"templates/{stack}", body)
        made = self._deploy(stack, parameters, self.env_tags, TemplateURL=url, RoleARN=self.role)
        record = {"app": app, "name": env, "region": self.aws.region, "accountID": ACCOUNT}
        record |= {
            "registryURL": "",
            "executionRoleARN": self.role,
            "managerRoleARN": made["EnvironmentManagerRoleARN"],
        }
        self._register(f"/environments/{env}", record, self.env_tags)

    def _has_https(self) -> bool:
        return bool(self.values["domain"]) or "imported-certificates" in self.request.options

    def _workload(self, name: str, kind: str) -> None:
        app, env, workload = self.app, self.env, sample.workload(kind)
        stack = f"{app}-{env}-{name}"
        for secret in workload.secrets:
            path = f"/copilot/{app}/{env}/secrets/{secret}"
            _put_parameter(self.aws, path, SECRET_VALUE, "SecureString", self.env_tags)
        addons = Addons(self.request.addons.get(kind, ()))
        own_image = f"{ACCOUNT}.dkr.ecr.{self.aws.region}.amazonaws.com/{app}/{name}:v1"
        usual = {
            "AppName": app,
            "EnvName": env,
            "WorkloadName": name,
            "ArtifactKeyARN": self.values["key"],
            "AddonsTemplateURL": addons.template and self._url(f"addons/{name}", addons.template),
            "ContainerImage": own_image if name in self.repositories else _PUBLIC_IMAGE,
            "TargetContainer": name,
            "DNSDelegated": bool(self.values["domain"]),
            "HTTPSEnabled": self._has_https(),
        }
        chosen = workload.parameters | self.request.parameters.get(kind, {})
        body = self._render(
            f"workloads/{kind}",
            kind,
            name=name,
            type=workload.type,
            addons=addons,
            parameters=usual | chosen,
        )
        declared = {k: v for k, v in usual.items() if re.search(f"^  {k}:", body, re.MULTILINE)}
        tags = self.env_tags | {"copilot-service": name}
        url = self._url(f"templates/{stack}", body)
        self._deploy(stack, declared | chosen, tags, TemplateURL=url, RoleARN=self.role)
        record = {"app": app, "name": name, "type": workload.type}
        self._register(f"/components/{name}", record, self.app_tags | {"copilot-service": name})

    def _outside(self, name: str) -> dict[str, str]:
        """The outputs of a stack that is not Copilot's. The first use deploys it."""
        stack = f"outside-{name}"
        if found := self._find(stack):
            return outputs(found)
        body = sample.render(f"outside/{name}", self.values)
        return self._deploy(stack, {}, {}, TemplateBody=body)

    def _render(self, template: str, part: str, **values: Any) -> str:
        body = sample.render(template, self.values | values)
        edits = self.request.edit.get(part, ())
        for edit in [edits] if callable(edits) else edits:
            body = edit(body)
        return body

    def _find(self, stack: str) -> Json:
        try:
            return self.cfn.describe_stacks(StackName=stack)["Stacks"][0]
        except ClientError as error:
            if "does not exist" not in str(error):
                raise
            return {}

    def _deploy(self, stack: str, parameters: Json, tags: Json, **more: str) -> dict[str, str]:
        found = self._find(stack)
        try:
            (self.cfn.update_stack if found else self.cfn.create_stack)(
                StackName=stack,
                Parameters=parameter_list(parameters),
                Tags=tag_list(tags),
                Capabilities=CAPABILITIES,
                **more,
            )
        except ClientError as error:
            if "No updates" not in str(error):
                raise
            return outputs(found)
        return outputs(self.aws.settle(stack, "UPDATE_COMPLETE" if found else "CREATE_COMPLETE"))

    def _upload_function(self, logical_id: str) -> str:
        """Store an inert archive in place of the code of one of Copilot's Lambda functions."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo("index.js"), "exports.handler = async () => {};\n")
        folder = f"scripts/custom-resources/{logical_id.lower()}"
        return self._upload(folder, buffer.getvalue(), "zip")

    def _url(self, folder: str, template: str) -> str:
        key = self._upload(folder, template.encode(), "yml")
        return f"https://{self.values['bucket']}.s3.{self.aws.region}.amazonaws.com/{key}"

    def _upload(self, folder: str, content: bytes, suffix: str) -> str:
        key = f"manual/{folder}/{hashlib.sha256(content).hexdigest()}.{suffix}"
        if key not in self.uploaded:
            self.aws["s3"].put_object(Bucket=self.values["bucket"], Key=key, Body=content)
            self.uploaded.add(key)
        return key

    def _register(self, path: str, record: Json, tags: Json) -> None:
        value = json.dumps(record, separators=(",", ":"))
        _put_parameter(self.home, f"/copilot/applications/{self.app}{path}", value, "String", tags)


def _put_parameter(aws: Aws, name: str, value: str, kind: str, tags: Json) -> None:
    ssm = aws["ssm"]
    with contextlib.suppress(ssm.exceptions.ParameterAlreadyExists):
        ssm.put_parameter(Name=name, Value=value, Type=kind, Tags=tag_list(tags))
