c_tests += ['executor/job']
