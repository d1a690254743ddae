title: RDP connection request
name: rdp-request
logsource: {product: zeek, service: rdp}
detection:
  any: {id.resp_h|exists: true}
  condition: any
---
title: RDP probed again and again
id: fec85626-11d4-4282-a3b9-9298be6dc264
name: rdp-probe
author: sshids
level: high
tags: [attack.discovery, attack.t1046]
falsepositives: [A Remote Desktop gateway at the start of the day, An authorised vulnerability scanner]
correlation:
  type: event_count
  rules: [rdp-request]
  group-by: [id.orig_h]
  timespan: 10m
  condition: {gte: 40}
sshids:
  summary: Opened {events|RDP connection} to {distinct:id.resp_h|host} in {span}
  examples:
    match: {repeat: 50, result: encrypted}
    no_match: {repeat: 50, every: 600, result: encrypted}
