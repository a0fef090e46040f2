sources += files(
  'census.c', 'convert.c', 'detect.c', 'framing.c', 'header.c', 'pass.c', 'preview.c', 'profile.c', 'reading.c',
  'record.c', 'relay.c', 'rows.c', 'survey.c', 'table.c',
)
gpu_sources += files('card.c')
