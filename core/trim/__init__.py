"""Make room in memory: propose a trim, fit it to a target, let a model or the operator edit it."""
