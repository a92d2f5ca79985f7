# Any PyG data set: dataset=custom dataset.function=mydata.load
_target_: xsteal.data.Custom
function: ???  # MODULE.FUNCTION, which returns a PyG data set or a list of Data.
kwargs: {}  # Its arguments: +dataset.kwargs.root=data
name: custom
refresh: null  # MODULE.FUNCTION, from Data to Data, which recomputes degrees and the like after an edit.
classes: null  # The labels, in the order of your model's outputs. null: ascending, and no before yes.
split_seed: 42
split_file: null  # Your own split, as JSON: {"train": [0, 2], "test": [1, 3]}.
victims:
  gcn: {hidden: 64, epochs: 300}
  gat: ${.gcn}
  sage: ${.gcn}
  gin: ${.gcn}
