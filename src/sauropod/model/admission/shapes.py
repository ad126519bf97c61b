"""The fields of the Kubernetes types that a resource embeds.

The client library knows them too, but takes most of a second to import and may not be loaded by workflows.
A test keeps this table in step with it. `Volume` has only the sources that the upstream operator accepts.
"""

import re
from typing import NamedTuple

# A type, then its fields. `!` marks a required field; after `:` comes its shape, which is otherwise text.
# `[x]` is a list, `{x}` a map, and `port` a number or a name.
_TABLE = """
Affinity nodeAffinity:NodeAffinity podAffinity:PodAffinity podAntiAffinity:PodAntiAffinity
AppArmorProfile localhostProfile type!
CSIVolumeSource driver! fsType nodePublishSecretRef:LocalObjectReference readOnly:bool volumeAttributes:{str}
Capabilities add:[str] drop:[str]
ClaimMetadata annotations:{str} labels:{str} name
ClaimTemplate apiVersion kind metadata:ClaimMetadata spec:PersistentVolumeClaimSpec
ConfigMap apiVersion binaryData:{str} data:{str} immutable:bool kind metadata:ObjectMeta
ConfigMapEnvSource name optional:bool
ConfigMapKeySelector key! name optional:bool
ConfigMapVolumeSource defaultMode:int defaultUser:int items:[KeyToPath] name optional:bool
Container args:[str] command:[str] env:[EnvVar] envFrom:[EnvFromSource] image imagePullPolicy lifecycle:Lifecycle
    livenessProbe:Probe name! ports:[ContainerPort] readinessProbe:Probe resizePolicy:[ContainerResizePolicy]
    resources:ResourceRequirements restartPolicy restartPolicyRules:[ContainerRestartRule]
    securityContext:SecurityContext startupProbe:Probe stdin:bool stdinOnce:bool terminationMessagePath
    terminationMessagePolicy tty:bool volumeDevices:[VolumeDevice] volumeMounts:[VolumeMount] workingDir
ContainerPort containerPort!:int hostIP hostPort:int name protocol
ContainerResizePolicy resourceName! restartPolicy!
ContainerRestartRule action! exitCodes:ContainerRestartRuleOnExitCodes
ContainerRestartRuleOnExitCodes operator! values:[int]
DownwardAPIVolumeFile fieldRef:ObjectFieldSelector mode:int path! resourceFieldRef:ResourceFieldSelector user:int
DownwardAPIVolumeSource defaultMode:int defaultUser:int items:[DownwardAPIVolumeFile]
EmptyDirVolumeSource medium mode:int sizeLimit:quantity
EnvFromSource configMapRef:ConfigMapEnvSource prefix secretRef:SecretEnvSource
EnvVar name! value valueFrom:EnvVarSource
EnvVarSource configMapKeyRef:ConfigMapKeySelector fieldRef:ObjectFieldSelector fileKeyRef:FileKeySelector
    resourceFieldRef:ResourceFieldSelector secretKeyRef:SecretKeySelector
EphemeralVolumeSource volumeClaimTemplate:PersistentVolumeClaimTemplate
ExecAction command:[str]
FCVolumeSource fsType lun:int readOnly:bool targetWWNs:[str] wwids:[str]
FileKeySelector key! optional:bool path! volumeName!
GRPCAction mode port!:int service
HTTPGetAction host httpHeaders:[HTTPHeader] path port!:port protocol scheme
HTTPHeader name! value!
HostPathVolumeSource path! type
ISCSIVolumeSource chapAuthDiscovery:bool chapAuthSession:bool fsType initiatorName iqn! iscsiInterface lun!:int
    portals:[str] readOnly:bool secretRef:LocalObjectReference targetPortal!
ImageVolumeSource pullPolicy reference
KeyToPath key! mode:int path! user:int
LabelSelector matchExpressions:[LabelSelectorRequirement] matchLabels:{str}
LabelSelectorRequirement key! operator! values:[str]
Lifecycle postStart:LifecycleHandler preStop:LifecycleHandler stopSignal
LifecycleHandler exec:ExecAction httpGet:HTTPGetAction sleep:SleepAction tcpSocket:TCPSocketAction
LocalObjectReference name
NFSVolumeSource path! readOnly:bool server!
NodeAffinity preferredDuringSchedulingIgnoredDuringExecution:[PreferredSchedulingTerm]
    requiredDuringSchedulingIgnoredDuringExecution:NodeSelector
NodeSelector nodeSelectorTerms!:[NodeSelectorTerm]
NodeSelectorRequirement key! operator! values:[str]
NodeSelectorTerm matchExpressions:[NodeSelectorRequirement] matchFields:[NodeSelectorRequirement]
ObjectFieldSelector apiVersion fieldPath!
ObjectMeta annotations:{str} creationTimestamp deletionGracePeriodSeconds:int deletionTimestamp finalizers:[str]
    generateName generation:int labels:{str} managedFields:any name namespace ownerReferences:any resourceVersion
    selfLink uid
PersistentVolumeClaimSpec accessModes:[str] dataSource:TypedLocalObjectReference dataSourceRef:TypedObjectReference
    resources:VolumeResourceRequirements selector:LabelSelector storageClassName volumeAttributesClassName volumeMode
    volumeName
PersistentVolumeClaimTemplate metadata:ObjectMeta spec!:PersistentVolumeClaimSpec
PersistentVolumeClaimVolumeSource claimName! readOnly:bool
PodAffinity preferredDuringSchedulingIgnoredDuringExecution:[WeightedPodAffinityTerm]
    requiredDuringSchedulingIgnoredDuringExecution:[PodAffinityTerm]
PodAffinityTerm labelSelector:LabelSelector matchLabelKeys:[str] mismatchLabelKeys:[str]
    namespaceSelector:LabelSelector namespaces:[str] topologyKey!
PodAntiAffinity preferredDuringSchedulingIgnoredDuringExecution:[WeightedPodAffinityTerm]
    requiredDuringSchedulingIgnoredDuringExecution:[PodAffinityTerm]
PodDNSConfig nameservers:[str] options:[PodDNSConfigOption] searches:[str]
PodDNSConfigOption name value
PreferredSchedulingTerm preference!:NodeSelectorTerm weight!:int
Probe exec:ExecAction failureThreshold:int grpc:GRPCAction httpGet:HTTPGetAction initialDelaySeconds:int
    periodSeconds:int successThreshold:int tcpSocket:TCPSocketAction terminationGracePeriodSeconds:int
    timeoutSeconds:int
ResourceClaim name! request
ResourceFieldSelector containerName divisor:quantity resource!
ResourceRequirements claims:[ResourceClaim] limits:{quantity} requests:{quantity}
SELinuxOptions level role type user
SeccompProfile localhostProfile type!
SecretEnvSource name optional:bool
SecretKeySelector key! name optional:bool
SecretVolumeSource defaultMode:int defaultUser:int items:[KeyToPath] optional:bool secretName
SecurityContext allowPrivilegeEscalation:bool appArmorProfile:AppArmorProfile capabilities:Capabilities
    privileged:bool procMount readOnlyRootFilesystem:bool runAsGroup:int runAsNonRoot:bool runAsUser:int
    seLinuxOptions:SELinuxOptions seccompProfile:SeccompProfile windowsOptions:WindowsSecurityContextOptions
SleepAction seconds!:int
TCPSocketAction host port!:port
Toleration effect key operator tolerationSeconds:int value
TypedLocalObjectReference apiGroup kind! name!
TypedObjectReference apiGroup kind! name! namespace
Volume configMap:ConfigMapVolumeSource csi:CSIVolumeSource downwardAPI:DownwardAPIVolumeSource
    emptyDir:EmptyDirVolumeSource ephemeral:EphemeralVolumeSource fc:FCVolumeSource hostPath:HostPathVolumeSource
    image:ImageVolumeSource iscsi:ISCSIVolumeSource name! nfs:NFSVolumeSource
    persistentVolumeClaim:PersistentVolumeClaimVolumeSource secret:SecretVolumeSource
VolumeDevice devicePath! name!
VolumeMount bindMountOptions:[str] mountPath! mountPropagation name! readOnly:bool recursiveReadOnly subPath
    subPathExpr
VolumeResourceRequirements limits:{quantity} requests:{quantity}
WeightedPodAffinityTerm podAffinityTerm!:PodAffinityTerm weight!:int
WindowsSecurityContextOptions gmsaCredentialSpec gmsaCredentialSpecName hostProcess:bool runAsUserName
"""


class Member(NamedTuple):
    shape: str
    required: bool


SHAPES: dict[str, dict[str, Member]] = {
    name: {key: Member(shape or "str", bool(mark)) for key, mark, shape in re.findall(r"(\w+)(!?)(?::(\S+))?", members)}
    for name, members in re.findall(r"^(\w+) (.*(?:\n .*)*)", _TABLE, re.MULTILINE)
}

EMBEDDED = {
    "affinity": "Affinity",
    "dnsConfig": "PodDNSConfig",
    "extraEnvVariables": "[EnvVar]",
    "items": "[KeyToPath]",
    "jobResources": "ResourceRequirements",
    "resources": "ResourceRequirements",
    "tolerations": "[Toleration]",
    "volumeClaimTemplates": "[ClaimTemplate]",
    "volumeMounts": "[VolumeMount]",
    "volumes": "[Volume]",
}
"""The shape of each field of the spec that holds Kubernetes' own types."""
