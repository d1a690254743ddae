title: OSPF advertisement that its author disowned
id: bd885774-b33e-56ba-bb7d-318238896822
name: ospf-fight-back
author: sshids
level: high
tags: [attack.collection, attack.t1557]
falsepositives:
  - A router that passed on a forgery from a link that was not captured
  - Two routers with the same id
logsource: {product: sshids, service: disowned_state}
detection:
  disowned: {router|exists: true}
  condition: disowned
sshids:
  behaviour: ospf-lsa-spoof
  actor: node
  target: owner
  summary: >-
    Was the first to send {events|link state} in the name of {router}, which never sent it and at once replaced it
  examples:
    match: {node: 10.0.0.1, router: 10.0.0.9, owner: 10.0.0.9}
    no_match: {node: 10.0.0.1, owner: 10.0.0.9}
