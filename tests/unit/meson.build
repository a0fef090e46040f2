unit_sources = files('support/support.c')
subdir('compare')
subdir('lu')
subdir('lu_gpu')
subdir('output')
subdir('reduce')
subdir('text')

unit = executable('unit', unit_sources, dependencies: [core_dependency, criterion, mpfr])

# Criterion suites named gpu_* need a card, and huge_* need a minute.
test('unit', unit, args: ['--filter', '!(gpu_*|huge_*)/*'], timeout: 1800)
test('gpu', unit, args: ['--filter', 'gpu_*/*', '--tap=-'], protocol: 'tap', suite: 'gpu', timeout: 1800)
test('huge', unit, args: ['--filter', 'huge_*/*'], suite: 'huge', timeout: 1800)
