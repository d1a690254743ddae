title: DNS answer that points inside, contradicted by a second
id: f89f3a27-a809-47d9-85d4-e6421b370c7b
name: dns-answer-injected
author: sshids
description: Both replies came the same way, so the host that the forgery points to is the one to look at.
level: high
tags: [attack.credential-access, attack.t1557]
falsepositives: [A sinkhole that answers before the resolver]
logsource: {product: sshids, service: rival_answer}
detection:
  inside: {src_mac: null, points_inside: true}
  condition: inside
sshids:
  behaviour: dns-spoof
  actor: given
  target: id.orig_h
  summary: Was named as {list:query} in a DNS answer, while another answer to the same query said {other}
  examples:
    match:
      - - &first {table: dns, uid: C1, trans_id: 7, id.resp_p: 53, query: bank.example, conflicting: false, answers: [10.0.0.66]}
        - &second {table: dns, uid: C1, trans_id: 7, id.resp_p: 53, query: bank.example, conflicting: true, answers: [203.0.113.5]}
    no_match: [[{<<: *first, answers: [203.0.113.9]}, *second]]
