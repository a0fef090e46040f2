sources += files(
  'check_fields.c', 'check_outputs.c', 'file_list.c', 'help.c', 'option_table.c', 'option_values.c', 'options.c',
  'suggest.c',
)

built = configuration_data()
built.set_quoted('ARRSTAT_VERSION', meson.project_version())
built.set_quoted('ARRSTAT_GPU',
                 nvcc.found() ? 'CUDA, for sm_' + ', sm_'.join(get_option('gpu_archs')) + ' and newer' : 'not built in')
configure_file(output: 'built.h', configuration: built)
