title: LLMNR or NetBIOS poisoning
id: 3656f48b-87cb-4173-a2ba-c92704d6fd18
name: name-poisoning
author: sshids
description: A host answers for its own name alone; in NetBIOS also for its workgroup and an alias or two.
level: high
tags: [attack.credential-access, attack.t1557.001]
falsepositives: [A host that was renamed, A file server with many aliases, A real proxy named wpad]
logsource: {product: sshids, service: link_answer}
detection:
  many_llmnr: {protocol: LLMNR, names|gte: 2}
  many_netbios: {protocol: NetBIOS, names|gte: 4}
  proxy_name: {name: [wpad, isatap, proxysrv]}
  login_followed: {protocol: LLMNR, lured: true}
  condition: 1 of them
sshids:
  behaviour: llmnr-poisoning
  summary: Answered {list:protocol} queries from {list:receiver} for {distinct:name|name} ({list:name})
  examples:
    match:
      - {table: dns, repeat: 2, id.resp_p: 5355, qtype: 1, query: [filesrv, printr], answers: [10.0.0.66]}
      - {table: dns, id.resp_p: 137, qtype: 32, query: WPAD, answers: [10.0.0.66], answered_by: 10.0.0.66}
    no_match:
      - {table: dns, repeat: 9, id.resp_p: 5355, qtype: 1, query: [desk, DESK.corp], answers: [10.0.0.66]}
      - {table: dns, repeat: 9, id.resp_p: 137, qtype: 32, query: 'PC{n}', answers: ['10.0.1.{n}'], answered_by: 10.0.0.2}
