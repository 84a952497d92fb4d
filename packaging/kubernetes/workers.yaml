# Workers share the job that enqueue.yaml queued, and exit when all of it is done.
# Change parallelism at any time.
# docs/install.md says how to make the Secret and the ConfigMap.
apiVersion: batch/v1
kind: Job
metadata:
  name: reprint-workers
spec:
  parallelism: 4
  backoffLimit: 20
  podFailurePolicy:
    rules:
      - action: Ignore # An evicted pod uses up no try.
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob # A bad job file, or finished with failed images: another pod would end the same way.
        onExitCodes: {operator: In, values: [2, 3]}
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 60 # reprint finishes the images under way on SIGTERM.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: reprint
          image: registry.example.com/reprint:1.0.0
          args: [worker, /job/job.yaml, --log-format, json, --metrics, "0.0.0.0:9090"]
          ports:
            - {name: metrics, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 10
          envFrom:
            - secretRef: {name: reprint}
          resources: # The number of process workers and the memory budget follow these limits.
            limits: {cpu: "4", memory: 4Gi}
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
