"""The container runtimes that exec nodes run jobs in: containerd and CRI-O."""

from sauropod.model.spec import CRIJobEnvironmentSpec, ExecNodesSpec
from sauropod.render import names
from sauropod.render.config.values import Config, given, join_path, location_paths, present

_GPU_RUNTIMES = {"nvidia": "/usr/bin/nvidia-container-runtime", "metax": "/usr/bin/mx-container-runtime"}
_CRIO_PROGRAMS = "/usr/libexec/crio"


def cri_service(spec: ExecNodesSpec) -> str:
    """`containerd`, `crio`, or `none` where the operator runs no container runtime."""
    cri = spec.job_environment.cri if spec.job_environment else None
    return given(cri.cri_service, "containerd") if cri else "none"


def _storage(spec: ExecNodesSpec) -> str | None:
    return next(iter(location_paths(spec, "ImageCache")), None)


def cri_socket(spec: ExecNodesSpec) -> str:
    name = "containerd.sock" if cri_service(spec) == "containerd" else "cri.sock"
    return join_path(given(_storage(spec), names.CONFIG_DIR), name)


def gpu_runtimes(spec: ExecNodesSpec) -> list[str]:
    runtime = spec.job_environment and spec.job_environment.runtime
    return [vendor for vendor in _GPU_RUNTIMES if runtime and getattr(runtime, vendor) is not None]


def runtime_files(spec: ExecNodesSpec) -> dict[str, Config]:
    cri = spec.job_environment.cri if spec.job_environment else None
    if cri is None or cri_service(spec) == "none":
        return {}
    if cri_service(spec) == "containerd":
        return {"containerd.toml": _containerd(spec, cri)}
    return {
        "crio.conf": _crio(spec, cri),
        "policy.json": {"default": [{"type": "insecureAcceptAnything"}]},
        "seccomp-privileged.json": {"defaultAction": "SCMP_ACT_ALLOW"},
    }


def _containerd(spec: ExecNodesSpec, cri: CRIJobEnvironmentSpec) -> Config:
    options: Config = {"runc": {"SystemdCgroup": False}}
    options |= {vendor: {"BinaryName": _GPU_RUNTIMES[vendor]} for vendor in gpu_runtimes(spec)}
    runtimes = {
        name: {"runtime_type": "io.containerd.runc.v2", "sandbox_mode": "podsandbox", "options": each}
        for name, each in options.items()
    }
    port = given(cri.monitoring_port, names.CRI_MONITORING_PORT)
    return present(
        version=2,
        root=_storage(spec),
        grpc={"address": cri_socket(spec), "uid": 0, "gid": 0},
        metrics={"address": f":{port}"} if port else None,
        plugins={
            "io.containerd.grpc.v1.cri": present(
                sandbox_image=cri.sandbox_image,
                restrict_oom_score_adj=True,
                image_pull_progress_timeout="5m0s",
                cni={"conf_dir": "/etc/cni/net.d", "bin_dir": "/usr/local/lib/cni"},
                containerd={"default_runtime_name": list(runtimes)[-1], "runtimes": runtimes},
                registry=present(config_path=cri.registry_config_path),
            )
        },
    )


def _crio(spec: ExecNodesSpec, cri: CRIJobEnvironmentSpec) -> Config:
    programs = {name: f"{_CRIO_PROGRAMS}/{name}" for name in ("runc", "crun")}
    if "nvidia" in gpu_runtimes(spec):
        programs["nvidia"] = _GPU_RUNTIMES["nvidia"]
    runtimes = {
        name: {
            "runtime_type": "oci",
            "runtime_path": program,
            "allowed_annotations": ["io.kubernetes.cri-o.ShmSize"],
            "monitor_cgroup": "pod",
            "monitor_path": f"{_CRIO_PROGRAMS}/conmon",
        }
        for name, program in programs.items()
    }
    port = given(cri.monitoring_port, names.CRI_MONITORING_PORT)
    logins = None if cri.image_pull_secret is None else f"{names.IMAGE_PULL_SECRET_DIR}/{names.IMAGE_PULL_SECRET_FILE}"
    return {
        "crio": present(
            root=_storage(spec),
            api={"listen": cri_socket(spec)},
            image=present(
                signature_policy=f"{names.CRIO_CONFIG_DIR}/policy.json",
                global_auth_file=logins,
                pause_image_auth_file=logins,
                pause_image=cri.sandbox_image,
            ),
            metrics={"enable_metrics": True, "metrics_host": "", "metrics_port": port} if port else {},
            runtime={
                "cgroup_manager": "cgroupfs",
                "conmon_cgroup": "pod",
                "default_runtime": list(runtimes)[-1],
                "runtimes": runtimes,
                "privileged_seccomp_profile": f"{names.CRIO_CONFIG_DIR}/seccomp-privileged.json",
            },
        )
    }
