apiVersion: v1
kind: PodList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: orders-db-0
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: orders-db
      uid: b8460774-09dc-6a17-78d9-fc7e313fd53b
      controller: true
      blockOwnerDeletion: true
    deletionTimestamp: '2020-06-09T09:13:00Z'
    deletionGracePeriodSeconds: 60
    uid: 4cdf9742-0aa9-9ef2-e19a-a8dfb46b04c6
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    nodeName: worker-1
    containers:
    - name: app
      image: app
    terminationGracePeriodSeconds: 60
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: orders-data
  status:
    phase: Running
    conditions:
    - type: Ready
      status: 'False'
      lastTransitionTime: '2020-06-09T09:13:00Z'
