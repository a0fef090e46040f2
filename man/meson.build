install_man('arrstat.1')
