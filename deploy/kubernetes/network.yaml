apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app.kubernetes.io/component: web }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# Let the controller pass bodies of 256 MiB unbuffered, and log no URLs: some hold a token.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
spec:
  tls:
    - hosts: [lore.example.com]
      secretName: teamlore-tls
  rules:
    - host: lore.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: web, port: { name: http } }
---
# Metrics are open to the monitoring namespace alone.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: teamlore
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: teamlore }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8000 }]
    - ports: [{ port: 9100 }]
      from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
