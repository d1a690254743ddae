title: Two different answers to one DNS query
id: e512c513-3076-461c-bfda-bb417ba932c9
name: dns-answers-differ
author: sshids
level: low
tags: [attack.credential-access, attack.t1557]
falsepositives: [A repeated query that a load-balanced name answers differently]
logsource: {product: sshids, service: rival_answer}
detection:
  outside: {src_mac: null, points_inside: false}
  condition: outside
sshids:
  behaviour: dns-spoof
  actor: none
  target: id.orig_h
  summary: Got two answers for {list:query}, {given} and {other}
  examples:
    match:
      - - &first {table: dns, uid: C1, trans_id: 7, id.resp_p: 53, query: bank.example, conflicting: false, answers: [192.0.2.6]}
        - &second {table: dns, uid: C1, trans_id: 7, id.resp_p: 53, query: bank.example, conflicting: true, answers: [203.0.113.5]}
    no_match: [[*first, {<<: *second, trans_id: 8}]]
