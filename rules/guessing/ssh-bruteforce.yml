title: SSH connection without a successful login
name: ssh-no-login
logsource: {product: zeek, service: ssh}
detection:
  greeted: {client|exists: true}
  entered: {auth_success: true}
  condition: greeted and not entered
---
title: SSH password guessing
id: 349bf8d7-f21d-470f-989c-15441a1ad5ca
name: ssh-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A script that retries with an expired password or key]
correlation:
  type: event_count
  rules: [ssh-no-login]
  group-by: [id.orig_h, id.resp_h]
  timespan: 10m
  condition: {gte: 10}
sshids:
  summary: Made {events|SSH connection} to {id.resp_h} in {span} without logging in
  examples:
    match: {repeat: 12, client: SSH-2.0-client, auth_success: false}
    no_match: {repeat: 12, client: SSH-2.0-client, auth_success: true}
