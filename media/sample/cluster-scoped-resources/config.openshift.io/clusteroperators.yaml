apiVersion: config.openshift.io/v1
kind: ClusterOperatorList
items:
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    name: machine-config
    uid: 3b1c654d-c7bb-c732-d002-e8db35d498c9
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec: {}
  status:
    conditions:
    - type: Available
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
    - type: Progressing
      status: 'False'
      lastTransitionTime: '2020-06-09T09:35:00Z'
    - type: Degraded
      status: 'False'
      lastTransitionTime: '2020-05-12T09:00:00Z'
    versions:
    - name: operator
      version: 4.5.0
- apiVersion: config.openshift.io/v1
  kind: ClusterOperator
  metadata:
    name: monitoring
    uid: 330be0d9-9090-dd25-4aec-54087dd4e1cd
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec: {}
  status:
    conditions:
    - type: Available
      status: 'False'
      lastTransitionTime: '2020-06-09T10:12:00Z'
    - type: Progressing
      status: 'True'
      lastTransitionTime: '2020-06-09T10:12:00Z'
      message: Rolling out the stack.
    - type: Degraded
      status: 'True'
      lastTransitionTime: '2020-06-09T10:12:00Z'
      reason: UpdatingnodeExporterFailed
      message: 'Failed to rollout the stack. Error: daemonset node-exporter is not ready. status: (desired: 7, updated: 7, ready: 5, unavailable: 2)'
    versions:
    - name: operator
      version: 4.4.6
