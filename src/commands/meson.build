sources += files(
  'batch.c', 'batch_order.c', 'colsum.c', 'compare.c', 'compare_result.c', 'compare_shards.c', 'info.c', 'lu.c',
  'mean3.c', 'merge.c', 'minmax.c', 'reducing.c', 'scoped.c',
)
