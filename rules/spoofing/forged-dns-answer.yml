title: DNS answer forged on the link
id: 71328d73-cbcf-48f0-baec-a2909db072ad
name: forged-dns-answer
author: sshids
level: high
tags: [attack.credential-access, attack.t1557]
falsepositives: [A filtering appliance that answers before the resolver]
logsource: {product: sshids, service: rival_answer}
detection:
  from_another_station: {src_mac|exists: true}
  condition: from_another_station
sshids:
  behaviour: dns-spoof
  actor: src_mac
  target: id.orig_h
  summary: Answered {list:query} with {list:given} in the name of {id.resp_h}, which said {other}
  examples:
    match:
      - - &first {table: dns, uid: C1, trans_id: 7, id.resp_p: 53, query: bank.example, conflicting: false,
                  answers: [10.0.0.66], answered_by_mac: '02:00:00:00:00:66'}
        - &second {table: dns, uid: C1, trans_id: 7, id.resp_p: 53, query: bank.example, conflicting: true,
                   answers: [203.0.113.5], answered_by_mac: '02:00:00:00:00:02'}
    no_match: [[*first, {<<: *second, answers: [203.0.113.5, 10.0.0.66]}]]
