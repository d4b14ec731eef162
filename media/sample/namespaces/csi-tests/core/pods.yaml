apiVersion: v1
kind: PodList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: volume-tester-a
    namespace: csi-tests
    deletionTimestamp: '2020-06-09T09:27:00Z'
    deletionGracePeriodSeconds: 60
    uid: a81e427a-2e7e-71e6-0c95-4ca1bff2d2bf
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    nodeName: worker-2
    containers:
    - name: app
      image: app
    terminationGracePeriodSeconds: 60
    volumes:
    - name: scratch
      csi:
        driver: inline.csi.example.com
  status:
    phase: Running
    conditions:
    - type: Ready
      status: 'False'
      lastTransitionTime: '2020-06-09T09:27:00Z'
- apiVersion: v1
  kind: Pod
  metadata:
    name: volume-tester-b
    namespace: csi-tests
    deletionTimestamp: '2020-06-09T09:27:00Z'
    deletionGracePeriodSeconds: 60
    uid: 53260b5f-4524-b2d2-448e-cb4066fb729e
    creationTimestamp: '2020-05-12T09:00:00Z'
  spec:
    nodeName: worker-2
    containers:
    - name: app
      image: app
    terminationGracePeriodSeconds: 60
    volumes:
    - name: scratch
      csi:
        driver: inline.csi.example.com
  status:
    phase: Running
    conditions:
    - type: Ready
      status: 'False'
      lastTransitionTime: '2020-06-09T09:27:00Z'
