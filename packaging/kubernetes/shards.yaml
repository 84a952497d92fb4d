# Four pods each take a fixed quarter of the rows. Keep completions and --shard in step.
# docs/install.md says how to make the Secret and the ConfigMap.
apiVersion: batch/v1
kind: Job
metadata:
  name: reprint-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 6
  podFailurePolicy:
    rules:
      - action: Ignore # An evicted pod uses up no try.
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob # A bad job file.
        onExitCodes: {operator: In, values: [2]}
      - action: FailIndex # Finished with failed images. The other shards go on.
        onExitCodes: {operator: In, values: [3]}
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
          command: # Kubernetes counts from 0, and --shard from 1.
            - sh
            - -c
            - exec reprint run /job/job.yaml --log-format json --shard $((JOB_COMPLETION_INDEX + 1))/4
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
