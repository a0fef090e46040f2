project('arrstat', 'c', 'cpp',
  version: '0.3.0',
  meson_version: '>=1.0.0',
  # gnu2x is Meson 1.0's name for C23.
  default_options: ['c_std=gnu2x', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
foreach compiler : [cc, meson.get_compiler('cpp')]
  if not compiler.version().version_compare(compiler.get_id() == 'clang' ? '>=22' : '>=16')
    error('arrstat needs GCC 16 or Clang 22, not @0@ @1@; name one in CC and CXX, and use a new build folder'.format(
          compiler.get_id(), compiler.version()))
  endif
endforeach
nvcc = find_program('nvcc', required: get_option('cuda'))
includes = include_directories('src', 'kernels')

# Results must not depend on which multiplications and additions the compiler fuses.
add_project_arguments(
  '-D_GNU_SOURCE', '-DARRSTAT_CUDA=@0@'.format(nvcc.found().to_int()),
  '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-Wshadow', '-Wvla',
  language: ['c', 'cpp'])

# Each folder adds to these lists.
sources = []
gpu_sources = [] # host code that calls CUDA
libraries = [dependency('threads'), dependency('libcjson'), cc.find_library('m')]

subdir('src')
subdir('kernels')

# Meson 1.0's cpp_std has no C++23.
core = static_library('arrstat', sources, include_directories: includes, dependencies: libraries,
                      cpp_args: '-std=gnu++23', link_whole: cpu_kernels)
core_dependency = declare_dependency(link_with: core, include_directories: includes, dependencies: libraries)

# Loading libstdc++ would take longer than a small job does.
arrstat = executable('arrstat', 'src/main.c', dependencies: core_dependency,
                     link_args: ['-static-libstdc++', '-static-libgcc'], install: true)

module_targets = []
foreach name, parts : modules
  module_targets += shared_module('arrstat-' + name, parts[0], dependencies: parts[1], name_prefix: '',
                                  include_directories: includes, link_args: '-Wl,-z,now', install: true,
                                  install_dir: module_dir)
endforeach

alias_target('program', arrstat, module_targets)

subdir('completions')
subdir('man')
subdir('tests')

summary('GPU engine', nvcc.found() ? 'yes' : 'no: built without nvcc, so only the CPU engine')
summary('HDF5 and NetCDF-4', hdf5.found() ? 'yes' : 'no: built without libhdf5')
