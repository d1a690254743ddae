title: Router advertisement
name: any-advertisement
logsource: {product: sshids, service: router_advertisement}
detection:
  any: {advertisers|gte: 20}
  condition: any
---
title: Router advertisement flood
id: cd7ed463-0deb-4e0d-a4d6-9ca8fa2fa576
name: router-advertisement-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [A simulated network in which every node routes]
correlation:
  type: value_count
  rules: [any-advertisement]
  group-by: [vlan]
  timespan: 10s
  condition: {field: sender_mac, gte: 50}
sshids:
  actor: none
  target: segment
  summary: The segment was sent router advertisements from {distinct:sender_mac|link address/link addresses} in {span}
  examples:
    match: {table: icmp, repeat: 50, every: 0.01, type: 134, sender_mac: '02:00:00:00:01:{n+10}'}
    no_match: {table: icmp, repeat: 50, type: 134, sender_mac: ['02:00:00:00:01:01', '02:00:00:00:01:02']}
