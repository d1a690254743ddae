title: Retrying a dead controller
id: c5823055-2656-4268-96b2-501cbef91a54
name: dead-controller
author: sshids
description: A bot keeps calling the address that was built into it, long after an outage would have ended.
level: high
tags: [attack.command-and-control, attack.t1571]
falsepositives: [A client of a private service that is down or blocked]
logsource: {product: sshids, service: channel}
detection:
  retrying:
    - {failures|gte: 25, failed_share|gte: 0.5, local_orig: true, server_name: null, seconds|gte: 300}
    - {failures|gte: 200}  # more for a named server, or from a public address, which may stand for many machines
  unusual: {outbound: true, usual_port: false, unusual_peers|lte: 8, seconds|gte: 60}
  condition: retrying and unusual
sshids:
  behaviour: botnet
  summary: Kept trying {id.resp_h} port {id.resp_p}, and failed {failures|time} in {span}
  examples:
    match: &retries {table: conn, repeat: 40, every: 20, proto: tcp, conn_state: REJ, id.resp_h: 203.0.113.9, id.resp_p: 5888}
    no_match:
      - {<<: *retries, id.resp_p: 443}
      - {<<: *retries, every: 5}
      - [*retries, {table: dns, query: sync.example.com, qtype: 1, answers: [203.0.113.9]}]
---
title: Connection held open by a bare heartbeat
id: d73097d8-37cc-459a-9f36-6d90c373e2ef
name: heartbeat
author: sshids
description: A bot waits for orders with a few bytes now and then, fewer than any encrypted record would need.
level: high
tags: [attack.command-and-control, attack.t1095]
falsepositives: [A device that keeps a private protocol alive on a port that firewalls leave open]
logsource: {product: sshids, service: channel}
detection:
  idle: {unrecognised: true, outbound: true, duration|gte: 1800, packets|gte: 100, bytes_per_packet|lt: 4}
  talking: {orig_bytes|gte: 50, resp_bytes|gte: 50}
  port:  # a device that calls its vendor by name keeps alive in the same way
    - {usual_port: false, unusual_peers|lte: 5, server_name: null}
    - {id.resp_p: [80, 443], server_name: null}
    - {id.resp_p: [23, 53]}
  condition: idle and talking and port
sshids:
  behaviour: botnet
  summary: Held a connection to {id.resp_h} port {id.resp_p} for {duration} s, with {bytes_per_packet} bytes a packet
  examples:
    match: &idle {unrecognised: true, outbound: true, duration: 7200, packets: 480, bytes_per_packet: 1, orig_bytes: 240,
                  resp_bytes: 240, id.resp_p: 23}
    no_match: [{<<: *idle, bytes_per_packet: 30}, {<<: *idle, id.resp_p: 80, server_name: cloud.example.com}]
