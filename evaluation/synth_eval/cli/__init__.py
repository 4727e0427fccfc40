"""The evaluator's commands, each imported on demand."""
