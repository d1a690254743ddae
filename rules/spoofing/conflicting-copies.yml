title: Conflicting copies of the same bytes
id: 5f0c7a52-93be-4d41-8f6a-2b1de4c07a39
name: conflicting-copies
author: sshids
description: >-
  Overlapping segments or fragments with different bytes show a monitor one thing and the receiver another. No stack
  sends them.
level: medium
tags: [attack.defense-evasion, attack.t1027]
falsepositives: [Frames damaged on their way to the capture, A proxy or filter that answers in a server's name, A scrambled capture]
logsource: {product: sshids, service: conflict}
detection:
  conflict: {differing|gte: 1}
  condition: conflict
sshids:
  behaviour: evasion
  summary: Sent {receiver} overlapping {pieces} that give different bytes for the same place, {events|time}
  examples:
    match: {pieces: segments, differing: 20}
    no_match: {pieces: segments, differing: 0}
