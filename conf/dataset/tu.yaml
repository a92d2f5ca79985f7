# Any set in TUDataset's text format: dataset=tu dataset.name=ENZYMES
_target_: xsteal.data.TU
name: ???
path: null  # Your own folder or zip. null: NAME or NAME.zip in paths.data, else a download.
url: https://www.chrsmrrs.com/graphkerneldatasets  # NAME.zip is fetched from here.
features: auto  # labels, attributes or both. auto: labels if there are any, else attributes, else a constant.
edge_features: none  # labels, attributes or both
classes: null  # The labels, in the order of your model's outputs. null: ascending.
split_seed: 42
split_file: null  # Your own split, as JSON: {"train": [0, 2], "test": [1, 3]}.
victims:
  gcn: {hidden: 64, epochs: 300}
  gat: {hidden: 64, epochs: 300}
  sage: {hidden: 64, epochs: 300}
  gin: ${.gcn}
