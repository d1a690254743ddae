# A ping program sends a fixed pattern, and gets the same back.
title: Echo request with cargo
name: echo-cargo
logsource: {product: sshids, service: icmp}
detection:
  request: {type_name: echo-request}
  carries_packet: {payload_kind: packet}
  carries_answer: {reply_differs: true, reply_len|gt: 0, payload_kind: [empty, text, binary]}
  stamped: {reply_len|fieldref: payload_len, payload_kind: [text, binary]}
  condition: request and 1 of carries_* and not stamped
---
title: Packets or answers carried by pings
id: 7d39afb2-0706-401d-87cc-fd44ada2a172
name: icmp-tunnel
author: sshids
level: high
tags: [attack.command-and-control, attack.t1095, attack.t1572]
falsepositives: [A faulty device that garbles its replies]
correlation:
  type: event_count
  rules: [echo-cargo]
  group-by: [sender, receiver]
  timespan: 10m
  condition: {gte: 2}
sshids:
  summary: Sent {receiver} {events|ping} that held an IP packet or got other data back, in {span}
  examples:
    match: {repeat: 9, sender: 10.0.0.1, receiver: 10.0.0.2, type_name: echo-request, payload_kind: packet}
    no_match: {repeat: 9, sender: 10.0.0.1, receiver: 10.0.0.2, type_name: echo-request, payload_kind: filler}
---
title: Echo request with data
name: echo-data
logsource: {product: sshids, service: icmp}
detection:
  data: {type_name: echo-request, payload_kind: [text, binary]}
  condition: data
---
title: Pings with data of many sizes
id: e833456e-0567-421f-a6e0-5da1938ed4b8
name: icmp-stream
author: sshids
level: high
tags: [attack.command-and-control, attack.t1095]
falsepositives: [A search for the path's MTU with random data]
correlation:
  type: value_count
  rules: [echo-data]
  group-by: [sender, receiver]
  timespan: 10m
  condition: {field: payload_len, gte: 5}
sshids:
  behaviour: icmp-tunnel
  summary: Sent {receiver} {sum:payload_len|byte} of data in {events|ping} of {distinct:payload_len|size}
  examples:
    match: &data {repeat: 9, sender: 10.0.0.1, receiver: 10.0.0.2, type_name: echo-request, payload_kind: binary,
                  payload_len: '{n*7+20}'}
    no_match: {<<: *data, payload_len: 32}
---
title: Large echo request with data
name: echo-bulk
logsource: {product: sshids, service: icmp}
detection:
  bulk: {type_name: echo-request, payload_kind: [text, binary], payload_len|gte: 200}
  condition: bulk
---
title: File sent in pings
id: 6f251cec-5882-47d1-a265-0ee70ab1fe0d
name: icmp-upload
author: sshids
level: high
tags: [attack.exfiltration, attack.t1048.003]
falsepositives: [A link test with random data]
correlation:
  type: event_count
  rules: [echo-bulk]
  group-by: [sender, receiver]
  timespan: 5m
  condition: {gte: 20}
sshids:
  behaviour: icmp-tunnel
  summary: Sent {receiver} {sum:payload_len|byte} of data in {events|large ping}
  examples:
    match: &bulk {repeat: 30, sender: 10.0.0.1, receiver: 10.0.0.2, type_name: echo-request, payload_kind: binary,
                  payload_len: 1000}
    no_match: {<<: *bulk, payload_kind: filler}
---
title: Text sent in pings
id: 7d63dd4e-01ee-4df4-a5ed-fc003a591280
name: icmp-text
author: sshids
level: high
tags: [attack.exfiltration, attack.t1048.003]
falsepositives: [A monitor that writes a counter or the time into its pings]
correlation:
  type: value_count
  rules: [echo-data]
  group-by: [sender, receiver]
  timespan: 2m
  condition: {field: payload, gte: 10}
sshids:
  behaviour: icmp-tunnel
  summary: Sent {receiver} {distinct:payload|different text} in pings, in {span}
  examples:
    match: &text {repeat: 30, sender: 10.0.0.1, receiver: 10.0.0.2, type_name: echo-request, payload_kind: text,
                  payload: '{hex32}'}
    no_match: {<<: *text, payload: are you there}
