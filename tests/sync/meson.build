c_tests += ['sync/channel', 'sync/locks', 'sync/select', 'sync/threads']
