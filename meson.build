project('arrstat', 'c', 'cpp',
  version: '0.2.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=gnu17', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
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

core = static_library('arrstat', sources, include_directories: includes, dependencies: libraries,
                      link_whole: cpu_kernels)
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
