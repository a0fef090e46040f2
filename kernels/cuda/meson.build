gpu_sources += files('lane.c')
cuda_sources = files('compare.cu', 'device.cu', 'reduce/along.cu', 'reduce/down.cu', 'reduce/points.cu', 'text.cu')
subdir('lu')

# nvcc runs as a generator: Meson's own CUDA support cannot link the runtime statically in version 1.0.
nvcc_flags = [
  '-std=c++20', '-O3', '--fmad=false', '-Xcompiler=-fPIC,-ffp-contract=off,-Wall,-Wextra',
  '-I' + meson.project_source_root() / 'src', '-I' + meson.project_source_root() / 'kernels',
]
# CUDA 13.0 refuses GCC 16, and knows no standard after C++20.
nvcc_host = find_program('g++-15', 'g++-14', 'g++-13', 'g++-12', required: false)
if nvcc_host.found()
  nvcc_flags += '-ccbin=' + nvcc_host.full_path()
endif
trial = run_command(nvcc, nvcc_flags, '-x', 'cu', '-ptx', '/dev/null', '-o', meson.current_build_dir() / 'trial.ptx',
                    check: false)
if trial.returncode() != 0
  error('nvcc cannot use this compiler or C library; take a newer CUDA Toolkit, or set -Dcuda=disabled:\n'
        + trial.stderr())
endif
foreach arch : get_option('gpu_archs')
  nvcc_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
endforeach
nvcc_flags += '-gencode=arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_archs')[-1])
if get_option('werror')
  nvcc_flags += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif
compile_cuda = generator(nvcc, output: '@BASENAME@.cu.o', depfile: '@BASENAME@.cu.d',
  arguments: nvcc_flags + ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])

# Linked statically, the program runs with only a driver, or with none.
fs = import('fs')
toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
cuda_libraries = [toolkit / 'lib64', toolkit / 'lib']
libraries += [
  cc.find_library('cudart_static', dirs: cuda_libraries), dependency('dl'), cc.find_library('rt'),
  declare_dependency(compile_args: toolkit == '/usr' ? [] : ['-isystem' + toolkit / 'include']),
]
sources += [gpu_sources, compile_cuda.process(cuda_sources)]
