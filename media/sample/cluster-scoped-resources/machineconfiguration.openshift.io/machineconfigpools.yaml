apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPoolList
items:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  metadata:
    name: master
    uid: 4363f530-c649-6f25-4327-a2c6fd5362b1
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    nodeSelector:
      matchLabels:
        node-role.kubernetes.io/master: ''
    configuration:
      name: rendered-master-new
  status:
    configuration:
      name: rendered-master-new
    machineCount: 3
    updatedMachineCount: 3
    degradedMachineCount: 0
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfigPool
  metadata:
    name: worker
    uid: 06dc3d65-d986-1e07-4aa8-ec474716ccfb
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    nodeSelector:
      matchLabels:
        node-role.kubernetes.io/worker: ''
    configuration:
      name: rendered-worker-new
    maxUnavailable: 2
  status:
    configuration:
      name: rendered-worker-old
    machineCount: 4
    updatedMachineCount: 1
    degradedMachineCount: 2
    conditions:
    - type: Updating
      status: 'True'
      lastTransitionTime: '2020-06-09T09:33:00Z'
    - type: NodeDegraded
      status: 'True'
      lastTransitionTime: '2020-06-09T09:52:00Z'
      reason: 2 nodes are reporting degraded status on sync
      message: 'Node worker-1 is reporting: "failed to drain node (5 tries): timed out waiting for the condition: error when evicting pod \"orders-db-0\": pods \"orders-db-0\" is forbidden: unable to create new content in namespace shop because it is being terminated", Node worker-2 is reporting: "failed to drain node (5 tries): timed out waiting for the condition: [error when evicting pod \"volume-tester-a\": pods \"volume-tester-a\" is forbidden: unable to create new content in namespace csi-tests because it is being terminated, error when evicting pod \"volume-tester-b\": pods \"volume-tester-b\" is forbidden: unable to create new content in namespace csi-tests because it is being terminated]"'
    - type: Degraded
      status: 'True'
      lastTransitionTime: '2020-06-09T09:52:00Z'
