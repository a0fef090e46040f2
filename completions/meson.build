install_data('arrstat.bash', rename: 'arrstat', install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('_arrstat', install_dir: get_option('datadir') / 'zsh/site-functions')
