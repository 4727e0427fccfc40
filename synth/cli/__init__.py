"""The `synth` command: one module for each subcommand, imported on demand."""
