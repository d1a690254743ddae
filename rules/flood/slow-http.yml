title: Web connection that is held open without a whole request
name: held-connection
logsource: {product: zeek, service: conn}
detection:
  web: {proto: tcp, id.resp_p: [80, 81, 3000, 5000, 8000, 8080, 8888], orig_bytes|gt: 0, resp_pkts|gt: 0}
  held_unanswered: {resp_bytes: 0, conn_state: S1}
  held_to_timeout: {resp_bytes|lte: 700, duration|gte: 10, orig_data_pkts|gte: 3, resp_data_pkts|lte: 1}
  held_silent: {resp_bytes: 0, duration|gte: 10}
  held_unread: {history|contains|cased: W, duration|gte: 10, resp_bytes|lte: 20000}
  condition: web and 1 of held_*
---
title: Slow HTTP attack
id: 1a28045c-2814-46e2-b310-baff9b6e625e
name: slow-http
author: sshids
level: high
tags: [attack.impact, attack.t1499.002]
falsepositives: [A proxy in front of a server that hangs]
correlation:
  type: event_count
  rules: [held-connection]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1m
  condition: {gte: 50}
sshids:
  summary: Held {events|web connection} to {id.resp_h} open without finishing them, for {span}
  examples:
    match: {repeat: 50, proto: tcp, id.resp_p: 80, orig_bytes: 230, resp_bytes: 0, resp_pkts: 5, duration: 45}
    no_match: {repeat: 50, proto: tcp, id.resp_p: 80, orig_bytes: 230, resp_bytes: 4000, resp_pkts: 5, duration: 45}
