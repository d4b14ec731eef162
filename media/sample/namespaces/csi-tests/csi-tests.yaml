apiVersion: v1
kind: Namespace
metadata:
  name: csi-tests
  deletionTimestamp: '2020-06-09T09:26:00Z'
  uid: 978abad9-0dc9-d941-7b6d-dcac98dc9c42
  creationTimestamp: '2020-05-12T09:00:00Z'
spec:
  finalizers:
  - kubernetes
status:
  phase: Terminating
  conditions:
  - type: NamespaceContentRemaining
    status: 'True'
    lastTransitionTime: '2020-06-09T09:26:00Z'
    reason: SomeResourcesRemain
    message: 'Some resources are remaining: pods. has 2 resource instances'
