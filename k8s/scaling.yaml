apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef:
    name: worker
  # Not 0: a caller of analyze would wait for a pod to start.
  minReplicaCount: 1
  maxReplicaCount: 50
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # A small scan ends before a new pod is ready.
        scaleUp: { stabilizationWindowSeconds: 30 }
        scaleDown: { stabilizationWindowSeconds: 300 }
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        # The part of Redis's backlog that workers may run now. a11yfarm_backlog_pages also counts what the
        # per-host and per-organisation windows hold back, for which more workers would do nothing.
        # Every process reports the figure of the whole farm, hence max and not sum.
        query: max(a11yfarm_released_pages{namespace="a11yfarm"})
        # The pages that one worker runs at a time.
        threshold: "4"
        # The figure is absent while Redis is away, which must not read as an empty backlog.
        ignoreNullValues: "false"
