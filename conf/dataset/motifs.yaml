# Generated molecules. Class 1 has a nitrogen bonded to two oxygens.
_target_: xsteal.data.Motifs
name: motifs
graphs: 1000
seed: 0  # Draws the molecules. The run's seed does not change them.
split_seed: 42
split_file: null  # Your own split, as JSON: {"train": [0, 2], "test": [1, 3]}.
victims:
  gcn: {hidden: 64, epochs: 100}
  gat: {hidden: 64, epochs: 100}
  sage: {hidden: 64, epochs: 100}
  gin: ${.gcn}
