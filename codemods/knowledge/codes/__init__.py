"""The findings that no rule owns: SM1xx sites, SM3xx upgrades, SM4xx JavaScript, SM5xx files."""
