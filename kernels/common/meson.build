sources += files('decimal.c')
sources += custom_target('decimal_powers', output: 'decimal_powers.c', capture: true,
                         command: [find_program('../../scripts/decimal_powers.py')])
