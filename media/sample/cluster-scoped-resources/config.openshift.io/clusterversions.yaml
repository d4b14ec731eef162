apiVersion: config.openshift.io/v1
kind: ClusterVersionList
items:
- apiVersion: config.openshift.io/v1
  kind: ClusterVersion
  metadata:
    name: version
    uid: 1e4eb5d2-2f7b-97c4-686b-384552886e0f
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    clusterID: 00000000-0000-4000-8000-000000000000
  status:
    desired:
      version: 4.5.0
    conditions:
    - type: Progressing
      status: 'True'
      lastTransitionTime: '2020-06-09T08:30:00Z'
      reason: ClusterOperatorNotAvailable
      message: 'Unable to apply 4.5.0: the cluster operator monitoring has not yet successfully rolled out'
    - type: Failing
      status: 'True'
      lastTransitionTime: '2020-06-09T10:22:00Z'
      reason: ClusterOperatorNotAvailable
      message: Cluster operator monitoring is still updating
    history:
    - version: 4.5.0
      state: Partial
      startedTime: '2020-06-09T08:30:00Z'
    - version: 4.4.6
      state: Completed
      startedTime: '2020-05-12T08:20:00Z'
      completionTime: '2020-05-12T09:00:00Z'
