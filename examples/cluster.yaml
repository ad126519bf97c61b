# A small cluster that can store tables and run operations. `sauropod demo` creates and updates it.
apiVersion: cluster.ytsaurus.tech/v1
kind: Ytsaurus
metadata:
  name: demo
  labels:
    ytsaurus.tech/operator-instance: sauropod
spec:
  coreImage: ghcr.io/ytsaurus/ytsaurus:stable-25.2.2
  # What an edit may restart. Without it, every change that needs a restart is blocked.
  updatePlan:
    - class: Everything

  primaryMasters:
    instanceCount: 3
    cellTag: 1
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                yt_component: demo-yt-master
    locations:
      - {locationType: MasterChangelogs, path: /yt/state/changelogs}
      - {locationType: MasterSnapshots, path: /yt/state/snapshots}
    volumeMounts:
      - {name: state, mountPath: /yt/state}
    volumeClaimTemplates:
      - metadata: {name: state}
        spec:
          accessModes: [ReadWriteOnce]
          resources:
            requests: {storage: 20Gi}

  discovery:
    instanceCount: 1

  httpProxies:
    - {role: default, instanceCount: 2, serviceType: ClusterIP}

  dataNodes:
    - instanceCount: 3
      locations:
        - {locationType: ChunkStore, path: /yt/chunks/store}
      volumeMounts:
        - {name: chunks, mountPath: /yt/chunks}
      volumeClaimTemplates:
        - metadata: {name: chunks}
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: 100Gi}

  tabletNodes:
    - instanceCount: 2

  execNodes:
    - instanceCount: 1
      resources:
        requests: {cpu: "2", memory: 8Gi}
      locations:
        - {locationType: ChunkCache, path: /yt/scratch/cache}
        - {locationType: Slots, path: /yt/scratch/slots}
      volumeMounts:
        - {name: scratch, mountPath: /yt/scratch}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 20Gi}

  schedulers:
    instanceCount: 1
  controllerAgents:
    instanceCount: 1
