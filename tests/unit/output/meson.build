unit_sources += files('test_pages.c', 'test_spell.c')
