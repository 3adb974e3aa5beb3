"""moto on loopback, plus the EKS pieces it lacks. It takes a free port and prints its URL.

Adds an ASG behind every managed node group, add-on create/read/update/delete,
DescribeAddonVersions, DescribeUpdate, UpdateNodegroupVersion, the add-ons'
Pod Identity associations, the account's default key for EBS, and the SSM
parameters that name EKS images.
It stores and echoes. It does NOT validate like EKS, so a pass proves wiring only.
"""
import io, json, logging, os, re, time, uuid
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response
import boto3
import moto.eks.models as eks_models
from moto.ec2 import ec2_backends
from moto.kms import kms_backends

# Stock moto invents an SSH key for every node group, which forces replacement on each plan.
eks_models.DEFAULT_REMOTE_ACCESS = None

logging.getLogger("werkzeug").setLevel(logging.ERROR)

ACCOUNT, REGION = "123456789012", os.environ["AWS_REGION"]
VERSION = "v1.64.0-eksbuild.1"
server = make_server("127.0.0.1", 0, lambda *request: app(*request), threaded=True)
URL = f"http://127.0.0.1:{server.port}"
moto = DomainDispatcherApplication(create_backend_app)
addons, identities, access = {}, {}, {}
ec2, asg = (boto3.client(s, endpoint_url=URL, region_name=REGION) for s in ("ec2", "autoscaling"))


def reply(body, status=200, headers=None):
    return Response(json.dumps(body), status, headers, content_type="application/json")


def done():
    return reply({"update": {"id": str(uuid.uuid4()), "status": "Successful"}})


def passed_on(req):
    return Response.from_app(moto, {**req.environ, "wsgi.input": io.BytesIO(req.get_data())}, buffered=True)


def stored(cluster, name):
    return eks_models.eks_backends[ACCOUNT][REGION].clusters[cluster].nodegroups[name]


def back_with_asg(ng):
    name, cluster = ng["resources"]["autoScalingGroups"][0]["name"], ng["clusterName"]
    lt = ec2.create_launch_template(LaunchTemplateName=name, LaunchTemplateData={
        "ImageId": "ami-12c6146b", "InstanceType": ng["instanceTypes"][0]})["LaunchTemplate"]
    tags = {"eks:cluster-name": cluster, "eks:nodegroup-name": ng["nodegroupName"],
            "k8s.io/cluster-autoscaler/enabled": "true", f"k8s.io/cluster-autoscaler/{cluster}": "owned"}
    asg.create_auto_scaling_group(
        AutoScalingGroupName=name, MinSize=0, MaxSize=ng["scalingConfig"]["maxSize"], DesiredCapacity=0,
        LaunchTemplate={"LaunchTemplateId": lt["LaunchTemplateId"], "Version": "1"},
        VPCZoneIdentifier=",".join(ng["subnets"]),
        Tags=[{"Key": k, "Value": v, "PropagateAtLaunch": True} for k, v in tags.items()])


def with_identities(cluster, addon):
    """EKS takes an add-on's associations whole, and gives back their ARNs."""
    arns = []
    for association in addon.get("podIdentityAssociations", []):
        key = f"a-{uuid.uuid4().hex}"
        identities[key] = association
        arns.append(f"arn:aws:eks:{REGION}:{ACCOUNT}:podidentityassociation/{cluster}/{key}")
    return {**addon, "podIdentityAssociations": arns} if arns else addon


def default_key():
    """Stock moto can set the default key and not tell it, and calls AWS's own key a customer's."""
    backend = ec2_backends[ACCOUNT][REGION]
    if not getattr(backend, "default_kms_key_id", None):
        kms_backends[ACCOUNT][REGION].describe_key(backend.modify_ebs_default_kms_key_id("")).key_manager = "AWS"
    return Response(f"<GetEbsDefaultKmsKeyIdResponse><kmsKeyId>{backend.default_kms_key_id}</kmsKeyId>"
                    "</GetEbsDefaultKmsKeyIdResponse>", content_type="text/xml")


@Request.application
def app(req):
    path, verb = req.path, req.method
    if req.headers.get("X-Amz-Target") == "AmazonSSM.GetParameter":
        name = req.get_json(force=True)["Name"]
        value = "ami-12c6146b" if name.endswith("image_id") else "1.33.0-20260101"
        return reply({"Parameter": {"Name": name, "Type": "String", "Value": value, "Version": 1}})
    if path == "/" and b"Action=GetEbsDefaultKmsKeyId" in req.get_data():
        return default_key()
    if m := re.fullmatch(r"/clusters/[^/]+/pod-identity-associations/([^/]+)", path):
        return reply({"association": identities[m[1]]})
    if path == "/addons/supported-versions":
        compat = [{"clusterVersion": req.args.get("kubernetesVersion"), "defaultVersion": True}]
        return reply({"addons": [{"addonName": req.args.get("addonName"),
                                  "addonVersions": [{"addonVersion": VERSION, "compatibilities": compat}]}]})
    if re.fullmatch(r"/clusters/[^/]+/updates/[^/]+", path):
        return done()
    if m := re.fullmatch(r"/clusters/([^/]+)/node-groups/([^/]+)/update-version", path):
        ng = stored(m[1], m[2])
        if lt := req.get_json(force=True).get("launchTemplate"):
            ng.launch_template.update(lt)
        return done()
    if m := re.fullmatch(r"/clusters/([^/]+)/addons(?:/([^/]+))?(/update)?", path):
        cluster, name, update = m.groups()
        mine = addons.setdefault(cluster, {})
        if name is None and verb == "GET":
            return reply({"addons": sorted(mine)})
        if name is None:
            body = with_identities(cluster, req.get_json(force=True))
            name = body["addonName"]
            mine[name] = {"addonVersion": VERSION, **body, "clusterName": cluster, "status": "ACTIVE",
                          "addonArn": f"arn:aws:eks:{REGION}:{ACCOUNT}:addon/{cluster}/{name}/1",
                          "createdAt": time.time(), "modifiedAt": time.time()}
        if name not in mine:
            return reply({"message": "no such add-on"}, 404, {"x-amzn-ErrorType": "ResourceNotFoundException"})
        if update:
            mine[name].update(with_identities(cluster, req.get_json(force=True)))
            return done()
        return reply({"addon": mine.pop(name) if verb == "DELETE" else mine[name]})
    # Stock moto drops a cluster's accessConfig, which forces its replacement on each plan.
    if verb == "POST" and path == "/clusters":
        body = req.get_json(force=True)
        access[body["name"]] = body.get("accessConfig")
        return passed_on(req)
    if (m := re.fullmatch(r"/clusters/([^/]+)", path)) and verb == "GET" and access.get(m[1]):
        res = passed_on(req)
        if res.status_code != 200:
            return res
        return reply({"cluster": {**json.loads(res.get_data())["cluster"], "accessConfig": access[m[1]]}})
    if verb == "POST" and re.fullmatch(r"/clusters/[^/]+/node-groups", path):
        raw, res = req.get_data(), passed_on(req)
        if res.status_code == 200:
            ng = json.loads(res.get_data())["nodegroup"]
            back_with_asg(ng)
            # Stock moto drops updateConfig on create.
            stored(ng["clusterName"], ng["nodegroupName"]).update_config = json.loads(raw).get("updateConfig")
        return res
    return passed_on(req)


print(URL, flush=True)
server.serve_forever()
