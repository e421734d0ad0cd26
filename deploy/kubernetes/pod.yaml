# What every pod has in common, as a patch.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: teamlore
          image: teamlore
          envFrom:
            - configMapRef: { name: teamlore }
            - secretRef: { name: teamlore }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp # Up to four imports of 256 MiB on their way in.
          emptyDir: { sizeLimit: 3Gi }
