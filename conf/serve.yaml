# xsteal-serve: the victim, explainer and defences of config.yaml, behind docs/protocol.md.
defaults:
  - config
  - _self_
  - override attack: shadow
  - override hydra/job_logging: none

host: 127.0.0.1  # Any other address needs a token in the variable XSTEAL_TOKEN.
port: 8000  # 0: any free one
version: null  # Clients keep answers under it. null: a hash of the victim, explainer, defences and seed.
sessions: 32  # Clients whose queries are numbered and watched apart. 0: all count as one.
limits:
  request_bytes: 8000000
  graphs: 1000  # in a request
  nodes: 1000  # in a graph
  edges: 20000

hydra:
  run:
    dir: .
  output_subdir: null
  help:
    header: |-
      xsteal-serve: put a victim, an explainer and defences behind HTTP.

        xsteal-serve dataset=aids explainer=cam defense=prada port=8000
