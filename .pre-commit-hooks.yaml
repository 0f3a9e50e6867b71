- id: skillyard-check
  name: skillyard check
  description: Lint agent skills, commands and OpenCode config.
  entry: skillyard check
  language: python
  # A file in another case, such as skill.md, is meant as a skill only below a skills folder.
  files: (^|/)(SKILL\.md|opencode\.jsonc?)$|(^|/)skills?/[^/]+/(?i:skill\.md)$|\.opencode/(command|agent)s?/.*\.md$
  require_serial: true
