criterion = dependency('criterion', required: get_option('tests'))
mpfr = dependency('mpfr', required: get_option('tests'))
python = import('python').find_installation('python3', modules: ['pytest', 'numpy'], required: get_option('tests'))

if criterion.found() and mpfr.found()
  subdir('unit')
endif
if python.found()
  test('cli', python, args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', meson.current_source_dir() / 'cli'],
       env: {'ARRSTAT': arrstat.full_path()}, depends: [arrstat, module_targets], timeout: 1800)
  subdir('fuzz')
endif
subdir('bench')
