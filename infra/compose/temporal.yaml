# Temporal's dynamic config. An eager start saves each new run a trip through the task queue.
system.enableEagerWorkflowStart:
  - value: true
