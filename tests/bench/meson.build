bench_programs = []
subdir('lu')
subdir('programs')

if python.found()
  benchmark('arrstat', python, args: [files('run.py'), meson.project_build_root()],
            depends: [arrstat, module_targets, bench_programs], timeout: 0, verbose: true)
endif
alias_target('bench', arrstat, module_targets, bench_programs)
