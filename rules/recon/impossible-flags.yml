title: Connection that opens with flags that no TCP stack sends
name: impossible-opening
logsource: {product: zeek, service: conn}
detection:
  odd: {first_flags: [none, F, FP, FU, FPU, FS, FSP, FSPU, FSRPAU, U, PU], orig_pkts|lte: 6}
  condition: odd
---
title: Crafted TCP probes
id: 039b7579-40c9-4591-be48-12ce4ed7688e
name: impossible-flags
author: sshids
description: FIN, NULL and Xmas probes slip past filters, and the answers to them tell operating systems apart.
level: high
tags: [attack.discovery, attack.t1046, attack.t1592]
falsepositives: [An authorised vulnerability scanner, A capture with damaged headers]
correlation:
  type: event_count
  rules: [impossible-opening]
  group-by: [id.orig_h]
  timespan: 10m
  condition: {gte: 3}
sshids:
  behaviour: port-scan
  summary: Sent {events|TCP probe} with impossible flags ({list:first_flags}) to {list:id.resp_h}
  examples:
    match: {repeat: 3, first_flags: FPU, orig_pkts: 1, id.resp_p: [22, 80, 443]}
    no_match: {repeat: 30, first_flags: FA, orig_pkts: 1}
---
title: Operating system fingerprinting
id: 0b0f6f4e-5d0c-4f0b-9a55-3c1f7d2e8a41
name: os-fingerprint
author: sshids
level: high
tags: [attack.reconnaissance, attack.t1592.002]
falsepositives: [An authorised vulnerability scanner, Asset inventory]
correlation:
  type: value_count
  rules: [impossible-opening]
  group-by: [id.orig_h, id.resp_h]
  timespan: 30s
  condition: {field: first_flags, gte: 2}
sshids:
  behaviour: service-fingerprint
  summary: Tested how {id.resp_h} answers {distinct:first_flags|kind} of impossible TCP flags ({list:first_flags})
  examples:
    match: {repeat: 3, first_flags: [none, FSPU, FPU], orig_pkts: 1}
    no_match: {repeat: 3, first_flags: [S, A, RA], orig_pkts: 1}
