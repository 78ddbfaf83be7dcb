# Gateways and workers. RabbitMQ, Redis, S3 and the Secret `a11yfarm` are yours to provide: see docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: a11yfarm

resources:
  - namespace.yaml
  - gateway.yaml
  - worker.yaml
  - network.yaml
  # Needs KEDA and Prometheus. Without them, remove this line and scale the workers by hand.
  - scaling.yaml

labels:
  - pairs:
      app.kubernetes.io/name: a11yfarm
    includeTemplates: true

images:
  # Add newName, for the registry that you pushed it to.
  - name: a11yfarm
    newTag: 0.1.0

# Their names carry a hash of their content, so a change rolls the pods.
configMapGenerator:
  - name: environment
    literals:
      - A11YFARM_S3_ENDPOINT=https://s3.example.org
      - A11YFARM_S3_BUCKET=a11yfarm
      - AWS_REGION=us-east-1
      # Every name by which callers reach a gateway. Add that of your ingress.
      - >-
        A11YFARM_PUBLIC_URL=http://gateway.a11yfarm:8080
        http://gateway.a11yfarm.svc:8080
        http://gateway.a11yfarm.svc.cluster.local:8080
      # terminationGracePeriodSeconds must stay 25 s above this.
      - A11YFARM_DRAIN_SECONDS=60
  - name: settings
    files:
      - a11yfarm.toml