---
title: Unknown protocol or odd port at a dynamic DNS name
id: 72f4fbfb-8655-4f0c-bfb6-83c1a4f57aab
name: dynamic-dns-channel
author: sshids
level: high
tags: [attack.command-and-control, attack.t1568, attack.t1571]
falsepositives: [A camera or game server at someone's home]
logsource: {product: sshids, service: channel}
detection:
  unusual: {outbound: true, usual_port: false, unusual_peers|lte: 8}
  opaque: [{service: null}, {service: ssl, alpn: false}]
  rented:
    server_name|endswith: [
      .duckdns.org, .ddns.net, .hopto.org, .zapto.org, .sytes.net, .no-ip.org, .no-ip.biz, .no-ip.info, .myftp.biz,
      .myftp.org, .servebeer.com, .serveftp.com, .servehttp.com, .redirectme.net, .bounceme.net, .ddnsking.com,
      .3utilities.com, .dyndns.org, .dynu.net, .ddnsfree.com, .linkpc.net, .publicvm.com, .kozow.com, .chickenkiller.com,
      .mooo.com, .3322.org, .f3322.net, .ydns.eu, .con-ip.com, .ngrok.io, .portmap.io, .portmap.host, .ply.gg, .serveo.net]
  condition: unusual and opaque and rented
sshids:
  behaviour: rat
  summary: Made {connections|connection} to port {id.resp_p} at {server_name}, a dynamic DNS name
  examples:
    match: &rented {outbound: true, usual_port: false, unusual_peers: 1, server_name: x1.duckdns.org, connections: 2,
                    id.resp_p: 1177}
    no_match: {<<: *rented, service: http}
---
title: Protocol on another protocol's port
id: 439f4906-2349-4aff-8975-e6d911eccf53
name: wrong-port
author: sshids
level: medium
tags: [attack.command-and-control, attack.t1571]
falsepositives: [Applications and people that work round a firewall]
logsource: {product: sshids, service: channel}
detection:
  outbound: {outbound: true, resp_bytes|gt: 0}
  wrong_http: {service: http, id.resp_p: [22, 25, 53, 443, 993, 995]}
  wrong_ssh: {service: ssh, id.resp_p: [25, 53, 80, 110, 123, 443, 8080]}
  wrong_tls: {service: ssl, id.resp_p: [22, 23, 53, 123]}
  wrong_irc: {service: irc, usual_port: true}
  wrong_dns: {unrecognised: true, id.resp_p: 53}
  condition: outbound and 1 of wrong_*
sshids:
  behaviour: odd-channel
  summary: Spoke {service} to {id.resp_h} on port {id.resp_p}, which belongs to another protocol
  examples:
    match: {outbound: true, resp_bytes: 900, service: ssh, id.resp_p: 443}
    no_match: {outbound: true, resp_bytes: 900, service: ssl, id.resp_p: 443}
---
title: TLS with no name, to a self-signed server
id: 73445470-a566-4f5e-83eb-af47ca61c79f
name: anonymous-tls
author: sshids
level: low
tags: [attack.command-and-control, attack.t1573]
falsepositives: ['Appliances, VPNs and peer-to-peer software']
logsource: {product: sshids, service: channel}
detection:
  nameless: {nameless_tls: true, server_name: null, outbound: true, unusual_peers|lte: 8}
  odd: [{self_signed: true}, {usual_port: false}]
  condition: nameless and odd
sshids:
  behaviour: odd-channel
  summary: Used TLS with no server name to {id.resp_h} port {id.resp_p}, self-signed or on an unusual port
  examples:
    match: {nameless_tls: true, self_signed: true, outbound: true, unusual_peers: 0, id.resp_p: 443}
    no_match: {nameless_tls: false, self_signed: true, outbound: true, unusual_peers: 0, id.resp_p: 443}
---
title: Self-signed server, called with no name by a client that is no browser
name: anonymous-server
logsource: {product: sshids, service: channel}
detection:
  anonymous: {nameless_tls: true, self_signed: true, alpn: false, server_name: null}
  unusual: {outbound: true, unusual_peers|lte: 8}
  condition: anonymous and unusual
---
title: Working through a list of self-signed servers
id: d0fd741b-f4c1-4933-9366-5dc989bd3036
name: controller-list
author: sshids
description: One such server is an appliance. Banking trojans carry the addresses of several, and try them in turn.
level: high
tags: [attack.command-and-control, attack.t1008, attack.t1573]
falsepositives: [A monitor of remote appliances]
correlation:
  type: value_count
  rules: [anonymous-server]
  group-by: [id.orig_h]
  timespan: 1h
  condition: {field: id.resp_h, gte: 3}
sshids:
  behaviour: odd-channel
  summary: Used TLS with no name to {distinct:id.resp_h|self-signed server}, such as {list:id.resp_h}
  examples:
    match: &several {repeat: 3, nameless_tls: true, self_signed: true, alpn: false, outbound: true, unusual_peers: 2,
                     id.resp_h: '203.0.113.{n}'}
    no_match: {<<: *several, id.resp_h: 203.0.113.9}
