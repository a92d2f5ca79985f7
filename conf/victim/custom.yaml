# Your own PyG module. It is tried on sample graphs before any long work, and never changed.
_target_: xsteal.models.CustomVictim
model: ???  # The import path of its class, or of a function that builds it.
args: {}  # Keywords for that, as in +victim.args.hidden=64. A LightningModule also gets its saved hyperparameters.
weights: ???  # A state dict or a Lightning checkpoint. null if the function loads them itself.
prefix: null  # What stands before the module's names in that file, such as "model.". null: find it.
output: null  # logits, probabilities or log_probabilities. null: tell from the outputs, and refuse if in doubt.
