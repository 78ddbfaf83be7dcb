# Turns Chromium's sandbox on, still within the restricted level. Every node needs the seccomp profile that
# docs/operating.md describes. Use it by adding `components: [sandbox]` to ../kustomization.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: worker
      spec:
        template:
          spec:
            containers:
              - name: worker
                env:
                  - { name: A11YFARM_NO_SANDBOX, value: "false" }
                securityContext:
                  seccompProfile:
                    type: Localhost
                    localhostProfile: a11yfarm/chromium.json
