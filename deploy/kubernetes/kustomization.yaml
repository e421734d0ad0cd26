# Needs Postgres, Redis and an ingress controller, and secrets.env made from its example.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: teamlore
labels:
  - pairs: { app.kubernetes.io/name: teamlore }
    includeSelectors: true
resources:
  - prepare.yaml
  - web.yaml
  - worker.yaml
  - beat.yaml
  - network.yaml
patches:
  - path: pod.yaml
    target: { kind: Deployment|Job }
images:
  - name: teamlore
    newName: teamlore # Where you pushed the image.
    newTag: 0.2.0
configMapGenerator:
  - name: teamlore
    envs: [settings.env]
secretGenerator:
  - name: teamlore
    envs: [secrets.env]
