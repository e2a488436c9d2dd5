# Rules for ast-grep, for JavaScript, TypeScript and TSX alike. Each id is a weakness.
id: sql_injection
rule:
  regex: (?is)^[`'"]\s*(select\s.+\sfrom\s|insert\s+into\s|update\s.+\sset\s|delete\s+from\s)
  any:
    - kind: template_string
      has: { kind: template_substitution }
      not: { inside: { kind: call_expression, field: arguments } } # a tag makes parameters of them
    - kind: binary_expression
      not: { inside: { kind: binary_expression } }
      has: { stopBy: end, kind: identifier }
---
id: command_injection
rule:
  kind: call_expression
  any:
    - has: { field: function, regex: '^((child_?[pP]rocess|cp|require\(.*child_process.\))\.)?exec(Sync|Async)?$' }
    - has: { field: arguments, regex: '\bshell:\s*true' }
  not: { has: { field: arguments, regex: '^\(\s*("[^"]*"|''[^'']*''|`[^`$]*`)\s*[,)]' } }
  inside: { kind: program, stopBy: end, regex: child_process }
---
id: code_injection
rule:
  any:
    - { kind: call_expression, has: { field: function, regex: '^(eval|Function|vm\.runIn\w*Context)$' } }
    - { kind: new_expression, has: { field: constructor, regex: '^(Function|vm\.Script)$' } }
  not: { has: { field: arguments, regex: '^\(\s*("[^"]*"|''[^'']*''|`[^`$]*`)?\s*\)' } }
---
id: cross_site_scripting
rule:
  any:
    - kind: assignment_expression
      has: { field: left, regex: '\.(inner|outer)HTML$' }
      not: { has: { field: right, regex: '^("[^"]*"|''[^'']*''|`[^`$]*`)$' } }
    - kind: call_expression
      all:
        - has: { field: function, regex: '^(res\.(send|write|end)|document\.write)$' }
        - has: { field: arguments, regex: '(?s)^\(\s*[`''"]\s*<.*(\$\{|\+)' }
---
id: weak_hash
rule:
  kind: call_expression
  all:
    - has: { field: function, regex: '(^|\.)createHash$' }
    - has: { field: arguments, regex: '(?i)^\(\s*.(md5|sha-?1).\s*\)' }
---
id: weak_cipher
rule:
  kind: call_expression
  all:
    - has: { field: function, regex: '(^|\.)createCipher(iv)?$' }
    - has: { field: arguments, regex: '(?i)^\(\s*.(des|rc[24]|bf|aes-\d+-ecb)' }
---
id: unverified_peer
rule:
  any:
    - { kind: pair, regex: '^.?rejectUnauthorized.?:\s*false$' }
    - { kind: assignment_expression, regex: '^process\.env\.NODE_TLS_REJECT_UNAUTHORIZED\s*=\s*.?0.?$' }
