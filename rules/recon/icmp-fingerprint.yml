title: ICMP request that only probing still uses
name: obsolete-icmp-request
logsource: {product: sshids, service: icmp}
detection:
  obsolete: {version: 4, type: [13, 15, 17]}
  coded_echo: {type_name: echo-request, code|gt: 0}
  condition: obsolete or coded_echo
---
title: ICMP fingerprinting
id: 47e8a4bd-e674-4087-aea6-7a54dc385995
name: icmp-fingerprint
author: sshids
level: medium
tags: [attack.reconnaissance, attack.t1592.002]
falsepositives: [Asset inventory]
correlation:
  type: value_count
  rules: [obsolete-icmp-request]
  group-by: [sender, receiver]
  timespan: 1m
  condition: {field: type, gte: 2}
sshids:
  behaviour: service-fingerprint
  summary: Sent {receiver} {distinct:type|kind} of unusual ICMP request ({list:type_name})
  examples:
    match: {repeat: 2, version: 4, type: [13, 17], type_name: [timestamp-request, mask-request]}
    no_match: {repeat: 9, version: 4, type: 8, code: 0, type_name: echo-request}
