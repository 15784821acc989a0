# Triages the cases in /data/queue with four pods, each of which takes one shard.
# The image needs inquest and a shell, and every pod must be able to write to the claim.
apiVersion: batch/v1
kind: Job
metadata:
  name: inquest-triage
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 8
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true # the image names a numeric user, or OpenShift assigns one
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: triage
          image: registry.example.com/support/inquest:latest
          env:
            - {name: SHARDS, value: "4"} # the same as completions
          command:
            - sh
            - -c
            # A pod that replaces a killed one resumes its shard. Exit 3 is a result, not a reason to retry.
            - |
              out=/data/shard-$JOB_COMPLETION_INDEX.ndjson
              inquest triage /data/queue --shard "$JOB_COMPLETION_INDEX/$SHARDS" --jobs 2 --timeout 10m \
                --reports /data/reports -o ndjson --resume "$out" >> "$out" || [ $? -eq 3 ]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp} # holds the index of each case while it is read
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: cases}
        - name: scratch
          emptyDir: {}
