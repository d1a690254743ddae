title: DNS answer that leads to the station that forged it
id: 633626df-1a29-480f-8cdc-6261849a007f
name: dns-lure
author: sshids
description: A forger in the path drops the query, so there is no true reply to compare with.
level: high
tags: [attack.credential-access, attack.t1557]
falsepositives: [A captive portal that intercepts DNS, A filtering resolver with a second address for its block page]
logsource: {product: sshids, service: dns_lure}
detection:
  beside_the_resolver: {stations|gte: 2}
  for_any_name: {domains|gte: 3}
  condition: 1 of them
sshids:
  behaviour: dns-spoof
  actor: src_mac
  target: id.orig_h
  summary: Answered {list:query} with its own address {given}, in the name of {id.resp_h}
  examples:
    match: [{stations: 2, domains: 1, src_mac: '02:00:00:00:00:66'}, {stations: 1, domains: 3, src_mac: '02:00:00:00:00:66'}]
    no_match: {stations: 1, domains: 1, src_mac: '02:00:00:00:00:66'}
