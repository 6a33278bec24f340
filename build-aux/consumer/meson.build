# An app that depends on Weft, for build-aux/check-install.
project('consumer', 'c')

executable('hello', 'hello.c', dependencies: dependency('weft-1'))
