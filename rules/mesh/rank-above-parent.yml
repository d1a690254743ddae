title: RPL rank better than its own parent's
id: 5336e6ff-1357-576b-87e2-b80916400694
name: rank-above-parent
author: sshids
level: high
tags: [attack.collection, attack.t1557]
falsepositives:
  - A node that has long missed its parent's advertisements
logsource: {product: sshids, service: rank_claim}
detection:
  inverted: {hops_below_parent|lte: 0, inverted_share|gte: 0.8, hops_below_best|gte: 0.4}
  condition: inverted
sshids:
  behaviour: sinkhole
  actor: node
  target: none
  summary: >-
    Kept advertising rank {rank} to draw traffic, though its own parent's is {parent_rank}
  examples:
    match: {node: 10.0.0.1, rank: 512, parent_rank: 1024, hops_below_parent: -2, inverted_share: 1, hops_below_best: 1}
    no_match: {node: 10.0.0.1, rank: 512, parent_rank: 600, hops_below_parent: -0.3, inverted_share: 0.2,
               hops_below_best: 1}
