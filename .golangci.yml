version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, unconvert, unparam, wastedassign]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/inquest/inquest/bundle/bundletest]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
