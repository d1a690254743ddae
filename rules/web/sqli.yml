title: SQL injection
id: d5a1ae0c-f7a4-4e77-8c50-1e489368167a
name: sqli
author: sshids
level: high
tags: [attack.initial-access, attack.t1190]
falsepositives: [Database consoles and search pages that take SQL as input]
logsource: {product: zeek, service: http}
detection:
  in_uri:
    decoded_uri|re|i: &injection
      - '\bunion(\s|/\*.*?\*/)+(all\s+)?select\b'
      - '[''")]\s*(or|and)\s+[''"(]?\w+[''"]?\s*=\s*[''"]?\w'
      - '\b(or|and|select)\s+\(?(sleep|pg_sleep|benchmark)\(\d'
  in_body: {decoded_body|re|i: *injection}
  condition: 1 of in_*
sshids:
  summary: Sent {events|request} with SQL in a parameter, first to {decoded_uri}
  examples:
    match:
      - {uri: '/item?id=1+UNION%20SELECT+name+FROM+users'}
      - {uri: /login, request_body: 'user=admin&password=x%27+or+1%3D1--'}
    no_match: {uri: '/search?q=credit+union+selection'}
