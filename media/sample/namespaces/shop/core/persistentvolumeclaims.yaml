apiVersion: v1
kind: PersistentVolumeClaimList
items:
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    name: orders-data
    namespace: shop
    deletionTimestamp: '2020-06-09T09:12:00Z'
    finalizers:
    - kubernetes.io/pvc-protection
    uid: 9f024226-4a73-1fe9-6314-fef54b614a23
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
  status:
    phase: Bound
