- id: skillyard-check
  name: skillyard check
  description: Lint agent skills, commands and OpenCode config.
  entry: skillyard check
  language: python
  files: (?i)(^|/)(skill\.md|opencode\.jsonc?)$|\.opencode/(command|agent)s?/.*\.md$
  require_serial: true
