# Ordinary software is as punctual as any implant, so a rhythm alone is a weak sign. It is strong when the same channel
# has something else wrong with it. All of these are one behaviour, so that they do not add up.
title: Beacon over HTTP
id: 37767fed-6b00-4fcd-867c-ceac98392b5a
name: http-beacon
author: sshids
level: high
tags: [attack.command-and-control, attack.t1071.001]
falsepositives: [A script or device that polls a server by address or under a browser's name]
logsource: {product: sshids, service: beacon}
detection:
  rhythm: {requests|gte: 6, steadiness|gte: 0.7}
  from_inside: [{local_orig: true}, {outbound: true}]
  unprompted: {referred|lt: 0.5}
  to_address: {by_address|gte: 0.9}
  posing: {posing|gte: 0.9}
  may_be_posing: {posing: null, user_agent|startswith: Mozilla/, user_agent|endswith: [')', Gecko, '.36']}
  outbound: {outbound: true}
  persistent: {beats|gte: 12, same_size|gte: 0.6, size|lt: 20000}
  rare: {clients|lte: 3, interval|lt: 900}
  antique: {user_agent|contains: MSIE, referred: 0, same_size|gte: 0.6, size|lt: 1000}
  encoded: {encoded|gte: 0.9, beats|gte: 8}
  connectivity_check: {server_name|contains: [connectivity, captive, connecttest, detectportal, clients3.google.]}
  condition: >-
    rhythm and from_inside and not connectivity_check and (
    to_address and (posing or unprompted and (may_be_posing or encoded or outbound and persistent))
    or posing and outbound and rare and (persistent or antique))
sshids:
  behaviour: c2-beacon
  summary: Called {id.resp_h} port {id.resp_p} over HTTP {beats|time}, every {interval} s, as {user_agent}
  examples:
    match:
      - &http {requests: 30, beats: 30, interval: 5, steadiness: 1, referred: 0, by_address: 1, posing: 1, id.resp_p: 80,
               local_orig: true, user_agent: Mozilla/5.0}
      - {<<: *http, posing: 0, encoded: 1, user_agent: Go-http-client/1.1}
      - &named {<<: *http, by_address: 0, outbound: true, clients: 1, same_size: 1, size: 0}
      - {<<: *named, beats: 7, user_agent: Mozilla/5.0 (compatible; MSIE 9.0)}
    no_match:
      - {<<: *named, beats: 7}
      - {<<: *named, server_name: connectivitycheck.example.com}
      - {<<: *http, posing: 0, outbound: false}
      - {<<: *http, posing: 0, referred: 1}
---
title: Beacon over TLS to a server with no name
id: 83bff1e2-ecad-485f-8032-4e4c0e02c1d3
name: tls-beacon
author: sshids
level: high
tags: [attack.command-and-control, attack.t1573]
falsepositives: [A monitor that polls an appliance by address]
logsource: {product: sshids, service: beacon}
detection:
  rhythm: {nameless_tls: true, server_name: null, beats|gte: 8, steadiness|gte: 0.7, same_size|gte: 0.6}
  request_sized: {size|gte: 150}  # a keep-alive is smaller than any HTTP request
  self_signed: {self_signed: true}
  reconnecting: {kind: connections, outbound: true}
  persistent: {beats|gte: 20, same_size|gte: 0.8}
  browser_or_peer: [{alpn: true, outbound: false}, {unusual_peers|gt: 20}]
  other_service: {usual_port: true}
  web: {id.resp_p: [53, 80, 443, 8000, 8080, 8443, 9443]}
  condition: >-
    rhythm and request_sized and (self_signed or reconnecting or persistent)
    and not browser_or_peer and (web or not other_service)
sshids:
  behaviour: c2-beacon
  summary: Called {id.resp_h} port {id.resp_p} over TLS with no server name {beats|time}, every {interval} s
  examples:
    match: &tls {nameless_tls: true, self_signed: true, beats: 20, interval: 2, steadiness: 0.9, same_size: 1, size: 300,
                 id.resp_p: 8443}
    no_match: {<<: *tls, size: 40}
---
title: Beacon in an unknown protocol
id: 5f786054-a80e-4ff4-9409-a4f815b549cc
name: raw-beacon
author: sshids
level: high
tags: [attack.command-and-control, attack.t1095, attack.t1571]
falsepositives: [A tracker or meter that reports to its vendor on a private port]
logsource: {product: sshids, service: beacon}
detection:
  rhythm: {kind: connections, beats|gte: 10, steadiness|gte: 0.7, same_size|gte: 0.6}
  unusual: {outbound: true, usual_port: false, unusual_peers|lte: 5, service: null, also_usual: false}
  condition: rhythm and unusual
sshids:
  behaviour: c2-beacon
  summary: Connected to {id.resp_h} port {id.resp_p}, {beats|time}, every {interval} s, with about {size|byte} each time
  examples:
    match: &raw {kind: connections, beats: 20, interval: 30, steadiness: 1, same_size: 1, size: 90, outbound: true,
                 usual_port: false, unusual_peers: 1, also_usual: false, id.resp_p: 7443}
    no_match: {<<: *raw, unusual_peers: 80}
---
title: Beacon with random jitter
id: 8eef7cc9-0100-43fc-9514-4f78f218b033
name: jittered-beacon
author: sshids
description: A timer is exact, and a person is erratic. Gaps spread evenly within bounds come from a random sleep.
level: high
tags: [attack.command-and-control, attack.t1071]
falsepositives: [An agent that randomises its polling to spare its server]
logsource: {product: sshids, service: beacon}
detection:
  jittered: {beats|gte: 20, steadiness|gte: 0.9, jitter|gte: 0.08, interval|gte: 2, interval|lte: 300}
  alike: {kind: [connections, requests], same_size|gte: 0.85}
  rare: {outbound: true, clients|lte: 3}
  browser_or_peer: [{referred|gte: 0.5}, {unusual_peers|gt: 20}]
  condition: jittered and alike and rare and not browser_or_peer
sshids:
  behaviour: c2-beacon
  summary: Called {id.resp_h} port {id.resp_p}, {beats|time} with the same size, every {interval} s with jitter {jitter}
  examples:
    match: &jittered {kind: connections, beats: 40, interval: 50, steadiness: 1, jitter: 0.2, same_size: 1,
                      outbound: true, clients: 1, id.resp_p: 443}
    no_match: {<<: *jittered, jitter: 0.001}
---
title: Regular calls to a server that few others use
id: 39049d36-64ec-42b2-bf68-c306f65184ed
name: regular-calls
author: sshids
level: low
tags: [attack.command-and-control, attack.t1071]
falsepositives: [Telemetry, update checks and polling]
logsource: {product: sshids, service: beacon}
detection:
  rhythm: {kind: [connections, requests], beats|gte: 12, steadiness|gte: 0.8, same_size|gte: 0.8}
  rare: {clients|lte: 3}
  unusual: [{outbound: true}, {usual_port: false}]
  condition: rhythm and rare and unusual
sshids:
  behaviour: c2-beacon
  summary: Called {id.resp_h} port {id.resp_p}, {beats|time}, every {interval} s
  examples:
    match: &regular {kind: connections, beats: 40, interval: 60, steadiness: 1, same_size: 1, clients: 1, outbound: true,
                     id.resp_p: 443}
    no_match: {<<: *regular, clients: 40}
---
title: The same message, hundreds of times, to a server with no name
id: e28e6e4e-c7a8-4177-89a9-717fd6e698b9
name: strobe
author: sshids
level: high
tags: [attack.command-and-control, attack.t1071]
falsepositives: [A load test, or a client that is stuck in a loop]
logsource: {product: sshids, service: channel}
detection:
  alike: {size_spread|lt: 0.25, failed_share|lt: 0.5, orig_bytes|gt: 0, server_name: null, outbound: true}
  fast: [{connections|gte: 500, seconds|lte: 1000}, {connections|gte: 5000, seconds|lte: 10000}]
  condition: alike and fast
sshids:
  behaviour: c2-beacon
  summary: Opened {connections|connection} of one size to {id.resp_h} port {id.resp_p} in {span}
  examples:
    match: &strobe {connections: 900, seconds: 300, size_spread: 0, failed_share: 0, orig_bytes: 90000, outbound: true,
                    id.resp_p: 80}
    no_match: {<<: *strobe, seconds: 80000}
