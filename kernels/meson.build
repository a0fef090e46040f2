subdir('common')
subdir('cpu')
if nvcc.found()
  subdir('cuda')
endif
