# A service that you run, behind docs/protocol.md. Its token, if it needs one, goes in the variable XSTEAL_TOKEN.
_target_: xsteal.remote.HttpVictim
url: ???
version: ???  # Of the model, as the service names it. Paid answers are kept under the URL and this.
batch: 1000  # Graphs in a request, unless the service's limits allow fewer.
timeout: 120  # Seconds for a request, from connecting to the reply's last byte.
retries: 5
max_wait: 60  # Seconds between two tries. A service that asks for more ends the run, which can resume later.
