sources += files('isa.c', 'long_sum.c')

# Compiled for each instruction set, and the second list for each element type too.
isa_templates = files('lu_scan_tmpl.c', 'lu_strip_tmpl.c', 'lu_update_tmpl.c', 'text_cells_tmpl.c', 'text_split_tmpl.c')
typed_templates = files('compare_tmpl.c', 'convert_tmpl.c', 'extremes_tmpl.c', 'points_tmpl.c', 'sum_tmpl.c')

isas = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt', '-mf16c', '-mpclmul']
  isas += {
    'avx2': avx2,
    'avx512': avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512'],
  }
endif
types = ['BOOL', 'I8', 'U8', 'I16', 'U16', 'I32', 'U32', 'I64', 'U64', 'F16', 'BF16', 'F32', 'F64']

# `omp simd` only says that lanes are independent; Clang warns wherever it still cannot vectorise.
simd = ['-fopenmp-simd', cc.get_supported_arguments('-Wno-pass-failed')]

cpu_kernels = []
foreach isa, flags : isas
  flags += ['-DISA=' + isa, simd]
  cpu_kernels += static_library(isa, isa_templates, c_args: flags, include_directories: includes)
  foreach type : types
    cpu_kernels += static_library(isa + '_' + type, typed_templates, include_directories: includes,
                                  c_args: flags + ['-DTYPE=' + type, '-DTYPE_' + type])
  endforeach
endforeach
