sources += files('batch.c', 'batch_order.c', 'info.c')
sources += files('colsum.c', 'mean3.c', 'merge.c', 'minmax.c', 'reducing.c', 'scoped.c')
