criterion = dependency('criterion', required: get_option('tests'))
mpfr = dependency('mpfr', required: get_option('tests'))

# The system's Python comes first, since that is where scripts/install-packages puts the modules.
python_modules = ['pytest', 'numpy']
python = import('python').find_installation('/usr/bin/python3', modules: python_modules, required: false)
if not python.found()
  python = import('python').find_installation('python3', modules: python_modules, required: get_option('tests'))
endif

if criterion.found() and mpfr.found()
  subdir('unit')
endif
if python.found()
  cli_programs = [arrstat, module_targets]
  if nvcc.found()
    wrapped = ['cudaGetDeviceCount', 'cudaGetDeviceProperties', 'cudaGetDeviceProperties_v2', 'cudaSetDevice']
    cli_programs += executable('arrstat-faulty-gpu', '../src/main.c', 'cli/faulty_gpu.c', dependencies: core_dependency,
                               link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped))
  endif
  test('cli', python, args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', meson.current_source_dir() / 'cli'],
       env: {'ARRSTAT': arrstat.full_path()}, depends: cli_programs, timeout: 1800)
  subdir('fuzz')
endif
subdir('bench')
