# Any set in TUDataset's text format: dataset=tu dataset.name=ENZYMES
_target_: xsteal.data.TU
name: ???
url: https://www.chrsmrrs.com/graphkerneldatasets  # NAME.zip is fetched from here.
features: auto  # labels, attributes or both. auto: labels if there are any, else attributes, else a constant.
split_seed: 42
victims:
  gcn: {hidden: 64, epochs: 300}
  gat: {hidden: 64, epochs: 300}
  sage: {hidden: 64, epochs: 300}
