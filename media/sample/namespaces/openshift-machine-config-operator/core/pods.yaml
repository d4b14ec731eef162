apiVersion: v1
kind: PodList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: machine-config-daemon-x7k2p
    namespace: openshift-machine-config-operator
    ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: machine-config-daemon
      uid: 52274852-4ad0-1035-8705-b6852b81be4c
      controller: true
      blockOwnerDeletion: true
    uid: 6c9270a0-dc9a-2d76-663c-004594fab289
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    nodeName: worker-1
    containers:
    - name: app
      image: app
  status:
    phase: Running
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-06-09T09:30:00Z'
