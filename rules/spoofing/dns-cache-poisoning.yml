title: DNS answer to no query
name: unasked-answer
logsource: {product: zeek, service: dns}
detection:
  unasked: {asked: false, id.resp_p: 53, qtype: [1, 2, 28], rcode: 0}
  condition: unasked
---
title: DNS cache poisoning by guessing transaction ids
id: 2069527f-2b0a-419e-8b31-bb12419fd1f8
name: dns-cache-poisoning
author: sshids
level: high
tags: [attack.credential-access, attack.t1557]
falsepositives: [A DNS load test whose queries are not in the capture]
correlation:
  type: value_count
  rules: [unasked-answer]
  group-by: [id.orig_h, query]
  timespan: 5s
  condition: {field: trans_id, gte: 50}
sshids:
  behaviour: dns-spoof
  actor: none
  target: id.orig_h
  summary: Was sent {events|answer} for {query} that it had not asked for, with {distinct:trans_id|transaction id}
  examples:
    match: {repeat: 50, every: 0.01, asked: false, id.resp_p: 53, qtype: 1, rcode: 0, query: bank.example, trans_id: '{n}'}
    no_match: {repeat: 50, every: 0.01, asked: false, id.resp_p: 53, qtype: 1, rcode: 0, query: 'a{n}.example', trans_id: '{n}'}
