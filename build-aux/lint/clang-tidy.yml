# Left out, each because it is wrong about idiomatic GLib code:
# - Malloc and DeadStores do not know that g_autoptr() frees and uses a variable.
# - insecureAPI asks for C11's Annex K, which glibc does not have.
# - The others object to GLib's macros, its int-sized types or its callback signatures.
Checks: >
  -*,
  bugprone-*,
  clang-analyzer-*,
  misc-redundant-expression,
  readability-duplicate-include,
  readability-inconsistent-declaration-parameter-name,
  readability-redundant-control-flow,
  -clang-analyzer-deadcode.DeadStores,
  -clang-analyzer-optin.*,
  -clang-analyzer-security.insecureAPI.*,
  -clang-analyzer-unix.Malloc,
  -bugprone-easily-swappable-parameters,
  -bugprone-implicit-widening-of-multiplication-result,
  -bugprone-macro-parentheses,
  -bugprone-narrowing-conversions,
  -bugprone-reserved-identifier,
  -bugprone-sizeof-expression
WarningsAsErrors: '*'
HeaderFilterRegex: '/(src|tests|examples)/.*\.h$'
