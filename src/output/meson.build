sources += files(
  'align.c', 'array_file.c', 'channel.c', 'console.c', 'field_file.c', 'fields.c', 'json.c', 'pages.c', 'plot.c',
  'printer.c', 'spell.cpp', 'staged_file.c', 'table.c',
)
