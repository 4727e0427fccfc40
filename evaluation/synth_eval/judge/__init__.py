"""The procedures that every judged metric is made of, and the judges that carry them out."""
