_target_: xsteal.data.MNIST
name: MNIST
url: https://data.pyg.org/datasets/benchmarking-gnns/MNIST_v2.zip
split_seed: 42
split_file: null  # Your own split, as JSON: {"train": [0, 2], "test": [1, 3]}.
victims:  # The paper's Table 5.
  gcn: {hidden: 128, epochs: 200}
  gat: {hidden: 128, epochs: 500}
  sage: {hidden: 128, epochs: 500}
  gin: ${.gcn}
