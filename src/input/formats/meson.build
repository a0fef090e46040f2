hdf5 = dependency('hdf5', language: 'c', required: get_option('hdf5'))
isal = dependency('libisal')
lzf = dependency('liblzf')

sources += files('csv.c', 'format.c', 'gzip.c', 'header.c', 'module.c', 'mtx.c', 'mtx_entries.c', 'mtx_place.c',
                 'mtx_sort.c', 'npy.c', 'pcd.c', 'ply.c', 'points.c', 'raw.c', 'reader.c', 'record.c', 'safetensors.c',
                 'zstd.c')

# Readers whose libraries are slow to load: see module.h.
modules = {'npz': [files('npz.c', 'npz_checksum.c'), [dependency('libzip'), dependency('zlib'), isal]]}
if hdf5.found()
  hdf5_sources = files('hdf5.c', 'hdf5_crash.c', 'hdf5_driver.c', 'hdf5_filters.c', 'hdf5_library.c', 'hdf5_listing.c',
                       'hdf5_mosaic.c', 'hdf5_slabs.c', 'hdf5_types.c', 'netcdf.c')

  # Debian's shared libhdf5 brings libcurl and 30 more libraries, which take as long to load as 500 MB do to reduce.
  if get_option('static_hdf5')
    hdf5_archive = declare_dependency(
      dependencies: [dependency('hdf5', language: 'c', static: true, required: false), dependency('zlib'),
                     cc.find_library('sz', required: false), cc.find_library('m')],
      link_args: '-Wl,--exclude-libs,ALL,--wrap=stdout,--wrap=stderr,--wrap=__assert_fail')
    probe = '#include <hdf5.h>\n' + import('fs').read('hdf5_streams.c') + 'int start(void) { return H5open(); }'
    if cc.links(probe, name: 'static libhdf5', dependencies: hdf5_archive,
                args: ['-shared', '-fPIC', '-Wl,--no-undefined'])
      hdf5 = hdf5_archive
      hdf5_sources += files('hdf5_streams.c')
    endif
  endif
  modules += {'hdf5': [hdf5_sources, [hdf5, isal, lzf, declare_dependency(compile_args: '-DH5_USE_110_API')]]}
endif

module_dir = get_option('libdir') / 'arrstat'

# A relative path, so that an installed tree can be moved.
modules_from_bindir = run_command('realpath', '-ms', '--relative-to', get_option('prefix') / get_option('bindir'),
                                  get_option('prefix') / module_dir, check: true).stdout().strip()
libraries += [isal, lzf, dependency('libzstd'), declare_dependency(
  dependencies: cc.find_library('dl', required: false),
  compile_args: ['-DARRSTAT_HDF5=@0@'.format(hdf5.found().to_int()),
                 '-DMODULES_FROM_BINDIR="@0@"'.format(modules_from_bindir)],
  link_args: '-Wl,--dynamic-list=' + meson.current_source_dir() / 'exports.list')]
