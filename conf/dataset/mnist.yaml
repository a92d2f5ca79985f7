_target_: xsteal.data.MNIST
name: MNIST
url: https://data.pyg.org/datasets/benchmarking-gnns/MNIST_v2.zip
split_seed: 42
victims:  # The paper's Table 5.
  gcn: {hidden: 128, epochs: 200}
  gat: {hidden: 128, epochs: 500}
  sage: {hidden: 128, epochs: 500}
