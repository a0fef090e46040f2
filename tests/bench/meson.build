subdir('lu')
