- id: versicode
  name: versicode
  description: Finds uses of library APIs that the pinned releases lack or deprecate
  language: python
  entry: versicode check
  # A change to a pin or to one module can break files that are not in the commit.
  pass_filenames: false
  require_serial: true
  # Code, then the files that may hold pins or settings. Any list may be included by another.
  files: |
    (?xi)(
      \.(py|pyi|pyw|ipynb)
      | \.(txt|in|pip|lock|toml)
      | (^|/)(Pipfile|setup\.cfg|\.python-version|[^/]*(environment|conda)[^/]*\.ya?ml)
    )$
