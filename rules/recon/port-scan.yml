title: Port scan
id: 8847dcc0-befb-4f6d-a6b2-e287c499c902
name: port-scan
author: sshids
level: high
tags: [attack.discovery, attack.t1046]
falsepositives: [An authorised vulnerability scanner]
logsource: {product: sshids, service: port_probe}
detection:
  many_services: {services|gte: 10}
  # Monitoring comes back to the same few ports; a scan does not.
  short: {proto: tcp, services|gte: 5, closed_services|gte: 3, tries|lte: 4, seconds|lte: 600}
  # A host sends its gateway unanswered UDP on several ports in the ordinary way, but not all at once.
  short_udp: {proto: udp, closed_services|gte: 7, tries|lte: 4, seconds|lte: 30}
  any_ports: {proto: tcp, ports|gte: 30, share|gte: 0.75}
  quick_range: {proto: tcp, ports|gte: 15, share|gte: 0.9, tries|lte: 2, seconds|lte: 3}
  any_udp_ports: {proto: udp, ports|gte: 300, share|gte: 0.75}
  condition: 1 of them
sshids:
  summary: Probed {distinct:id.resp_p|port} on {list:id.resp_h} in {span} ({list:style} scan)
  examples:
    match:
      - {table: conn, repeat: 6, proto: tcp, conn_state: REJ, id.resp_p: [21, 22, 23, 25, 80, 3389]}
      - {table: conn, repeat: 12, every: 900, proto: udp, conn_state: S0, id.resp_p: '{n}'}
      - {table: conn, repeat: 16, every: 0.01, proto: tcp, conn_state: REJ, id.resp_p: '{n+9300}'}
      - {table: conn, repeat: 40, proto: tcp, conn_state: S0, id.resp_p: '{n+40000}'}
    no_match:
      - {table: conn, repeat: 7, proto: tcp, conn_state: S0, id.resp_p: [25, 110, 143, 465, 587, 993, 995]}
      - {table: conn, repeat: 90, proto: udp, conn_state: S0, id.resp_p: '{n+33433}', orig_pkts: 1, orig_bytes: 0}
