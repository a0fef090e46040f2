# Only this program links cuSOLVER, and only where the toolkit has it.
if nvcc.found()
  cusolver = cc.find_library('cusolver', dirs: cuda_libraries, required: false)
  if cusolver.found()
    bench_programs += executable('lu-on-card', 'on_card.c', dependencies: [core_dependency, cusolver],
                                 build_by_default: false)
  endif
endif
