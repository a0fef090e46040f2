sources += files('../../../kernels/common/decimal.c')
sources += custom_target('decimal_powers', output: 'decimal_powers.c', capture: true,
                         command: [find_program('../../../scripts/decimal_powers.py')])
sources += files('census.c', 'convert.c', 'detect.c', 'framing.c', 'header.c', 'pass.c', 'preview.c', 'profile.c', 'reading.c', 'record.c',
                 'relay.c', 'rows.c', 'survey.c', 'table.c')
isa_templates += files('../../../kernels/cpu/text_cells_tmpl.c', '../../../kernels/cpu/text_split_tmpl.c')
gpu_sources += files('card.c')
cuda_sources += files('../../../kernels/cuda/text.cu')
