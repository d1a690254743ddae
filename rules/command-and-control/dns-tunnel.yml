title: DNS query with a label long enough to carry data
name: dns-long-label
logsource: {product: zeek, service: dns}
detection:
  long: {query|re: '[^.]{32}'}
  multicast: {query|endswith: .local}
  condition: long and not multicast
---
title: DNS tunnel
id: 8ec70eb8-9e79-434b-9d15-f1ba14d3777a
name: dns-tunnel
author: sshids
level: high
tags: [attack.command-and-control, attack.t1071.004]
falsepositives: [Security products that look up file hashes over DNS]
correlation:
  type: value_count
  rules: [dns-long-label]
  group-by: [id.orig_h]
  timespan: 10m
  condition: {field: query, gte: 30}
sshids:
  target: none
  summary: Asked for {distinct:query|long name} in {span}, such as {query}
  examples:
    match: {repeat: 40, query: '{hex48}.t.example.com'}
    no_match: {repeat: 40, query: 'img{n}.cdn.example.com'}
