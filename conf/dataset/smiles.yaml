# A table of molecules: dataset=smiles dataset.path=BBBP.csv dataset.target=p_np
_target_: xsteal.data.Smiles
path: ???
target: ???  # The labels' column. null: there are no labels.
name: null  # The file's stem.
classes: null  # The labels, in the order of your model's outputs. null: ascending, and no before yes.
smiles_column: [smiles, canonical_smiles, mol]  # The first of these that the table has.
features: elements  # One-hot, or pyg: the atom and bond features of PyG's from_smiles.
elements: [C, N, O, S, F, Cl, Br, I, P, B, Si, Se, H, Na, K]  # A last column takes all others.
featuriser: null  # MODULE.FUNCTION, from a SMILES string to Data. It takes the place of `features`.
recompute: true  # Recompute degrees, rings and the like after an edit.
split_column: null  # Your own split: a column of train, valid, shadow and test.
split_seed: 42
split_file: null  # Your own split, as JSON: {"train": [0, 2], "test": [1, 3]}.
victims:
  gcn: {hidden: 64, epochs: 300}
  gat: ${.gcn}
  sage: ${.gcn}
  gin: ${.gcn}
