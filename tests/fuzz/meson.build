program = static_library('main', '../../src/main.c', c_args: '-Dmain=arrstat_main', dependencies: core_dependency)
target_sources = files('reseal.c', 'target.c')
replay = executable('replay', 'replay.c', target_sources, link_with: program, dependencies: core_dependency)
test('fuzz-replay', python, args: [files('run.py'), 'replay', meson.project_build_root()],
     depends: [arrstat, replay, module_targets], timeout: 600)

if cc.get_id() == 'clang'
  executable('fuzzer', 'guard_mappings.c', target_sources, link_with: program, dependencies: core_dependency,
             link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=mmap64,--wrap=munmap'], build_by_default: false)
endif
