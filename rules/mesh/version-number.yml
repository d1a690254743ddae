title: RPL version raised by a node that is not the root
id: 0d504223-2c73-5f23-bbda-df073ba06152
name: version-number
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - A capture that misses the root as it raises the version twice in a row
logsource: {product: sshids, service: version_claim}
detection:
  contradicted: {contradicted: true}
  condition: contradicted
sshids:
  behaviour: version-number
  actor: node
  target: root
  summary: >-
    Announced version {version} while the root's was {root_version}, forcing the network to rebuild
  examples:
    match: {node: 10.0.0.1, version: 241, root_version: 240, contradicted: true}
    no_match: {node: 10.0.0.1, version: 241, root_version: 240, contradicted: false}
