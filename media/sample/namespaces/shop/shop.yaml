apiVersion: v1
kind: Namespace
metadata:
  name: shop
  deletionTimestamp: '2020-06-09T09:12:00Z'
  uid: b2a799b2-5685-80a3-89c7-4f77e7031da8
  creationTimestamp: '2020-05-12T09:00:00Z'
spec:
  finalizers:
  - kubernetes
status:
  phase: Terminating
  conditions:
  - type: NamespaceContentRemaining
    status: 'True'
    lastTransitionTime: '2020-06-09T09:12:00Z'
    reason: SomeResourcesRemain
    message: 'Some resources are remaining: persistentvolumeclaims. has 1 resource instances, pods. has 1 resource instances'
  - type: NamespaceFinalizersRemaining
    status: 'True'
    lastTransitionTime: '2020-06-09T09:12:00Z'
    reason: SomeFinalizersRemain
    message: 'Some content in the namespace has finalizers remaining: kubernetes.io/pvc-protection in 1 resource instances'
