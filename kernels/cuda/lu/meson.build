cuda_sources += files(
  'entries.cu', 'factor.cu', 'panel.cu', 'rows.cu', 'solve.cu', 'state.cu', 'tensor_check.cu', 'update.cu',
)
