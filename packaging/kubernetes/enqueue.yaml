# Checks the job and queues it for workers.yaml.
# docs/install.md says how to make the Secret and the ConfigMap.
apiVersion: batch/v1
kind: Job
metadata:
  name: reprint-enqueue
spec:
  backoffLimit: 2
  podFailurePolicy:
    rules:
      - action: Ignore # An evicted pod uses up no try.
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob # A bad job file.
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: reprint
          image: registry.example.com/reprint:1.0.0
          args: [enqueue, /job/job.yaml, --log-format, json]
          envFrom:
            - secretRef: {name: reprint}
          resources:
            limits: {cpu: "1", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: job, mountPath: /job, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: job, configMap: {name: reprint}}
        - {name: tmp, emptyDir: {}}
