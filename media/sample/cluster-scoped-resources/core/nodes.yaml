apiVersion: v1
kind: NodeList
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: master-0
    labels:
      kubernetes.io/hostname: master-0
      node-role.kubernetes.io/master: ''
    annotations:
      machineconfiguration.openshift.io/state: Done
      machineconfiguration.openshift.io/currentConfig: rendered-master-new
      machineconfiguration.openshift.io/desiredConfig: rendered-master-new
    uid: c654c626-2ab2-1cac-fc0c-b1323113a2ed
    creationTimestamp: '2020-05-12T09:00:00Z'
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
      lastHeartbeatTime: '2020-06-09T13:59:00Z'
    nodeInfo:
      kubeletVersion: v1.18.3
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: master-1
    labels:
      kubernetes.io/hostname: master-1
      node-role.kubernetes.io/master: ''
    annotations:
      machineconfiguration.openshift.io/state: Done
      machineconfiguration.openshift.io/currentConfig: rendered-master-new
      machineconfiguration.openshift.io/desiredConfig: rendered-master-new
    uid: 14fd91bb-0a95-f527-8531-2fcefb6b84c9
    creationTimestamp: '2020-05-12T09:00:00Z'
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
      lastHeartbeatTime: '2020-06-09T13:59:00Z'
    nodeInfo:
      kubeletVersion: v1.18.3
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: master-2
    labels:
      kubernetes.io/hostname: master-2
      node-role.kubernetes.io/master: ''
    annotations:
      machineconfiguration.openshift.io/state: Done
      machineconfiguration.openshift.io/currentConfig: rendered-master-new
      machineconfiguration.openshift.io/desiredConfig: rendered-master-new
    uid: 0baff205-c46b-add3-f7d6-655f8c914bea
    creationTimestamp: '2020-05-12T09:00:00Z'
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
      lastHeartbeatTime: '2020-06-09T13:59:00Z'
    nodeInfo:
      kubeletVersion: v1.18.3
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-0
    labels:
      kubernetes.io/hostname: worker-0
      node-role.kubernetes.io/worker: ''
    annotations:
      machineconfiguration.openshift.io/state: Done
      machineconfiguration.openshift.io/currentConfig: rendered-worker-new
      machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
    uid: 54e7b86d-c187-72f1-0fd5-3673de2e3c84
    creationTimestamp: '2020-05-12T09:00:00Z'
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
      lastHeartbeatTime: '2020-06-09T13:59:00Z'
    nodeInfo:
      kubeletVersion: v1.18.3
  spec: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-1
    labels:
      kubernetes.io/hostname: worker-1
      node-role.kubernetes.io/worker: ''
    annotations:
      machineconfiguration.openshift.io/state: Degraded
      machineconfiguration.openshift.io/currentConfig: rendered-worker-old
      machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
      machineconfiguration.openshift.io/reason: 'failed to drain node (5 tries): timed out waiting for the condition: error when evicting pod "orders-db-0": pods "orders-db-0" is forbidden: unable to create new content in namespace shop because it is being terminated'
      csi.volume.kubernetes.io/nodeid: '{"block.csi.example.com":"sample"}'
    uid: 9f9afb5f-e42e-47bc-2914-0601ae54ce11
    creationTimestamp: '2020-05-12T09:00:00Z'
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
      lastHeartbeatTime: '2020-06-09T13:59:00Z'
    nodeInfo:
      kubeletVersion: v1.17.1
  spec:
    unschedulable: true
    taints:
    - key: node.kubernetes.io/unschedulable
      effect: NoSchedule
      timeAdded: '2020-06-09T09:41:00Z'
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-2
    labels:
      kubernetes.io/hostname: worker-2
      node-role.kubernetes.io/worker: ''
    annotations:
      machineconfiguration.openshift.io/state: Degraded
      machineconfiguration.openshift.io/currentConfig: rendered-worker-old
      machineconfiguration.openshift.io/desiredConfig: rendered-worker-new
      machineconfiguration.openshift.io/reason: 'failed to drain node (5 tries): timed out waiting for the condition: [error when evicting pod "volume-tester-a": pods "volume-tester-a" is forbidden: unable to create new content in namespace csi-tests because it is being terminated, error when evicting pod "volume-tester-b": pods "volume-tester-b" is forbidden: unable to create new content in namespace csi-tests because it is being terminated]'
      csi.volume.kubernetes.io/nodeid: '{"block.csi.example.com":"sample"}'
    uid: 23bfed11-d975-284e-e18d-dae3e9bc59c1
    creationTimestamp: '2020-05-12T09:00:00Z'
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
      lastHeartbeatTime: '2020-06-09T13:59:00Z'
    nodeInfo:
      kubeletVersion: v1.17.1
  spec:
    unschedulable: true
    taints:
    - key: node.kubernetes.io/unschedulable
      effect: NoSchedule
      timeAdded: '2020-06-09T09:58:00Z'
- apiVersion: v1
  kind: Node
  metadata:
    name: worker-3
    labels:
      kubernetes.io/hostname: worker-3
      node-role.kubernetes.io/worker: ''
    annotations:
      machineconfiguration.openshift.io/state: Done
      machineconfiguration.openshift.io/currentConfig: rendered-worker-old
      machineconfiguration.openshift.io/desiredConfig: rendered-worker-old
    uid: 75ae368a-8d0f-4524-6b56-e01fe2d54fdf
    creationTimestamp: '2020-05-12T09:00:00Z'
  status:
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2020-05-12T09:00:00Z'
      lastHeartbeatTime: '2020-06-09T13:59:00Z'
    nodeInfo:
      kubeletVersion: v1.17.1
  spec: {}
